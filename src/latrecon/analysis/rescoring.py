"""Score a study's stored curves again, over another range of x."""

from types import SimpleNamespace
from typing import Any

import numpy as np
import xarray as xr

from latrecon.analysis.cases import Case, Mask
from latrecon.analysis.finished_study import AXES, scored_truth
from latrecon.arrays import Array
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


def rescore(case: Case, score: str, window: tuple[float, float], methods: Mask) -> Array:
    """As `case.scores(score)`, with NaN for the realisations whose curves were not kept.

    Only the entries of `methods` are meaningful.
    """
    if score not in CURVE_SCORES:
        raise LatreconError(
            f"{score} does not depend on a range of x; drop the range, or choose one of "
            + ", ".join(CURVE_SCORES)
        )
    scores = case.scores(score)
    if all(case.window(truth) == window for truth in case.truths):
        return scores
    scores[:, :, :, ~methods] = np.nan
    for place, truth in enumerate(case.truths):
        curves = case.study.curves(truth)
        kept = curves.sizes["realisation"]
        _check_range(case, curves, window)
        scores[..., place, kept:] = np.nan
        own, references = scores[..., place, :kept], curves["reference"].values
        scorers = [_scorer(curves, reference, window) for reference in references]
        for setting in case.settings:
            place_of = dict(zip(AXES, setting, strict=True))
            value, lower, upper = (
                curves.variables[key][setting].values for key in ("value", "lower", "upper")
            )
            for method, run in np.argwhere(np.isfinite(own[setting])):
                estimate = Estimate(
                    value[method, run], lower=lower[method, run], upper=upper[method, run]
                )
                scorer = scorers[method]
                if case.smeared[method]:
                    smeared = scored_truth(
                        curves.isel(place_of | {"method": method, "realisation": run})
                    )
                    scorer = _scorer(curves, smeared, window)
                own[setting][method, run] = scorer(estimate, None)[score]
    return scores


def _check_range(case: Case, curves: xr.Dataset, window: tuple[float, float]) -> None:
    if not curves.sizes["realisation"]:
        raise LatreconError("the study kept no curves; raise keep_curves, or drop the range")
    x, weight = curves["x"].values, curves["weight"].values
    if window[0] < x[0] - 1.5 * weight[0] or window[1] > x[-1] + 1.5 * weight[-1]:
        raise LatreconError(
            f"{case.label} was reconstructed from {x[0]:.4g} to {x[-1]:.4g} only; "
            "narrow the range, or name the scenarios that it is meant for"
        )


def _scorer(curves: xr.Dataset, reference: Array, window: tuple[float, float]) -> Any:
    """A plain curve as the truth: it has no peaks to find, and so needs no problem."""
    x, weight = curves.variables["x"].values, curves.variables["weight"].values
    edges = x[0] - weight[0] / 2 + np.concatenate([[0], np.cumsum(weight)])
    truth: Any = SimpleNamespace(
        kernel=Cosine(), density=lambda _: reference, window=window, peaks=()
    )
    return Scorer(truth, Grid(x, edges, slice(None)))
