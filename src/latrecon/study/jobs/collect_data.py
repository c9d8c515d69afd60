"""Gather the reconstructions of a user's data into reconstructions.nc."""

import re
from pathlib import Path
from typing import Any

import xarray as xr

from latrecon.base.files import atomic


def run(spec: dict[str, Any], output: Path) -> None:
    results = []
    groups: list[str] = []
    for label, path in spec["results"].items():
        results.append(xr.load_dataset(path, engine="netcdf4"))
        group = re.sub(r"[^\w.=-]+", "_", label, flags=re.ASCII).strip("_.=-")[:100] or "_"
        # A group cannot share its name with a variable.
        while group in (*groups, "method", "group", "status", "reason"):
            group += "_"
        groups.append(group)
    index = {
        "group": groups,
        "status": [result["status"].item() for result in results],
        "reason": [result.attrs.get("reason", "") for result in results],
    }
    root = xr.Dataset(
        {name: ("method", values) for name, values in index.items()},
        {"method": list(spec["results"])},
    )
    with atomic(output) as scratch:
        root.to_netcdf(scratch, engine="netcdf4")
        for group, result in zip(groups, results, strict=True):
            result.to_netcdf(scratch, mode="a", group=group, engine="netcdf4")
