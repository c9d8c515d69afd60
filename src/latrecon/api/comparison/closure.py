"""A closure test of the comparison, on the user's own times and covariances."""

import copy

import numpy as np

from latrecon.api.comparison.pair import Pair
from latrecon.api.comparison.peak_change import SHIFT, SURVIVAL, Below, fits_of
from latrecon.api.comparison.quantities import Change, measured_change
from latrecon.base.arrays import Array
from latrecon.problem.problem import Problem

# A shift of so many errors lies beyond two of them in five draws of six.
_SEEN_AT = 3.0


def closure_scores(
    pair: Pair, window: tuple[float, float], below: Below, draws: int
) -> dict[str, float]:
    """Compare mock pairs made from the cold spectrum: `draws` unchanged, and as many shifted."""
    rng = np.random.default_rng(0)
    inside = (pair.nodes >= window[0]) & (pair.nodes <= window[1])

    def changes(shift: float) -> list[Change]:
        cold = pair.cold.kernel_at(pair.nodes) @ pair.cold_masses
        hot = pair.hot.kernel_at(pair.nodes + shift * inside) @ pair.cold_masses
        mocks = (
            Pair(_redrawn(pair.cold, cold, rng), _redrawn(pair.hot, hot, rng), pair.nodes)
            for _ in range(draws)
        )
        return [measured_change(fits_of(mock, window, below)) for mock in mocks]

    unchanged = changes(0.0)
    false = [(np.abs(one.value) > 2 * one.error)[:SURVIVAL].any() for one in unchanged]
    least = _SEEN_AT * float(np.median([one.error[SHIFT] for one in unchanged]))
    seen = [one.value[SHIFT] > 2 * one.error[SHIFT] for one in changes(least)]
    return {
        "closure_draws": draws,
        "closure_false_rate": float(np.mean(false)),
        "closure_least_shift": least,
        "closure_seen_rate": float(np.mean(seen)),
    }


def _redrawn(problem: Problem, exact: Array, rng: np.random.Generator) -> Problem:
    """The problem with `exact` data, plus a draw of its own noise."""
    twin = copy.copy(problem)
    twin.mean = exact + problem.whiten.colour(rng.standard_normal(exact.size))
    twin.white_mean = problem.whiten(twin.mean)
    return twin
