"""The table of a spectrum's peaks, and the potential from its lowest one."""

import itertools

import numpy as np
import xarray as xr

from latrecon.base.arrays import Array
from latrecon.base.errors import LatreconError
from latrecon.derived.peak_finding import FoundPeak, find_peaks
from latrecon.derived.potential_fit import fit_potential
from latrecon.derived.shifts import error_of


def peaks(result: xr.Dataset) -> xr.Dataset:
    """Position, half width and weight of each peak that the data can see, with their errors.

    Args:
        result: What `latrecon.reconstruct` returns for a spectrum.
    """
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
    errors = error_of(result, measure, values)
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
    """Re V and Im V from the lowest peak of a Wilson correlator's spectrum, with their errors.

    Args:
        result: What `latrecon.reconstruct` returns for that correlator.
    """
    x, weight, value = (result[name].values for name in ("x", "weight", "value"))
    middle = float(np.median(result["point"].values))

    def measure(curve: Array) -> Array:
        fitted = fit_potential(x, weight, curve, middle)
        return np.array([fitted.real, fitted.imag])

    real, imaginary = values = measure(value)
    if np.isnan(real):
        raise LatreconError("the spectrum has no peak inside its grid to take a potential from")
    errors = error_of(result, measure, values)
    if _unresolved(x, weight, value, real, -imaginary):
        errors[1] = np.maximum(errors[1], -imaginary)
    return xr.Dataset(
        {"re_v": real, "re_v_error": errors[0], "im_v": imaginary, "im_v_error": errors[1]}
    )
