"""Coverage of a projected state's energy: `python benchmarks/matrices.py METHOD DRAWS`.

METHOD `exponential` is a correlated fit of one exponential, which tests the projection alone.
"""

import itertools
import sys

import numpy as np
from scipy.optimize import curve_fit

import latrecon
from latrecon.problem.kernels import load_kernel
from latrecon.problem.projection import for_method

TIMES = np.arange(1.0, 25.0)
LEVELS = (0.40, 0.46)


def energy(data: latrecon.Data, method: str, state: int) -> tuple[float, float]:
    """That of the heaviest peak, and its error; NaN if none is listed."""
    if method == "exponential":
        one = for_method(data, load_kernel("laplace"), state=state)
        best, cov = curve_fit(
            lambda t, e, w: w * np.exp(-e * t), one.points, one.mean, (0.5, 1), one.cov, True
        )
        return best[0], cov[0, 0] ** 0.5
    peaks = latrecon.derived.peaks(latrecon.reconstruct(data, "laplace", method, state=state))
    if not peaks.sizes["peak"]:
        return np.nan, np.nan
    peak = peaks.isel(peak=int(peaks["weight"].values.argmax()))
    return float(peak["position"]), float(peak["position_error"])


if __name__ == "__main__":
    method, draws = sys.argv[1], int(sys.argv[2])
    print("noise, state, within 1 sigma, within 2 sigma, RMS error, median quoted error")
    cases = itertools.product(
        (("relative", 1e-3), ("correlated", 1e-3), ("correlated", 1e-2)), (0, 1)
    )
    for number, ((model, noise), state) in enumerate(cases):
        seeds = range(number * draws, (number + 1) * draws)
        mocks = (latrecon.mock("matrix", TIMES, noise, seed, model) for seed in seeds)
        value, error = np.transpose([energy(data, method, state) for data in mocks])
        miss = np.abs(value - LEVELS[state])
        print(
            f"{model} {noise:g}, {state}, {np.mean(miss < error):.2f}, "
            f"{np.mean(miss < 2 * error):.2f}, {np.nanmean(miss**2) ** 0.5:.2g}, "
            f"{np.nanmedian(error):.2g}",
            flush=True,
        )
