"""A scenario under what a study sets: the grid, the window and the noise."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from latrecon.base.arrays import Array
from latrecon.base.errors import LatreconError
from latrecon.options import Spec
from latrecon.problem.data import Data
from latrecon.problem.grids import Grid, make_grid, midpoints
from latrecon.problem.kernels import Kernel
from latrecon.problem.matrices import CHOICE
from latrecon.scenarios import load_scenario
from latrecon.scenarios.base import Truth
from latrecon.scenarios.exact_data import Exact
from latrecon.scenarios.noise_models import load_noise_model
from latrecon.scenarios.noisy_data import add_noise, seed_from_name


def staged(scenario: Spec, spec: dict[str, Any]) -> tuple[Truth, Grid]:
    truth = load_scenario(scenario).truth()
    truth = replace(truth, grid=chosen_grid(truth.grid, truth.kernel, spec["grid"]))
    if spec["window"]:
        truth = replace(truth, window=tuple(spec["window"]))
    check_window(truth.grid, truth.window)
    return truth, make_grid(truth.grid, truth.kernel.domain)


def noisy_draws(
    exact: Exact, case: dict[str, Any], draws: Iterable[int], spec: dict[str, Any]
) -> Iterator[Data]:
    """The data of a case. Seeds follow from its name, so that every job draws the same."""
    model = load_noise_model(spec["noise_model"])
    for draw in draws:
        seed = seed_from_name(spec["seed"], *case["seed_name"], draw)
        data = add_noise(exact, model, case["setting"]["noise"], seed)
        # The others describe the truth, which a method must not see.
        data.attrs = {name: data.attrs[name] for name in CHOICE if name in data.attrs}
        yield data


def chosen_grid(default: Array, kernel: Kernel, settings: dict[str, Any]) -> Array:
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
