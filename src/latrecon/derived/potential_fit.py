"""The complex static potential, from the lowest peak of a Wilson correlator's spectrum."""

import numpy as np

from latrecon.base.arrays import Array
from latrecon.derived.peak_finding import find_peaks
from latrecon.problem.kernels import MAX_EXPONENT

# The fit spans this many half widths on each side of the peak, and at least MIN_SIDE points.
SPAN = 2.0
MIN_SIDE = 4


def fit_potential(x: Array, weight: Array, value: Array, time: float) -> complex:
    """Re V + i Im V, with Im V = -Gamma. It is NaN where the spectrum has no peak to fit.

    The peak is the one that dominates the correlator at `time`, for which the middle of the data
    serves. With u = x - Re V it is fitted by (c Gamma + s u)/(u^2 + Gamma^2) plus a parabola.
    """
    from scipy.optimize import least_squares

    peaks = [peak for peak in find_peaks(x, weight, value) if x[1] < peak.position < x[-2]]
    if not peaks:
        return complex(np.nan, np.nan)
    peak = max(peaks, key=lambda peak: np.log(peak.weight) - time * peak.position)
    offset = (x - peak.position) / peak.width
    near = np.abs(offset) <= SPAN
    centre = int(np.abs(offset).argmin())
    near[max(centre - MIN_SIDE, 0) : centre + MIN_SIDE + 1] = True
    offset, half_bin = offset[near], weight[near] / (2 * peak.width)
    target = value[near] / value[near].max()
    background = np.vander(offset, int(np.clip((offset.size - 3) // 2, 0, 3)))

    def residual(shape: Array) -> Array:
        # Averages over bins, so that a coarse grid does not broaden the peak.
        pole = offset - shape[0] - 1j * shape[1]
        lorentzian = np.log((pole + half_bin) / (pole - half_bin)) / half_bin
        basis = np.column_stack([lorentzian.imag, lorentzian.real, background])
        return basis @ np.linalg.lstsq(basis, target)[0] - target

    # The bounds hold the fit to the peak that was found, should its shape be far from Lorentzian.
    shift, width = least_squares(residual, [0.0, 1.0], bounds=([-1, 0.01], [1, 3]), gtol=1e-12).x
    return complex(peak.position + shift * peak.width, -width * peak.width)


def quartile_potential(x: Array, weight: Array, value: Array, times: Array) -> complex:
    """Re V + i Im V of a spiky spectrum, to which no shape can be fitted.

    It takes the shares of the correlator at the middle of `times`, which undoes a thermal peak's
    skew. A Lorentzian has its median at Re V, and its quartiles at Gamma to either side.
    """
    # Further down, the kernel is capped against overflow.
    seen = (value > 0) & (-x * times.max() < MAX_EXPONENT)
    if not seen.any():
        return complex(np.nan, np.nan)
    logs = np.log(value[seen]) + np.log(weight[seen]) - np.median(times) * x[seen]
    shares = np.zeros(x.size)
    shares[seen] = np.exp(logs - logs.max())
    # Each bin's share stands at its centre, so that a pole between two bins is found there.
    below = (shares.cumsum() - shares / 2) / shares.sum()
    low, middle, high = np.interp([0.25, 0.5, 0.75], below, x)
    return complex(middle, (low - high) / 2)
