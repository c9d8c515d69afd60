"""The runs that gave no result, grouped by cause."""

import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import xarray as xr

from latrecon.analysis import wording
from latrecon.analysis.pools import FAILURES, Pool
from latrecon.analysis.sweep import AXES
from latrecon.report.answers import ReportCell, ReportTable

MOST_CAUSES = 60
_NUMBER = re.compile(r"[-+]?\d[\d.]*(e[-+]?\d+)?")


def failure_tables(study: Path, pools: Sequence[Pool]) -> list[ReportTable]:
    """Reasons that differ only in their numbers are one cause, shown by its first run."""
    counts: dict[tuple[str, ...], int] = {}
    examples: dict[tuple[str, ...], tuple[str, str]] = {}
    refusals: dict[tuple[str, str], dict[str, None]] = {}
    # Decoding would load every reason at once, each padded to the longest.
    with xr.open_dataset(study / "summary.nc", engine="netcdf4", decode_cf=False) as raw:
        for pool in pools:
            for place, truth in enumerate(pool.truths):
                status = pool.status[..., place, :]
                marked = np.isin(status, [*FAILURES, "not_applicable"])
                if not marked.any():
                    continue
                own = raw["reason"].isel(scenario=truth).load()
                reasons = own.transpose(*AXES, "method", "realisation").values
                for index in map(tuple, np.argwhere(marked).tolist()):
                    method, reason = pool.methods[index[-2]], str(reasons[index])
                    if status[index] == "not_applicable":
                        refusals.setdefault((method, reason), {})[pool.label] = None
                        continue
                    cause = (pool.label, method, str(status[index]), _NUMBER.sub("", reason))
                    counts[cause] = counts.get(cause, 0) + 1
                    if cause not in examples:
                        examples[cause] = (wording.describe(pool, index[:-2]), reason)
    tables = [_causes(counts, examples)] if counts else []
    if refusals:
        rows = [
            [
                ReportCell(method, look="name"),
                ReportCell(", ".join(labels), look="name"),
                ReportCell(reason),
            ]
            for (method, reason), labels in list(refusals.items())[:MOST_CAUSES]
        ]
        header = ["method", "scenarios", "reason"]
        tables.append(ReportTable("Not applicable, and not counted as failures", header, rows))
    return tables


def _causes(
    counts: dict[tuple[str, ...], int], examples: dict[tuple[str, ...], tuple[str, str]]
) -> ReportTable:
    rows = []
    for cause in sorted(counts, key=lambda cause: -counts[cause])[:MOST_CAUSES]:
        (label, method, status, _), (setting, reason) = cause, examples[cause]
        names = [ReportCell(label, look="name"), ReportCell(method, look="name")]
        tally = [ReportCell(status.replace("_", " ")), ReportCell(str(counts[cause]))]
        rows.append(
            [*names, *tally, ReportCell(setting, look="setting"), ReportCell(reason, look="reason")]
        )
    title = "Failed runs by cause"
    if len(counts) > MOST_CAUSES:
        title += f": the commonest {MOST_CAUSES} of {len(counts)}; summary.nc has every reason"
    return ReportTable(
        title, ["scenario", "method", "status", "runs", "first seen at", "reason"], rows
    )
