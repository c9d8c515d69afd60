"""The grid that is used when the user gives none."""

import numpy as np

from latrecon.arrays import Array
from latrecon.data import Data
from latrecon.grids import midpoints
from latrecon.kernels import Kernel


def default_grid(data: Data, kernel: Kernel) -> Array:
    if kernel.family == "pdf":
        return midpoints(0.0, 1.0, 400)
    times = np.unique(data.points)
    # Higher frequencies reach only the first point, where the last bins can stand in for them.
    highest = 6 / np.diff(times).min() if times.size > 1 else 6.0
    return np.linspace(-highest if kernel.name == "fermionic" else 0.0, highest, 1200)
