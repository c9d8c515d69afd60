"""Errors from the shifts of a quantity over a result's draws and variants."""

from collections.abc import Callable

import numpy as np
import xarray as xr

from latrecon.base.arrays import Array
from latrecon.derived.linear import spread_of_variants

# Quantities that need a fit for each curve use no more draws than this.
_MAX_FITS = 64


def among_variants(result: xr.Dataset, shifts: Array) -> Array:
    """The systematic error of (variant, quantity) shifts, by the rule of the result's own band."""
    return spread_of_variants(shifts, result.attrs.get("variants_are"))


def error_of(result: xr.Dataset, measure: Callable[[Array], Array], central: Array) -> Array:
    """The error of a peak's parameters: the shifts over the draws and the variants, combined."""
    if "draws" not in result and "variants" not in result:
        return np.full(central.shape, np.nan)

    def shifts(curves: Array) -> Array:
        found = np.array([measure(curve) for curve in curves[:_MAX_FITS]]) - central
        return np.where(np.isnan(found), central, found)

    variance = np.zeros(central.shape)
    if "draws" in result:
        variance += np.mean(shifts(result["draws"].values) ** 2, axis=0)
    if "variants" in result and result["variants"].size:
        # A variant that broadens every peak by its nature says nothing of any one of them.
        curves = np.delete(result["variants"].values, result.attrs.get("broadened_variant", []), 0)
        variance += among_variants(result, shifts(curves)) ** 2
    return np.sqrt(variance)
