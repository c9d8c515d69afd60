"""A scenario's truth under the grid and the window that a study sets."""

from dataclasses import replace

import numpy as np

from latrecon.arrays import Array
from latrecon.errors import LatreconError
from latrecon.grids import Grid, make_grid, midpoints
from latrecon.kernels import Kernel
from latrecon.options import Spec
from latrecon.scenarios import load_scenario
from latrecon.scenarios.base import Truth
from latrecon.study.task import Task


def staged(spec: Spec, task: Task) -> tuple[Truth, Grid]:
    truth = load_scenario(spec).truth()
    truth = replace(truth, grid=chosen_grid(truth.grid, truth.kernel, task["grid"]))
    if task["window"]:
        truth = replace(truth, window=tuple(task["window"]))
    check_window(truth.grid, truth.window)
    return truth, make_grid(truth.grid, truth.kernel.domain)


def chosen_grid(default: Array, kernel: Kernel, settings: Task) -> Array:
    chosen = {key: value for key, value in settings.items() if value is not None}
    if not chosen:
        return default
    # A PDF's grid holds the centres of bins, since the PDF may be singular at the ends.
    low, high = kernel.domain or (default[0], default[-1])
    ends = chosen.get("from", low), chosen.get("to", high)
    size = chosen.get("size", default.size)
    return midpoints(*ends, size) if kernel.domain else np.linspace(*ends, size)


def check_window(grid: Array, window: tuple[float, float]) -> None:
    low, high = window
    if not ((grid >= low) & (grid <= high)).any():
        raise LatreconError(
            f"no point of the grid on [{grid[0]:g}, {grid[-1]:g}] lies in the window "
            f"[{low:g}, {high:g}]; change the study's grid or window"
        )
