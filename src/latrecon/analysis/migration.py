"""Bring the summary of a study that an earlier release wrote up to today's layout."""

import json
from typing import Any

import xarray as xr

from latrecon.scenarios.populations.members import population_labels


def migrated(summary: xr.Dataset) -> xr.Dataset:
    """`summary` with the variable `population`, which the first release did not write."""
    if "population" in summary:
        return summary
    kinds = zip(summary["scenario_name"].values, summary["scenario_spec"].values, strict=True)
    members = [_membership(str(name), json.loads(spec)) for name, spec in kinds]
    return summary.assign(population=("scenario", population_labels(members)))


def _membership(name: str, spec: dict[str, Any]) -> tuple[str, dict[str, Any]] | None:
    """The name, and all options that do not pick the member; nothing if this is no member."""
    if "index" in spec:
        own = {"index"}
    elif name in ("pdf_a", "pdf_b") and isinstance(spec.get("members"), int):
        # The workflow made a table for each member.
        own = {"members", "table"}
    else:
        return None
    return name, {key: value for key, value in spec.items() if key not in own}
