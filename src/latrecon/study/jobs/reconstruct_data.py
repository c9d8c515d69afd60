"""Run one method on a user's data. A failure is a result too."""

from pathlib import Path
from typing import Any

import xarray as xr

from latrecon.api.reconstruction import reconstruct
from latrecon.api.result_files import write_result
from latrecon.base.attempt import attempt
from latrecon.methods import load_method
from latrecon.problem.folding import select
from latrecon.problem.kernels import load_kernel
from latrecon.problem.matrices import is_matrix
from latrecon.problem.measurement import Measurement
from latrecon.problem.problem import Problem
from latrecon.study.jobs.staging import chosen_grid


def run(spec: dict[str, Any], output: Path) -> None:
    measured = Measurement.load(spec["table"])
    default, kernel = measured.grid, measured.problem.kernel
    if is_matrix(measured.data) and load_method(spec["method"]).takes_matrices:
        # The grid of one projected state need not hold the others.
        kernel = load_kernel(measured.kernel)
        default = Problem(select(measured.data, kernel), kernel).grid.x
    grid = chosen_grid(default, kernel, spec["grid"])
    settings = spec["method"], grid, spec["errors"], measured.sum_rules
    result = attempt(lambda: reconstruct(measured.data, measured.kernel, *settings))
    if isinstance(result, str):
        result = xr.Dataset({"status": "failed"}, attrs={"reason": result})
    write_result(result, output)
