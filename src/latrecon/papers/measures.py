"""What the claims measure, as one number for each draw, and what the papers' words demand of it."""

import numpy as np

from latrecon.base.arrays import Array
from latrecon.derived.peak_finding import find_peaks
from latrecon.papers.runs import Runs

Span = tuple[float, float]
BULK: Span = (0.1, 0.9)
SMALL_X: Span = (0.01, 0.1)

# The most `error` or `difference` for "excellent", "accurate" or "similar",
EXCELLENT = 0.05
# and for "satisfactory", "acceptable" or "stable".
SATISFACTORY = 0.1
# The largest ratio that is smaller, so that two equal estimates do not count,
SMALLER = 1 - 1e-6
# and that is "significantly" smaller.
SIGNIFICANTLY = 0.8
# The least `agreement` for "consistent" or "within uncertainties".
CONSISTENT = 0.9
# The papers judge from plots, where a miss of this share of the height is lost in the line.
LINE_WIDTH = 0.01
# "Of the order of" allows this factor either way.
ORDER = 10**0.5


def average(runs: Runs, curves: Array, span: Span = BULK) -> Array:
    inside = (runs.x >= span[0]) & (runs.x <= span[1])
    return np.average(curves[..., inside], axis=-1, weights=runs.weight[inside])


def _relative_rms(runs: Runs, curves: Array, span: Span) -> Array:
    return np.sqrt(average(runs, curves**2, span) / average(runs, runs.truth**2, span))


def error(runs: Runs, span: Span = BULK) -> Array:
    """The RMS miss over the RMS of the truth."""
    return _relative_rms(runs, runs.value - runs.truth, span)


def difference(first: Runs, second: Runs, span: Span = BULK) -> Array:
    """The RMS difference of two estimates over the RMS of the truth."""
    return _relative_rms(first, np.subtract(*_paired(first.value, second.value)), span)


def agreement(runs: Runs, span: Span = BULK) -> Array:
    """The share of the span where the truth touches the 95% band."""
    slack = LINE_WIDTH * runs.truth[runs.x >= BULK[0]].max()
    outside = np.maximum(runs.lower[:, 1] - runs.truth, runs.truth - runs.upper[:, 1])
    return average(runs, np.where(np.isnan(outside), np.nan, outside <= slack), span)


def band(runs: Runs, span: Span = BULK) -> Array:
    """The mean width of the 68% band."""
    return average(runs, runs.upper[:, 0] - runs.lower[:, 0], span)


def data_miss(runs: Runs) -> Array:
    """The largest miss of a datum over the largest datum."""
    return np.abs(runs.predicted - runs.mean).max(axis=1) / np.abs(runs.mean).max(axis=1)


def extra_maxima(runs: Runs, true_peaks: int) -> Array:
    """Peaks of any height inside the grid, beyond the true number."""

    def count(value: Array) -> float:
        if np.isnan(value).any():
            return np.nan
        found = find_peaks(runs.x, runs.weight, value)
        # A slope that runs into an end of the grid is no peak.
        ends = int(value[0] > value[1]) + int(value[-1] > value[-2])
        return max(len(found) - ends - true_peaks, 0)

    return np.array([count(value) for value in runs.value], float)


def ratio(above: Array, below: Array) -> Array:
    return np.divide(*_paired(above, below))


def _paired(first: Array, second: Array) -> tuple[Array, Array]:
    """Costly methods have fewer draws. Within a setting, the same draw is the same data."""
    count = min(len(first), len(second))
    return first[:count], second[:count]
