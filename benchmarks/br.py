"""BR on P1 against the paper's optimiser, its cost in N, and resampling."""

import numpy as np
from scipy.optimize import minimize

import latrecon
from benchmarks.mem import resampling_row
from benchmarks.problems import P1_GRID, p1
from benchmarks.timing import row, timed


def ours(data, errors=False, **options):
    return latrecon.reconstruct(data, "laplace", {"name": "br"} | options, P1_GRID, errors)


def _against_lbfgs(data):
    """L-BFGS in ln f, with alpha given, from a start that overshoots no datum.

    It stops within 0.01 of our optimum, a hundredth of a standard deviation squared, or gives up.
    """
    seconds, result = timed(lambda: ours(data), 15)
    alpha, weight, model = result.attrs["alpha"], result.weight.values, result.default_model.values
    matrix = np.exp(-np.outer(data.points, P1_GRID)) * weight / data.error[:, None]
    target = data.mean / data.error

    def objective(logarithm):
        f = np.exp(logarithm)
        residual = matrix @ f - target
        entropy = weight @ (1 - f / model + logarithm - np.log(model))
        slope = f * (residual @ matrix) - alpha * weight * (1 - f / model)
        return residual @ residual / 2 - alpha * entropy, slope

    best = objective(np.log(result.value.values))[0]

    def stop(intermediate_result):
        if intermediate_result.fun < best + 0.01:
            raise StopIteration

    start = np.log((target[:, None] / matrix).min(axis=0) / P1_GRID.size)
    limits = {"maxiter": 100_000, "maxfun": 200_000, "ftol": 0, "gtol": 0}
    with np.errstate(all="ignore"):
        theirs, fit = timed(
            lambda: minimize(
                objective, start, jac=True, method="L-BFGS-B", callback=stop, options=limits
            )
        )
    agreement = f"L-BFGS ends {fit.fun - best:.2g} above our optimum after {fit.nit} steps"
    against = "L-BFGS in float64, alpha given"
    return row("br on P1, search for alpha included", against, 150, seconds, theirs, agreement)


def _growth_with_points():
    seconds, chi2 = {}, {}
    for size in (32, 256):
        data = latrecon.mock("htl_loop", np.arange(size) / size / 0.6291, noise=1e-4, seed=0)
        seconds[size], result = timed(
            lambda data=data: latrecon.reconstruct(
                data, "laplace", "br", np.linspace(-126, 189, 1000), errors=False
            ),
            9,
        )
        chi2[size] = float(result.chi2)
    agreement = f"{seconds[256] / seconds[32]:.1f} times the time; chi^2 = {chi2[256]:.0f}"
    work = "br on the HTL loop, N = 256"
    return row(work, "our own N = 32", 1 / 8, seconds[256], seconds[32], agreement)


def rows():
    data = p1(1e-3)
    return [_against_lbfgs(data), _growth_with_points(), resampling_row("br on P1", data, ours)]
