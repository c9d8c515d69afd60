"""The errors and bands of linear quantities, for users and for scores alike. It needs no xarray."""

from typing import NamedTuple

import numpy as np

from latrecon.base.arrays import Array
from latrecon.estimate import LEVELS, SIGMAS, Estimate


class Integrals(NamedTuple):
    value: Array
    stat: Array
    syst: Array
    error: Array
    # (level, row)
    lower: Array
    upper: Array


def linear_quantities(estimate: Estimate, rows: Array) -> Integrals:
    """rows @ f. Posterior draws give its median and quantile bands, and any others normal bands.

    Args:
        estimate: Its `stat` and `syst` are filled in. The diagnostics `draws_are` and
            `variants_are` say what its draws and variants stand for.
        rows: (row, x): functions of x, times the widths of the bins.
    """
    assert estimate.stat is not None and estimate.syst is not None
    value, bands = rows @ estimate.value, None
    # Without curves to show the correlations, only the worst case is safe.
    stat, syst = (np.abs(rows) @ part for part in (estimate.stat, estimate.syst))
    if estimate.variants is not None:
        kind = estimate.diagnostics.get("variants_are")
        syst = spread_of_variants(estimate.variants @ rows.T - value, kind)
    if estimate.draws is not None:
        drawn = estimate.draws @ rows.T
        noise = drawn if estimate.noise_draws is None else estimate.noise_draws @ rows.T
        stat = noise.std(axis=0)
        if estimate.variants is None:
            syst = (drawn - noise).std(axis=0)
        if estimate.diagnostics.get("draws_are") == "posterior":
            # The integral of a pointwise median is not the median of the integral.
            value = np.median(drawn, axis=0)
            bands = np.quantile(drawn, 0.5 + np.outer([-0.5, 0.5], LEVELS), axis=0)
    error = np.hypot(stat, syst)
    half = np.outer(SIGMAS, error)
    lower, upper = (value - half, value + half) if bands is None else bands
    return Integrals(value, stat, syst, error, lower, upper)


def spread_of_variants(shifts: Array, variants_are: object) -> Array:
    """The systematic error of (variant, quantity) shifts, by the rule of the result's own band."""
    if variants_are == "ensemble":
        return np.sqrt(np.mean(shifts**2, axis=0))
    return np.abs(shifts).max(axis=0, initial=0.0)
