"""When a chi^2 is too large to be chance, and which points are to blame."""

import numpy as np
from scipy.special import chdtri, fdtri

from latrecon.arrays import Array
from latrecon.errors import LatreconError
from latrecon.problem import Problem

# A true model is rejected this often.
FALSE_ALARM = 1e-6


def chi2_quantile(problem: Problem, tail: float = FALSE_ALARM) -> float:
    """The chi^2 that the truth exceeds with probability `tail`."""
    size, samples = max(1, problem.n_measured), problem.data.n_samples
    if samples is None or samples < 2 * size:
        return float(chdtri(size, tail))
    # Hotelling's distribution allows for the noise of an estimated covariance.
    hotelling = size * (samples - 1) / (samples - size) * fdtri(size, samples - size, 1 - tail)
    return float(hotelling / problem.whiten.inflation)


class MisfitError(LatreconError):
    pass


def misfit(problem: Problem, predicted: Array, model: str) -> MisfitError:
    """The error for a best fit that is not good enough."""
    size = len(problem.data)
    pulls = np.abs(predicted - problem.mean)[:size] / problem.whiten.scale[:size]
    worst = np.argsort(-pulls)[:4]
    places = ", ".join(f"{problem.data.points[i]:g} ({pulls[i]:.3g} sigma)" for i in worst)
    x = problem.grid.x
    return MisfitError(
        f"no {model} on [{x[0]:.4g}, {x[-1]:.4g}] fits these data: the best has chi^2 = "
        f"{problem.chi2(predicted):.3g} for {size} points, and misses most at {places}. "
        "Drop the points that the kernel does not describe, widen the grid, or check the "
        "kernel and the errors"
    )
