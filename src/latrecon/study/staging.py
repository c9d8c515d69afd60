"""A scenario's truth under the grid and the window that a study sets."""

from dataclasses import replace

import numpy as np

from latrecon.errors import LatreconError
from latrecon.grids import Grid, make_grid, midpoints
from latrecon.options import Spec
from latrecon.scenarios import load_scenario
from latrecon.scenarios.base import Truth
from latrecon.study.task import Task


def staged(spec: Spec, task: Task) -> tuple[Truth, Grid]:
    truth = load_scenario(spec).truth()
    chosen = {key: value for key, value in task["grid"].items() if value is not None}
    if chosen:
        # A PDF's grid holds the centres of bins, since the PDF may be singular at the ends.
        domain = truth.kernel.domain
        low, high = domain or (truth.grid[0], truth.grid[-1])
        ends = chosen.get("from", low), chosen.get("to", high)
        size = chosen.get("size", truth.grid.size)
        truth = replace(truth, grid=midpoints(*ends, size) if domain else np.linspace(*ends, size))
    if task["window"]:
        truth = replace(truth, window=tuple(task["window"]))
    low, high = truth.window
    if not ((truth.grid >= low) & (truth.grid <= high)).any():
        raise LatreconError(
            f"no point of the grid on [{truth.grid[0]:g}, {truth.grid[-1]:g}] lies in the window "
            f"[{low:g}, {high:g}]; change the study's grid or window"
        )
    return truth, make_grid(truth.grid, truth.kernel.domain)
