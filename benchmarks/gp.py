"""Gaussian processes at fixed hyperparameters, against fredipy."""

import numpy as np

import latrecon
from benchmarks.problems import P2_GRID, p2
from benchmarks.timing import row, timed
from latrecon.methods.gp import stationary_process

AMPLITUDE, LENGTH = 2.0, 0.2


def fredipy(data):
    from fredipy import constraints, integrators, kernels, models, operators

    integral = operators.Integral(
        lambda nu, x: np.cos(nu * x), integrators.Riemann_1D(0, 1, P2_GRID.size)
    )
    measured = constraints.LinearEquality(
        integral, {"x": data.points, "y": data.mean, "cov_y": data.cov}
    )
    # Its `variance` is squared, and so is the amplitude.
    prior = kernels.RadialBasisFunction(AMPLITUDE, LENGTH)
    return [np.ravel(part) for part in models.GaussianProcess(prior, [measured]).predict(P2_GRID)]


def ours(data):
    # fredipy builds its covariance in every call, so ours is not taken from the cache either.
    stationary_process._cached_root.cache_clear()
    prior = {"covariance": "squared_exponential", "amplitude": AMPLITUDE, "length": LENGTH}
    return latrecon.reconstruct(data, "cosine", {"name": "gp", **prior}, P2_GRID)


def compare(noise):
    data = p2(noise)
    seconds, result = timed(lambda: ours(data), 9)
    theirs, (mean, sigma) = timed(lambda: fredipy(data), 5)
    shift = np.abs((result.value.values - mean) / sigma).max()
    spread = np.abs(np.hypot(result.stat, result.syst).values / sigma - 1).max()
    agreement = f"means within {shift:.1g} sigma, sigmas within {spread:.2%}"
    work = f"gp at fixed hyperparameters with bands, P2 at {noise:g}"
    return row(work, "fredipy", 3, seconds, theirs, agreement)


def rows():
    return [compare(noise) for noise in (1e-2, 1e-3)]
