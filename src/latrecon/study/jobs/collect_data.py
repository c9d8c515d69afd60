"""Gather the reconstructions of a user's data into reconstructions.nc."""

from pathlib import Path
from typing import Any

import xarray as xr

from latrecon.api.result_files import write_results


def run(spec: dict[str, Any], output: Path) -> None:
    write_results({label: xr.load_dataset(path) for label, path in spec["results"].items()}, output)
