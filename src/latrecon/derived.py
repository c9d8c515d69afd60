"""Quantities derived from a result, with errors that respect its correlations.

Each quantity is recomputed on the result's `draws` (statistical error) and `variants`
(systematic error). Posterior draws hold both, and `noise_draws` tells them apart. Integrals
run over the result's grid.
"""

import itertools
from collections.abc import Callable, Sequence

import numpy as np
import xarray as xr
from numpy.typing import ArrayLike

from latrecon.arrays import Array, finite_array
from latrecon.errors import LatreconError
from latrecon.estimate import LEVELS, SIGMAS
from latrecon.kernels import stored_kernel
from latrecon.peaks import FoundPeak, find_peaks
from latrecon.potential import fit_potential
from latrecon.smearing import gaussian

# Quantities that need a fit for each curve use no more draws than this.
_MAX_FITS = 64


def moments(result: xr.Dataset, orders: Sequence[float] = (0, 1, 2)) -> xr.Dataset:
    """int x^n f dx for each order n."""
    powers = finite_array(orders, "orders", 1)
    return _linear(result, result["x"].values ** powers[:, None], "order", powers)


def smear(result: xr.Dataset, width: float, centres: ArrayLike | None = None) -> xr.Dataset:
    """f smeared with a unit-area Gaussian of standard deviation `width`, at `centres`.

    Where the kernel says that f is even, its mirror image at x < 0 counts too.
    """
    if not 0 < width < np.inf:
        raise LatreconError(f"the smearing width must be positive, not {width}")
    x = result["x"].values
    at = x[:: 1 + x.size // 2000] if centres is None else finite_array(centres, "centres", 1)
    even = "kernel" in result.attrs and stored_kernel(result.attrs).even
    return _linear(result, gaussian(width, even)(at[:, None], x), "x", at)


def _linear(result: xr.Dataset, functions: Array, dim: str, labels: Array) -> xr.Dataset:
    rows = functions * result["weight"].values
    value = rows @ result["value"].values
    # Without curves to show the correlations, only the worst case is safe.
    stat, syst = (np.abs(rows) @ result[part].values for part in ("stat", "syst"))
    if "draws" in result:
        drawn = result["draws"].values @ rows.T
        noise = result["noise_draws"].values @ rows.T if "noise_draws" in result else drawn
        stat, syst = noise.std(axis=0), (drawn - noise).std(axis=0)
    if "variants" in result:
        syst = _among_variants(result, result["variants"].values @ rows.T - value)
    error = np.hypot(stat, syst)
    half = np.outer(SIGMAS, error)
    parts = {"value": value, "stat": stat, "syst": syst, "error": error}
    bands = {"lower": value - half, "upper": value + half}
    return xr.Dataset(
        {name: (dim, part) for name, part in parts.items()}
        | {name: (("level", dim), band) for name, band in bands.items()},
        {dim: labels, "level": list(LEVELS)},
    )


def _among_variants(result: xr.Dataset, shifts: Array) -> Array:
    """The systematic error of (variant, quantity) shifts, by the rule of the result's own band."""
    if result.attrs.get("variants_are") == "ensemble":
        return np.sqrt(np.mean(shifts**2, axis=0))
    return np.abs(shifts).max(axis=0, initial=0.0)


def peaks(result: xr.Dataset) -> xr.Dataset:
    """Position, half width and weight of each peak that the data can see, with their errors."""
    x, weight, value = (result[name].values for name in ("x", "weight", "value"))
    found = find_peaks(x, weight, value, result["sensitivity"].values[None, :])
    tops = np.searchsorted(x, [peak.position for peak in found]).clip(max=x.size - 1)
    valleys = [a + int(np.argmin(value[a : b + 1])) for a, b in itertools.pairwise(tops)]
    cuts = [0, *valleys, x.size - 1]

    def measure(curve: Array) -> Array:
        spans = (slice(a, b + 1) for a, b in itertools.pairwise(cuts))
        rows = [
            _counterpart(peak, find_peaks(x[span], weight[span], curve[span]))
            for peak, span in zip(found, spans, strict=False)
        ]
        return np.reshape(rows, (-1, 3))

    values = np.reshape([peak[:3] for peak in found], (-1, 3))
    errors = _error(result, measure, values)
    unresolved = np.array([_unresolved(x, weight, value, *peak[:2]) for peak in found], bool)
    errors[:, 1] = np.maximum(errors[:, 1], unresolved * values[:, 1])
    names = ("position", "width", "weight")
    return xr.Dataset(
        {name: ("peak", values[:, i]) for i, name in enumerate(names)}
        | {f"{name}_error": ("peak", errors[:, i]) for i, name in enumerate(names)},
        {"peak": np.arange(len(found))},
    )


def _unresolved(x: Array, weight: Array, value: Array, position: float, width: float) -> bool:
    """Whether the width is only an upper limit, set by the grid or by what surrounds the peak.

    A Lorentzian has three times more weight within two half widths than in the next eight.
    """
    distance, mass = np.abs(x - position) / width, weight * value
    crowded = mass[(distance > 2) & (distance < 10)].sum() > mass[distance <= 2].sum()
    return bool(crowded or width < 2 * np.interp(position, x, weight))


def _counterpart(peak: FoundPeak, candidates: list[FoundPeak]) -> tuple[float, ...]:
    """The nearest candidate of comparable weight. A peak that has gone is uncertain by its size."""
    heavy = [other for other in candidates if other.weight > 0.1 * peak.weight]
    if not heavy:
        return peak.position + peak.width, 0.0, 0.0
    return min(heavy, key=lambda other: abs(other.position - peak.position))[:3]


def potential(result: xr.Dataset) -> xr.Dataset:
    """Re V and Im V from the lowest peak of a Wilson correlator's spectrum, with their errors."""
    x, weight, value = (result[name].values for name in ("x", "weight", "value"))
    middle = float(np.median(result["point"].values))

    def measure(curve: Array) -> Array:
        fitted = fit_potential(x, weight, curve, middle)
        return np.array([fitted.real, fitted.imag])

    real, imaginary = values = measure(value)
    if np.isnan(real):
        raise LatreconError("the spectrum has no peak inside its grid to take a potential from")
    errors = _error(result, measure, values)
    if _unresolved(x, weight, value, real, -imaginary):
        errors[1] = np.maximum(errors[1], -imaginary)
    return xr.Dataset(
        {"re_v": real, "re_v_error": errors[0], "im_v": imaginary, "im_v_error": errors[1]}
    )


def _error(result: xr.Dataset, measure: Callable[[Array], Array], central: Array) -> Array:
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
        variance += _among_variants(result, shifts(curves)) ** 2
    return np.sqrt(variance)
