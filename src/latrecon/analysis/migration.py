"""Bring the summary of a study that an earlier release wrote up to today's layout."""

import json
from collections import Counter
from typing import Any

import xarray as xr


def migrated(summary: xr.Dataset) -> xr.Dataset:
    """`summary` with the variable `population`, which the first release did not write."""
    if "population" in summary:
        return summary
    names = summary["scenario_name"].values.tolist()
    shared = [
        _shared_options(name, json.loads(spec))
        for name, spec in zip(names, summary["scenario_spec"].values, strict=True)
    ]
    members = Counter(zip(names, shared, strict=True))
    populations = [kind for kind, count in members.items() if kind[1] and count > 1]
    labels = {}
    for name, options in populations:
        # The label holds the options that tell a population from others of its name.
        common = frozenset.intersection(*(rest for other, rest in populations if other == name))
        labels[name, options] = " ".join([name, *sorted(options - common)])
    population = [labels.get(kind, "") for kind in zip(names, shared, strict=True)]
    return summary.assign(population=("scenario", population))


def _shared_options(name: str, spec: dict[str, Any]) -> frozenset[str]:
    """All that does not pick the member, as "key=value"; nothing if this is no member."""
    if "index" in spec:
        own = {"index"}
    elif name in ("pdf_a", "pdf_b") and isinstance(spec.get("members"), int):
        # The workflow made a table for each member.
        own = {"members", "table"}
    else:
        return frozenset()
    return frozenset(f"{key}={value}" for key, value in spec.items() if key not in own)
