"""Results on disk, as netCDF or CSV."""

from collections.abc import Mapping
from pathlib import Path

import pandas as pd
import xarray as xr

from latrecon.api.remarks import ON_DATA, ON_FIT, ON_PROBLEM, remarks
from latrecon.base.files import atomic

_COMMON = [
    "value",
    "lower",
    "upper",
    "stat",
    "syst",
    "predicted",
    "chi2",
    "dof",
    "p_value",
    "status",
]


def write_results(results: Mapping[str, xr.Dataset], path: Path, several: bool) -> None:
    with atomic(path) as scratch:
        if path.suffix.lower() == ".csv":
            tables = [_table(label, result) for label, result in results.items()]
            pd.concat(tables).to_csv(scratch, index=False)
        elif several:
            _stacked(results).to_netcdf(scratch, engine="netcdf4")
            for label, result in results.items():
                result.to_netcdf(scratch, mode="a", group=label, engine="netcdf4")
        else:
            next(iter(results.values())).to_netcdf(scratch, engine="netcdf4")


def _stacked(results: Mapping[str, xr.Dataset]) -> xr.Dataset:
    """What all methods have, along the dimension `method`."""
    return xr.concat(
        [result[[*_COMMON, "weight", "mean", "error"]] for result in results.values()],
        xr.DataArray(list(results), dims="method", name="method"),
        data_vars=_COMMON,
        join="exact",
        combine_attrs="drop_conflicts",
    )


def _table(label: str, result: xr.Dataset) -> pd.DataFrame:
    columns = {name: result[name].values for name in ("x", "weight", "value", "stat", "syst")}
    for level in result["level"].values:
        for side in ("lower", "upper"):
            columns[f"{side}_{level * 100:.0f}"] = result[side].sel(level=level).values
    verdict = {name: result[name].item() for name in ("status", "p_value")}
    said = "; ".join(remarks(result.attrs, ON_DATA | ON_PROBLEM | ON_FIT))
    return pd.DataFrame({**columns, "method": label, **verdict, "remarks": said})
