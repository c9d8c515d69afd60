"""The parts of the error that are found alike for every method: the scale and the artefacts."""

from collections.abc import Callable

import numpy as np

from latrecon.base.arrays import Array
from latrecon.base.errors import LatreconError
from latrecon.estimate import Estimate
from latrecon.problem.problem import Problem

# A direction of the fit that varies by less than this share of the largest is rounding.
ROUNDING = 1e-10


def vary_scale(estimate: Estimate, problem: Problem, solve: Callable[[Problem], Estimate]) -> None:
    """Solve again under each of the kernel's scale variations, and widen the errors by them."""
    kernels = problem.kernel.scale_variations()
    if not kernels:
        return
    curves = np.full((len(kernels), estimate.value.size), np.nan)
    remark = ""
    for place, kernel in enumerate(kernels):
        varied = problem.on(problem.grid)
        varied.kernel = kernel.for_labels(problem.kernel.labels)
        try:
            other = solve(varied)
        except LatreconError as error:
            remark = f"its error is incomplete, as the fit failed at another scale: {error}"
            continue
        curves[place] = other.value
        if other.status != estimate.status == "ok":
            remark = remark or (
                "the fit is poor at another scale, so the data may be more precise than the "
                "matching; the scale's error is then rough, and may be far too large"
            )
    if remark:
        estimate.diagnostics["scale_remark"] = remark
    estimate.add_scale(curves)


def artefact_shifts(estimate: Estimate, problem: Problem) -> Array:
    """(unknown, x): how f moves if the data hold one prior width more of each unknown.

    Draws already hold the response to the data, so nothing is solved again. A fit answers
    whitened noise through a symmetric, positive matrix. The noise behind each draw is therefore
    the orthogonal factor in the polar decomposition of the draws' whitened fits. Without such
    draws the shifts are NaN.
    """
    columns = problem._columns
    if estimate.response is not None:
        return estimate.response(columns).T
    draws = estimate.draws if estimate.noise_draws is None else estimate.noise_draws
    # A smeared f does not fit the data.
    if draws is None or estimate.smearing is not None:
        return np.full((len(problem.unknowns), estimate.value.size), np.nan)
    spread = draws - draws.mean(axis=0)
    # Exact rows carry no noise, and their whitening would magnify the grid's coarseness.
    noisy = ~problem.whiten.exact
    fits = spread @ problem.white_matrix[noisy].T
    left, singular, right = np.linalg.svd(fits, full_matrices=False)
    seen = singular > ROUNDING * singular.max(initial=0.0)
    response = left[:, seen].T @ spread / np.sqrt(len(draws))
    return (right[seen] @ problem.whiten(columns)[noisy]).T @ response
