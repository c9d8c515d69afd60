"""The runs that gave no result, grouped by cause."""

import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import xarray as xr

from latrecon.analysis import wording
from latrecon.analysis.cases import FAILURES, Case
from latrecon.analysis.finished_study import AXES
from latrecon.report.answers import Cell, Table

MOST_CAUSES = 60
_NUMBER = re.compile(r"[-+]?\d[\d.]*(e[-+]?\d+)?")


def failure_tables(study: Path, cases: Sequence[Case]) -> list[Table]:
    """Reasons that differ only in their numbers are one cause, shown by its first run."""
    counts: dict[tuple[str, ...], int] = {}
    examples: dict[tuple[str, ...], tuple[str, str]] = {}
    refusals: dict[tuple[str, str], dict[str, None]] = {}
    # Decoding would load every reason at once, each padded to the longest.
    with xr.open_dataset(study / "summary.nc", engine="netcdf4", decode_cf=False) as raw:
        for case in cases:
            for place, truth in enumerate(case.truths):
                status = case.status[..., place, :]
                marked = np.isin(status, [*FAILURES, "not_applicable"])
                if not marked.any():
                    continue
                own = raw["reason"].isel(scenario=truth).load()
                reasons = own.transpose(*AXES, "method", "realisation").values
                for index in map(tuple, np.argwhere(marked).tolist()):
                    method, reason = case.methods[index[3]], str(reasons[index])
                    if status[index] == "not_applicable":
                        refusals.setdefault((method, reason), {})[case.label] = None
                        continue
                    cause = (case.label, method, str(status[index]), _NUMBER.sub("", reason))
                    counts[cause] = counts.get(cause, 0) + 1
                    if cause not in examples:
                        examples[cause] = (wording.describe(case, index[:3]), reason)
    tables = [_causes(counts, examples)] if counts else []
    if refusals:
        rows = [
            [Cell(method, look="name"), Cell(", ".join(labels), look="name"), Cell(reason)]
            for (method, reason), labels in list(refusals.items())[:MOST_CAUSES]
        ]
        header = ["method", "scenarios", "reason"]
        tables.append(Table("Not applicable, and not counted as failures", header, rows))
    return tables


def _causes(
    counts: dict[tuple[str, ...], int], examples: dict[tuple[str, ...], tuple[str, str]]
) -> Table:
    rows = []
    for cause in sorted(counts, key=lambda cause: -counts[cause])[:MOST_CAUSES]:
        (label, method, status, _), (setting, reason) = cause, examples[cause]
        names = [Cell(label, look="name"), Cell(method, look="name")]
        tally = [Cell(status.replace("_", " ")), Cell(str(counts[cause]))]
        rows.append([*names, *tally, Cell(setting, look="setting"), Cell(reason, look="reason")])
    title = "Failed runs by cause"
    if len(counts) > MOST_CAUSES:
        title += f": the commonest {MOST_CAUSES} of {len(counts)}; summary.nc has every reason"
    return Table(title, ["scenario", "method", "status", "runs", "first seen at", "reason"], rows)
