"""The whitened kernel as piecewise polynomials, from which any component's data follow quickly.

The data of a polygon are a sum over its knots of the kernel's second antiderivative, so a wide
component costs no more than a narrow one, under any kernel.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.polynomial import polynomial

from latrecon.base.arrays import Array
from latrecon.problem.problem import Problem

DEGREE = 5
# The table misses the data of a component that makes up a whole datum by this many errors,
TOLERANCE = 0.02
# or by this share of them, below which panels would multiply for nothing.
FINEST = 1e-11
# An exact row is sampled with the inverse of this as its relative error, and met afterwards.
# Data without any error get the second.
STIFFEST, IDEAL = 1e5, 1e8
FIRST_PANELS, MOST_PANELS = 24, 3000
# Positions and resolutions are tabulated at so many quantiles of the prior.
QUANTILES = 1024
# This share of the prior on positions is even in x. The rest follows the data's resolution.
EVEN_SHARE = 0.4
# No resolution counts as coarser than this share of the support.
COARSEST = 0.2
# The largest of several shares is rounded off as a norm with this power, to be smooth in x.
NORM_POWER = 8

_NODES = np.cos(np.pi * (np.arange(DEGREE + 1) + 0.5) / (DEGREE + 1))[::-1] / 2 + 0.5
_TO_POWERS = np.linalg.inv(polynomial.polyvander(_NODES, DEGREE))


class Response(NamedTuple):
    """Rows are orthogonal combinations of the whitened data, and last the `reach`.

    The reach of a unit pole is the largest share of any datum that it makes up. Amplitudes are
    measured by it, so that their prior follows the data over any number of decades.
    """

    edges: Array
    # (panel, power, row), in powers of x - edge: the kernel, and its second antiderivative. The
    # latter has a further panel at each end, where it is straight.
    kernel: Array
    twice_integrated: Array
    target: Array
    # At even quantiles of the prior on positions: x, and the distance that the data resolve there.
    positions: Array
    resolutions: Array


class Basis(NamedTuple):
    """Row k of the table is directions[:, k] . (slack * whitened data)."""

    directions: Array
    slack: Array


def response_of(problem: Problem, largest_weight: float) -> tuple[Response, Basis]:
    """The table, and what its rows are.

    `largest_weight` bounds the components that the data hardly see.
    """
    low, high = problem.grid.edges[[0, -1]]
    slack = _slack(problem)

    def shares_and_reach(x: Array) -> tuple[Array, Array, Array]:
        kernel = problem.kernel_at(x)
        shares = kernel / problem.row_size[:, None]
        largest = np.maximum(np.abs(shares).max(axis=0), 1 / largest_weight)
        shares /= largest
        total = _power(shares).sum(axis=0) + _power(1 / (largest_weight * largest))
        return kernel, shares, largest * total ** (1 / NORM_POWER)

    # The problem's own grid is dense where it matters.
    probes = np.union1d(np.linspace(low, high, 128), _thinned(problem.grid.x, 256))
    kernel, shares, reach = shares_and_reach(probes)
    left, singular, right = np.linalg.svd(
        (slack * problem.whiten(kernel).T).T / reach, full_matrices=False
    )
    tolerance = max(TOLERANCE, FINEST * singular[0])
    rank = 1 + np.flatnonzero(singular * np.abs(right).max(axis=1) > tolerance).max(initial=0)
    weighted = slack[:, None] * left[:, :rank]

    def rows_at(x: Array) -> Array:
        kernel, _, reach = shares_and_reach(x)
        return np.column_stack([problem.whiten(kernel).T @ weighted, reach])

    edges, powers = _panels(rows_at, np.linspace(low, high, FIRST_PANELS + 1), tolerance)
    tables = powers, _twice_integrated(edges, powers)
    prior = _position_prior(probes, shares)
    return Response(edges, *tables, problem.white_mean @ weighted, *prior), Basis(
        left[:, :rank], slack
    )


def _slack(problem: Problem) -> Array:
    """Factors that soften the exact rows, which rounding would keep a chain from following."""
    precision, exact = problem.row_size / problem.whiten.scale, problem.whiten.exact
    enough = IDEAL if exact.all() else max(STIFFEST, 10 * precision[~exact].max())
    return np.where(exact, np.minimum(enough / precision, 1.0), 1.0)


def _power(values: Array) -> Array:
    # Squaring is many times quicker than a general power.
    return np.square(np.square(np.square(values)))


def _thinned(x: Array, count: int) -> Array:
    return x[:: 1 + x.size // count]


def _panels(
    rows_at: Callable[[Array], Array], edges: Array, tolerance: float
) -> tuple[Array, Array]:
    """Halve panels until their polynomials also hold at both ends, where they err most."""
    starts, widths = edges[:-1], np.diff(edges)
    done: list[tuple[Array, Array]] = []
    places = np.concatenate([_NODES, [1e-9, 1 - 1e-9]])
    check = polynomial.polyvander(places[-2:], DEGREE)
    while starts.size:
        x = starts[:, None] + widths[:, None] * places
        values = rows_at(x.ravel()).reshape(*x.shape, -1)
        powers = _TO_POWERS @ values[:, :-2]
        miss = np.abs(check @ powers - values[:, -2:]) / values[:, -2:, -1:]
        # The reach is only a unit, and may be rough.
        rough = (miss[..., :-1].max(axis=(1, 2)) > tolerance) | (miss[..., -1].max(axis=1) > 0.01)
        if sum(len(part[0]) for part in done) + 2 * rough.sum() > MOST_PANELS:
            rough[:] = False
        rough &= widths > 1e-7 * (edges[-1] - edges[0])
        powers /= widths[:, None, None] ** np.arange(DEGREE + 1)[:, None]
        done.append((starts[~rough], powers[~rough]))
        widths = np.tile(widths[rough] / 2, 2)
        starts = np.tile(starts[rough], 2) + widths * np.repeat([0, 1], rough.sum())
    starts, powers = (np.concatenate(parts) for parts in zip(*done, strict=True))
    order = np.argsort(starts)
    return np.append(starts[order], edges[-1]), powers[order]


def _outwards(steps: Array, origin: int) -> Array:
    """Values at the edges that are zero at edge `origin`, from their changes over each panel."""
    below = -np.cumsum(steps[:origin][::-1], axis=0)[::-1]
    return np.concatenate([below, np.zeros_like(steps[:1]), np.cumsum(steps[origin:], axis=0)])


def _twice_integrated(edges: Array, powers: Array) -> Array:
    """Integrated from the edge that leaves the least constants to cancel: where K has decayed."""
    widths = np.diff(edges)[:, None]
    reach = polynomial.polyval(widths[:, 0] / 2, powers[..., -1].T, tensor=False)

    def lost_digits(origin: int) -> float:
        cumulative = np.abs(_outwards(reach * widths[:, 0], origin))
        return float(np.log1p(cumulative[1:] / reach / np.ptp(edges)) @ widths[:, 0])

    origin = min((len(reach), int(np.argmin(reach)), 0), key=lost_digits)
    order = np.arange(1, DEGREE + 2)[:, None]
    rise = widths[:, None] ** order
    slope = _outwards((powers / order * rise).sum(axis=1), origin)
    curved = powers / (order * (order + 1))
    value = _outwards((slope[:-1] + (curved * rise).sum(axis=1)) * widths, origin)
    table = np.zeros((len(powers) + 2, DEGREE + 3, powers.shape[2]))
    table[1:, 0], table[1:, 1], table[1:-1, 2:] = value, slope, curved
    table[0, :2] = table[1, :2]
    return table


def _position_prior(x: Array, shares: Array) -> tuple[Array, Array]:
    """The resolution is the distance over which the kernel's shape in t turns by a radian."""
    directions = shares / np.maximum(np.linalg.norm(shares, axis=0), 1e-300)
    steps, length = np.diff(x), x[-1] - x[0]
    turning = np.linalg.norm(np.diff(directions, axis=1), axis=0) / steps
    sharpness = np.hypot(turning, 1 / (COARSEST * length))
    density = EVEN_SHARE / length + (1 - EVEN_SHARE) * sharpness / (sharpness @ steps)
    cumulative = np.append(0.0, np.cumsum(density * steps))
    positions = np.interp(np.linspace(0.0, cumulative[-1], QUANTILES + 1), cumulative, x)
    return positions, 1 / np.interp(positions, x[:-1] + steps / 2, sharpness)
