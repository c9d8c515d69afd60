"""The shape norm x^a (1 - x)^b / B(a + 1, b + 1), and its fit to data."""

from typing import NamedTuple

import numpy as np
from scipy.optimize import leastsq
from scipy.special import betainc, betaln, expit, logit

from latrecon.arrays import Array
from latrecon.grids import Grid
from latrecon.problem import Problem
from latrecon.solvers.resampling import unit_noise

# The range of (a, b). Below -1 the shape has no integral.
LOWEST = np.array([-0.95, -0.5])
HIGHEST = np.array([20.0, 60.0])
_STARTS = np.array([(a, b) for a in (-0.7, -0.3, 0.3, 1.5, 5) for b in (0.3, 1.5, 3, 6, 15)])
# Three-point Gauss rule on [0, 1].
_NODES = 0.5 + np.sqrt(0.15) * np.array([-1.0, 0.0, 1.0])
_WEIGHTS = np.array([5, 8, 5]) / 18


class Shape(NamedTuple):
    norm: float
    a: float
    b: float
    chi2: float


def shape_on(grid: Grid, a: float, b: float) -> Array:
    """Bin averages of the unit-area shape."""
    edges = np.clip(grid.edges, 0.0, 1.0)
    low, high = edges[:-1], edges[1:]
    width = high - low
    # The incomplete beta function is slow, and needed only where the shape bends within a bin.
    smooth = width * (8 + abs(a) + abs(b)) < 0.5 * np.minimum(low, 1 - high)
    x = low[smooth] + _NODES[:, None] * width[smooth]
    mass = np.empty(width.size)
    density = np.exp(a * np.log(x) + b * np.log1p(-x) - betaln(a + 1, b + 1))
    mass[smooth] = _WEIGHTS @ density * width[smooth]
    # Each side is integrated from its own end, which keeps the digits of both tails.
    left = ~smooth & (low < (a + 1) / (a + b + 2))
    right = ~smooth & ~left
    mass[left] = betainc(a + 1, b + 1, high[left]) - betainc(a + 1, b + 1, low[left])
    mass[right] = betainc(b + 1, a + 1, 1 - low[right]) - betainc(b + 1, a + 1, 1 - high[right])
    return mass / grid.weight


def varied(a: float, b: float) -> list[tuple[float, float]]:
    """The exponents doubled and halved one at a time, staying integrable."""
    steepest_a, steepest_b = (a - 1) / 2, (b - 1) / 2
    return [
        (max(2 * a, steepest_a), b),
        (a / 2, b),
        (a, max(2 * b, steepest_b)),
        (a, b / 2),
    ]


class ShapeFitter:
    """Least squares in (a, b), with the norm solved for at each step unless it is given."""

    def __init__(self, problem: Problem, norm: float | None = None) -> None:
        # A tanh-sinh rule integrates both end-point singularities, whatever the user's grid.
        step = 1 / (12 + np.abs(problem.data.points).max(initial=0).clip(max=2000) / 3)
        nodes = np.arange(-6.0, 4.0, step)
        log_odds = np.pi * np.sinh(nodes)
        self.logs = -np.logaddexp(0.0, np.array([-log_odds, log_odds]))
        self.measure = np.cosh(nodes)
        self.kernel = problem.kernel_at(np.clip(expit(log_odds), 1e-12, 1 - 1e-12))
        self.white_kernel = problem.whiten(self.kernel)
        self.norm = norm

    def masses(self, exponents: Array) -> Array:
        mass = np.exp((exponents + 1) @ self.logs) * self.measure
        return mass / mass.sum(axis=-1, keepdims=True)

    def predict(self, shape: Shape) -> Array:
        return shape.norm * self.kernel @ self.masses(np.array([shape.a, shape.b]))

    def _norm_and_residual(self, exponents: Array, target: Array) -> tuple[Array, Array]:
        unit = self.masses(exponents) @ self.white_kernel.T
        norm = unit @ target / (unit**2).sum(axis=-1) if self.norm is None else self.norm
        return np.asarray(norm), np.asarray(norm)[..., None] * unit - target

    def fit(self, target: Array, near: Shape | None = None) -> Shape:
        """The best shape for the whitened data `target`."""
        if near is None:
            misses = self._norm_and_residual(_STARTS, target)[1]
            start = _STARTS[np.argmin((misses**2).sum(axis=1))]
        else:
            start = np.array([near.a, near.b])

        def exponents(free: Array) -> Array:
            return LOWEST + (HIGHEST - LOWEST) * expit(free)

        def residual(free: Array) -> Array:
            # The last two entries decide only what the data leave open.
            miss = self._norm_and_residual(exponents(free), target)[1]
            return np.concatenate([miss, 1e-5 * (free + 3)])

        free = logit(np.clip((start - LOWEST) / (HIGHEST - LOWEST), 1e-4, 1 - 1e-4))
        best = exponents(leastsq(residual, free, epsfcn=1e-11, factor=1.0, full_output=True)[0])
        norm, miss = self._norm_and_residual(best, target)
        return Shape(float(norm), float(best[0]), float(best[1]), float(miss @ miss))


def fit_shape(problem: Problem) -> Shape:
    return ShapeFitter(problem).fit(problem.white_mean)


def resampled_shapes(
    problem: Problem, best: Shape, count: int, seed: int, norm: float | None = None
) -> tuple[list[Shape], Array]:
    """Refits to perturbed data, and their curves."""
    fitter, target = ShapeFitter(problem, norm), problem.white_mean
    fits = [fitter.fit(target + noise, best) for noise in unit_noise(count, target.size, seed)]
    return fits, np.array([fit.norm * shape_on(problem.grid, fit.a, fit.b) for fit in fits])
