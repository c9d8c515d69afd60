"""The posterior mean from a few chains, without the grass that their single poles leave in it."""

import numpy as np
from scipy.ndimage import gaussian_filter1d, uniform_filter1d

from latrecon.base.arrays import Array

# The bandwidths that are tried, and the stretch over which they are compared, as shares of the
# number of grid points.
BANDWIDTHS, STRETCH = 2.0 ** np.arange(-11, -6), 0.03
# Newton steps that restore the fit, and the relative change that costs as much as a unit of chi^2.
CORRECTIONS, USUAL_CORRECTION = 4, 0.1


def mean_masses(one: Array, other: Array, response: Array) -> Array:
    """The mean of two independent estimates of each bin's weight, smoothed where that helps.

    `response` maps weights to whitened data, which the smoothing must not change.
    """
    masses, wanted = _smoothed_mean(one, other), response @ (one + other) / 2
    for _ in range(CORRECTIONS):
        signals = response * masses
        sizes = np.maximum(np.linalg.norm(signals, axis=0), 1e-300)
        # The least relative change, with each bin weighted by its part in the data.
        freedom = USUAL_CORRECTION * np.sqrt(sizes.sum()) / np.sqrt(sizes)
        left, singular, _ = np.linalg.svd(signals * freedom, full_matrices=False)
        miss = (wanted - response @ masses) @ left
        change = freedom * ((signals * freedom).T @ (left @ (miss / (1 + singular**2))))
        masses = masses * np.exp(np.clip(change, -1.0, 1.0))
    return masses


def _smoothed_mean(one: Array, other: Array) -> Array:
    """Each stretch gets the bandwidth with which one estimate best predicts the other.

    So a pole that both have stays as sharp as it is.
    """
    stretch = max(3, int(STRETCH * one.size))
    widths = [width for width in BANDWIDTHS * one.size if width > 0.4]

    def smoothed(masses: Array, width: float) -> Array:
        return gaussian_filter1d(masses, width) if width else masses

    def miss(width: float) -> Array:
        gaps = np.abs(smoothed(one, width) - other) + np.abs(smoothed(other, width) - one)
        return np.convolve(gaps, np.ones(stretch), "same")

    best = np.argmin([miss(width) for width in (0.0, *widths)], axis=0)
    # Neighbouring bandwidths blend, so that the curve has no step where the choice changes.
    shares = (uniform_filter1d((best == i) * 1.0, stretch) for i in range(len(widths) + 1))
    mean = (one + other) / 2
    parts = zip(shares, (0.0, *widths), strict=True)
    return sum(
        (smoothed(mean * share.clip(0, 1), width) for share, width in parts), np.zeros(mean.size)
    )
