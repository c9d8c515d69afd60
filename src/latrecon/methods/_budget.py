"""The parts of the error that are found alike for every method: the scale and the artefacts."""

from collections.abc import Callable

import numpy as np

from latrecon.base.arrays import Array
from latrecon.base.errors import LatreconError
from latrecon.estimate import Estimate
from latrecon.problem.covariance import Whitening
from latrecon.problem.kernels import Kernel
from latrecon.problem.problem import Problem

# A direction of the fit that varies by less than this share of the largest is rounding.
ROUNDING = 1e-10
# Data can be so precise that no f fits them at another scale, and a fit that tries swings wildly.
# Each row then gets this share of the change in its prediction as a further error, and the second
# share if the method still fails. More would shrink the shifts of the moments.
SLACKS = (0.03, 0.3)

Solve = Callable[[Problem], Estimate]


def vary_scale(estimate: Estimate, problem: Problem, solve: Solve) -> None:
    """Solve again under each of the kernel's scale variations, and widen the errors by them."""
    varied = [_under(problem, kernel) for kernel in problem.kernel.scale_variations()]
    if not varied:
        return
    found = [_attempt(solve, one) for one in varied]
    shifts = _shifts(found, estimate, estimate.value.size)
    if any(other is None or other.status != "ok" for other in found):
        change = np.abs([(one.matrix - problem.matrix) @ estimate.value for one in varied])
        # Rounding must not loosen a row that is exact.
        change[:, problem.whiten.exact] = 0.0
        for slack in SLACKS:
            whiten = problem.whiten.widened(np.diag(slack * change.max(axis=0)))
            central, *found = (_attempt(solve, _with(one, whiten)) for one in (problem, *varied))
            loose = _shifts(found, central, estimate.value.size)
            shifts = np.where(np.isnan(loose), shifts, loose)
            if np.isfinite(loose).all():
                break
    if np.isnan(shifts).any():
        remark = "its error is incomplete, as the method failed at another scale"
        estimate.diagnostics["scale_remark"] = remark
    estimate.add_scale(estimate.value + shifts)


def _under(problem: Problem, kernel: Kernel) -> Problem:
    twin = problem.on(problem.grid)
    twin.kernel = kernel.for_labels(problem.kernel.labels)
    return twin


def _with(problem: Problem, whiten: Whitening) -> Problem:
    twin = problem.on(problem.grid)
    twin.whiten, twin.white_mean = whiten, whiten(problem.mean)
    return twin


def _attempt(solve: Solve, problem: Problem) -> Estimate | None:
    try:
        return solve(problem)
    except LatreconError:
        return None


def _shifts(found: list[Estimate | None], central: Estimate | None, size: int) -> Array:
    """(scale, x), with NaN where a solve failed."""
    curves = np.array([one.value if one else np.full(size, np.nan) for one in (central, *found)])
    return curves[1:] - curves[0]


def artefact_shifts(estimate: Estimate, problem: Problem) -> Array:
    """(unknown, x): how f moves if the data hold one prior width more of each unknown.

    Draws already hold the response to the data, so nothing is solved again. A fit answers
    whitened noise through a symmetric, positive matrix. The noise behind each draw is therefore
    the orthogonal factor in the polar decomposition of the draws' whitened fits. Without such
    draws the shifts are NaN.
    """
    columns = problem.unknown_columns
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
