"""Statistics over runs, and what may be concluded from them.

Arrays of runs end in the axes (truth, realisation). Infinity is a failed run, NaN no run at all.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.special import stdtrit

from latrecon.analysis.pools import Pool
from latrecon.analysis.sweep import METHOD, REALISATION, TRUTH, SweepIndex
from latrecon.base.arrays import Array

RUNS = (TRUTH, REALISATION)
# A method that fails more often is not called best or calibrated while it does so.
TOLERATED_FAILURES = 0.1
# The chance of calling a method worse than another that is in truth its equal.
FALSE_DEFEAT = 0.025
# A smaller ratio of errors is a tie, however significant.
NEGLIGIBLE_RATIO = 1.05
# What the 68% band may cover, and the 95% band must, to be called calibrated.
FAIR_68 = (0.58, 0.78)
FAIR_95 = 0.90
# A fault of a band must show at so many standard errors, lest chance be blamed on the method.
SIGMAS = 2
# The scores that rest on a band, and so mean nothing unless it covers, with that band's level.
BAND_SCORES = {
    "coverage_68": 68,
    "coverage_95": 95,
    "band_width": 68,
    "interval_score": 68,
    "relative_half_width_95": 95,
}
LEAST_COVERAGE = {68: FAIR_68[0], 95: FAIR_95}


class Average(NamedTuple):
    """A central value, the ends of its one-sigma interval, and the runs behind it."""

    centre: Array
    low: Array
    high: Array
    failures: np.ndarray
    runs: np.ndarray

    def at(self, index: int | tuple) -> "Average":
        return Average(*(field[index] for field in self))

    @property
    def error(self) -> Array:
        return self.high - self.centre

    @property
    def reliable(self) -> np.ndarray:
        return (self.runs > 0) & (self.failures <= TOLERATED_FAILURES * self.runs)


def median(values: Array) -> Average:
    """Failures rank as the worst runs, so failing never improves a median.

    The interval is Woodruff's: the error of the share of runs below the median, read back
    through the quantiles.
    """
    ordered = np.sort(values.reshape(*values.shape[:-2], -1), axis=-1)
    failures, runs = _counts(values)

    def quantile(share: Array | float) -> Array:
        place = np.clip(np.nan_to_num(share) * runs - 0.5, 0, np.maximum(runs - 1, 0))
        below, above = (
            np.take_along_axis(ordered, np.asarray(end(place), int)[..., None], -1)[..., 0]
            for end in (np.floor, np.ceil)
        )
        with np.errstate(invalid="ignore"):
            between = np.where(np.isinf(above), above, below + (above - below) * (place % 1))
        return np.where(np.isnan(share), np.nan, between)

    centre = quantile(0.5)
    error = 0.5 / np.sqrt(np.where(runs > 1, runs, np.nan))
    if values.shape[-2] > 1:
        is_below = np.where(np.isnan(values), np.nan, values <= centre[..., None, None])
        error = np.maximum(error, _mean_and_error(is_below)[1])
    return Average(centre, quantile(0.5 - error), quantile(0.5 + error), failures, runs)


def mean(values: Array) -> Average:
    """Over the runs that succeeded: for shares and counts, which have no worst value."""
    centre, error, _ = _mean_and_error(values)
    return Average(centre, centre - error, centre + error, *_counts(values))


def ratio(above: Array, below: Array) -> Average:
    """Of the means of `above` and `below`, over the runs that have both."""
    above, below = above + 0 * below, below + 0 * above
    top, bottom = mean(above), mean(below)
    centre = top.centre / bottom.centre
    error = np.abs(mean(above - centre * below).high / bottom.centre)
    return top._replace(centre=centre, low=centre - error, high=centre + error)


def over_settings(values: Array) -> Array:
    """A pool's runs as (method, truth, run), with all of its settings pooled."""
    by_method = np.moveaxis(values, (METHOD, TRUTH), (0, 1))
    return by_method.reshape(*by_method.shape[:2], -1)


def _counts(values: Array) -> tuple[np.ndarray, np.ndarray]:
    return np.isinf(values).sum(axis=RUNS), (~np.isnan(values)).sum(axis=RUNS)


def _mean_and_error(values: Array) -> tuple[Array, Array, np.ndarray]:
    """Of the finite values, with the number of independent clusters. Runs of a truth are one."""
    if values.shape[-2] == 1:
        values = np.swapaxes(values, -2, -1)
    finite = np.isfinite(values)
    sizes, sums = finite.sum(axis=-1), np.where(finite, values, 0.0).sum(axis=-1)
    clusters, total = (sizes > 0).sum(axis=-1), sizes.sum(axis=-1)
    with np.errstate(invalid="ignore", divide="ignore"):
        centre = sums.sum(axis=-1) / total
        scatter = ((sums - sizes * centre[..., None]) ** 2).sum(axis=-1)
        error = np.sqrt(scatter * clusters / (clusters - 1)) / total
    return centre, np.where(clusters > 1, error, np.nan), clusters


@dataclass(frozen=True)
class Ranking:
    """The methods at one setting. Smeared ones answer another question, and are left out."""

    errors: Average
    # The method of least median error, then those that the runs cannot tell from it.
    best: tuple[int, ...]
    # False where a single run leaves no way to separate methods.
    decided: bool


def rank(pool: Pool, score: str) -> dict[SweepIndex, Ranking]:
    """The methods of `pool` by their `score`, at each setting that was run."""
    values = pool.scores(score)
    errors = median(values)
    return {s: _rank(values[s], errors.at(s), ~pool.smeared) for s in pool.settings}


def _rank(values: Array, errors: Average, comparable: np.ndarray) -> Ranking:
    eligible = comparable & np.isfinite(errors.centre)
    if (eligible & errors.reliable).any():
        eligible &= errors.reliable
    order = [int(m) for m in np.argsort(errors.centre, kind="stable") if eligible[m]]
    if not order:
        return Ranking(errors, (), decided=True)
    # Every method sees the same noise, so compare run by run. A failure gets the worst error.
    contenders = values[order]
    worst = contenders[np.isfinite(contenders)].max()
    logs = np.log(np.maximum(np.minimum(contenders, worst), np.finfo(float).tiny))
    gap, error, clusters = _mean_and_error(logs - logs[0])
    margin = np.maximum(stdtrit(clusters - 1, 1 - FALSE_DEFEAT) * error, np.log(NEGLIGIBLE_RATIO))
    best = tuple(m for m, beaten in zip(order, gap > margin, strict=True) if not beaten)
    return Ranking(errors, best, decided=bool(clusters[0] > 1))


def coverage(pool: Pool) -> tuple[Average, Average]:
    """Of each method's 68% and 95% bands, over all settings."""
    inner, outer = (mean(over_settings(pool.scores(f"coverage_{n}"))) for n in (68, 95))
    return inner, outer


def bands(pool: Pool) -> list[tuple[Average, Average]]:
    """`coverage`, method by method."""
    inner, outer = coverage(pool)
    return [(inner.at(method), outer.at(method)) for method in range(len(pool.methods))]


def covers(inner: Average, outer: Average) -> bool:
    """Whether one method's bands are calibrated or wider, even if the runs cannot say which."""
    least = inner.centre - SIGMAS * inner.error
    ample = inner.reliable and least >= FAIR_68[0] and outer.centre >= FAIR_95
    return bool(ample) or judge_bands(inner, outer) == "calibrated"


def judge_bands(inner: Average, outer: Average) -> str:
    """What one method's coverages say of its bands."""
    if not inner.runs:
        return "not scored"
    if not inner.reliable:
        return "fails too often"
    inner_margin, outer_margin = SIGMAS * inner.error, SIGMAS * outer.error
    if inner.centre + inner_margin < FAIR_68[0] or outer.centre + outer_margin < FAIR_95:
        return "too narrow"
    if inner.centre - inner_margin > FAIR_68[1]:
        return "too wide"
    fair = FAIR_68[0] <= inner.centre <= FAIR_68[1] and outer.centre >= FAIR_95
    return "calibrated" if fair and inner_margin < np.ptp(FAIR_68) else "undecided"
