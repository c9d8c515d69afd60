"""Score a study's stored curves again, over another range of x."""

from types import SimpleNamespace
from typing import Any

import numpy as np

from latrecon.arrays import Array
from latrecon.cases import Case
from latrecon.errors import LatreconError
from latrecon.estimate import Estimate
from latrecon.grids import Grid
from latrecon.kernels import Cosine
from latrecon.scores import Scorer

CURVE_SCORES = (
    "rms_error",
    "relative_error",
    "coverage_68",
    "coverage_95",
    "band_width",
    "interval_score",
    "relative_half_width_95",
)


def rescore(case: Case, score: str, window: tuple[float, float]) -> Array:
    """As `case.scores(score)`, with NaN for the realisations whose curves were not kept."""
    if score not in CURVE_SCORES:
        raise LatreconError(
            f"{score} does not depend on a range of x; drop the range, or choose one of "
            + ", ".join(CURVE_SCORES)
        )
    scores = case.scores(score)
    if all(case.window(truth) == window for truth in case.truths):
        return scores
    for place, truth in enumerate(case.truths):
        curves = case.study.curves(truth)
        kept, x, weight = curves.sizes["realisation"], curves["x"].values, curves["weight"].values
        if not kept:
            raise LatreconError("the study kept no curves; raise keep_curves, or drop the range")
        edges = x[0] - weight[0] / 2 + np.concatenate([[0], np.cumsum(weight)])
        if window[0] < edges[0] - weight[0] or window[1] > edges[-1] + weight[-1]:
            raise LatreconError(
                f"{case.label} was reconstructed from {x[0]:.4g} to {x[-1]:.4g} only; "
                "narrow the range, or name the scenarios that it is meant for"
            )
        scores[..., place, kept:] = np.nan
        own = scores[..., place, :kept]
        grid = Grid(x, edges, slice(None))
        scorers = [_scorer(grid, reference, window) for reference in curves["reference"].values]
        for setting in case.settings:
            value, lower, upper = (
                curves.variables[key][setting].values for key in ("value", "lower", "upper")
            )
            for run in zip(*np.nonzero(np.isfinite(own[setting])), strict=True):
                estimate = Estimate(value[run], lower=lower[run], upper=upper[run])
                own[setting][run] = scorers[run[0]](estimate, None)[score]
    return scores


def _scorer(grid: Grid, reference: Array, window: tuple[float, float]) -> Any:
    """A plain curve as the truth: it has no peaks to find, and so needs no problem."""
    truth: Any = SimpleNamespace(
        kernel=Cosine(), density=lambda _: reference, window=window, peaks=()
    )
    return Scorer(truth, grid)
