"""Run one method on a user's data. A failure is a result too."""

from pathlib import Path
from typing import Any

import xarray as xr

from latrecon.api.reconstruction import reconstruct
from latrecon.api.result_files import write_result
from latrecon.base.attempt import attempt
from latrecon.problem.measurement import Measurement
from latrecon.study.jobs.staging import chosen_grid


def run(spec: dict[str, Any], output: Path) -> None:
    measured = Measurement.load(spec["table"])
    grid = chosen_grid(measured.grid, measured.problem.kernel, spec["grid"])
    settings = spec["method"], grid, spec["errors"], measured.sum_rules
    result = attempt(lambda: reconstruct(measured.data, measured.kernel, *settings))
    if isinstance(result, str):
        result = xr.Dataset({"status": "failed"}, attrs={"reason": result})
    write_result(result, output)
