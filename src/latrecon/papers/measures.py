"""What the claims measure, as one number for each draw."""

from collections.abc import Callable

import numpy as np

from latrecon.base.arrays import Array
from latrecon.derived.peak_finding import find_peaks
from latrecon.papers.runs import Runs

Span = tuple[float, float]
BULK: Span = (0.1, 0.9)
# The papers judge from plots, where a miss of this share of the height is lost in the line.
LINE_WIDTH = 0.01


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


def height(runs: Runs) -> float:
    """Of the truth, away from where a PDF diverges."""
    return runs.truth[runs.x >= BULK[0]].max()


def agreement(runs: Runs, span: Span = BULK) -> Array:
    """The share of the span where the truth touches the 95% band."""
    slack = LINE_WIDTH * height(runs)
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


def stored(name: str) -> Callable[[Runs], Array]:
    """The measure that is a score of the study, or a diagnostic of the run."""
    return lambda runs: runs.more[name]


def ratio_of(measure: Callable[..., Array], **options: Span) -> Callable[[Runs, Runs], Array]:
    """The measure of one experiment over that of another."""
    return lambda *both: np.divide(*_paired(*(measure(runs, **options) for runs in both)))


def _paired(first: Array, second: Array) -> tuple[Array, Array]:
    """Costly methods have fewer draws. Within a setting, the same draw is the same data."""
    count = min(len(first), len(second))
    return first[:count], second[:count]
