"""Linear constraints, and the propagation of errors through linear maps."""

import numpy as np

from latrecon.base.arrays import Array
from latrecon.estimate import Estimate
from latrecon.problem.covariance import Whitening
from latrecon.problem.problem import Problem
from latrecon.solvers.resampling import unit_noise

DRAWS = 100


def constraints(problem: Problem) -> np.ndarray:
    """The exact rows. Data with no errors at all are an ideal case, not so many constraints."""
    exact = problem.whiten.exact.copy()
    exact[: len(problem.data)] &= not exact.all()
    return exact


def noise_of(combinations: Array, whiten: Whitening) -> Array:
    """A root R of the covariance R^T R of the (row, mode) combinations of the data."""
    mixed = combinations * np.where(whiten.exact, 0.0, whiten.scale)[:, None]
    if whiten.axes is not None and whiten.spread is not None:
        mixed = whiten.spread[:, None] * (whiten.axes.T @ mixed)
    return np.asarray(np.linalg.qr(mixed, mode="r"))


def propagate(estimate: Estimate, response: Array) -> None:
    """Fill the statistical error from the (x, mode) response to independent unit noise."""
    estimate.stat = np.linalg.norm(response, axis=1)
    estimate.draws = estimate.value + unit_noise(DRAWS, response.shape[1], 0) @ response.T
