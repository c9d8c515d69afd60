"""The errors and bands of linear quantities, for users and for scores alike. It needs no xarray."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from latrecon.base.arrays import Array
from latrecon.estimate import LEVELS, SIGMAS, Estimate, largest_shift, widened_band


class Integrals(NamedTuple):
    value: Array
    stat: Array
    syst: Array
    error: Array
    # (level, row)
    lower: Array
    upper: Array
    # (source, row), in the order of SOURCES
    budget: Array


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
    stat, prior = (np.abs(rows) @ part for part in (estimate.stat, _own_syst(estimate)))
    if estimate.variants is not None:
        kind = estimate.diagnostics.get("variants_are")
        prior = spread_of_variants(estimate.variants @ rows.T - value, kind)
    if estimate.draws is not None:
        drawn = estimate.draws @ rows.T
        noise = drawn if estimate.noise_draws is None else estimate.noise_draws @ rows.T
        stat = noise.std(axis=0)
        if estimate.variants is None:
            prior = (drawn - noise).std(axis=0)
        if estimate.diagnostics.get("draws_are") == "posterior":
            # The integral of a pointwise median is not the median of the integral.
            value = np.median(drawn, axis=0)
            bands = np.quantile(drawn, 0.5 + np.outer([-0.5, 0.5], LEVELS), axis=0)
    half = np.outer(SIGMAS, np.hypot(stat, prior))
    lower, upper = (value - half, value + half) if bands is None else bands
    scale = largest_shift(_scale_shifts(estimate) @ rows.T)
    lower, upper = widened_band(value, lower, upper, scale)
    syst = np.hypot(prior, scale)
    noise, artefacts = _split_stat(estimate, stat, lambda curves: curves @ rows.T)
    budget = np.array([noise, prior, artefacts, scale])
    return Integrals(value, stat, syst, np.hypot(stat, syst), lower, upper, budget)


def pointwise_budget(estimate: Estimate) -> Array:
    """(source, x): the parts of the error of f, whose squares add up to stat^2 + syst^2."""
    assert estimate.stat is not None
    noise, artefacts = _split_stat(estimate, estimate.stat, lambda curves: curves)
    return np.array([noise, _own_syst(estimate), artefacts, largest_shift(_scale_shifts(estimate))])


def _scale_shifts(estimate: Estimate) -> Array:
    if estimate.scale_variants is None:
        return np.empty((0, estimate.value.size))
    return estimate.scale_variants - estimate.value


def _own_syst(estimate: Estimate) -> Array:
    """`syst` as the method gave it, without the scale."""
    assert estimate.syst is not None
    if estimate.scale_variants is None:
        return estimate.syst
    scale = largest_shift(_scale_shifts(estimate))
    return np.sqrt(np.maximum(estimate.syst**2 - scale**2, 0.0))


def _split_stat(
    estimate: Estimate, stat: Array, measure: Callable[[Array], Array]
) -> tuple[Array, Array]:
    """The parts of the noise and of the unknowns in `stat`, the error of a linear `measure`."""
    draws = estimate.draws if estimate.noise_draws is None else estimate.noise_draws
    if estimate.artefact_shifts is None:
        return stat, 0 * stat
    # A share of the draws' variance has less sampling error than the variance itself.
    whole = stat**2 if draws is None else measure(draws).var(axis=0)
    part = (measure(estimate.artefact_shifts) ** 2).sum(axis=0)
    share = np.minimum(part / np.where(whole > 0, whole, 1.0), 1.0)
    return stat * np.sqrt(1 - np.nan_to_num(share)), stat * np.sqrt(share)


def spread_of_variants(shifts: Array, variants_are: object) -> Array:
    """The systematic error of (variant, quantity) shifts, by the rule of the result's own band."""
    if variants_are == "ensemble":
        return np.sqrt(np.mean(shifts**2, axis=0))
    return np.abs(shifts).max(axis=0, initial=0.0)
