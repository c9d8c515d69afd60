"""The potential of a spectrum, with its errors."""

from typing import NamedTuple

import numpy as np

from latrecon.base.arrays import Array
from latrecon.derived.peak_shifts import looks_unresolved
from latrecon.derived.peak_table import PeakTable
from latrecon.derived.potential_fit import fit_potential
from latrecon.derived.shifts import error_of


class Potential(NamedTuple):
    re_v: float
    re_v_error: float
    im_v: float
    im_v_error: float


def potential_of(table: PeakTable) -> Potential:
    """NaN where the spectrum has no peak inside its grid."""
    spectrum = table.spectrum
    middle = float(np.median(spectrum.times))

    def measure(curve: Array) -> Array:
        fitted = fit_potential(spectrum.x, spectrum.weight, curve, middle)
        return np.array([fitted.real, fitted.imag])

    real, imaginary = values = measure(spectrum.estimate.value)
    if np.isnan(real):
        return Potential(*[np.nan] * 4)
    errors = error_of(spectrum.estimate, measure, values)
    if looks_unresolved(spectrum, real, -imaginary):
        errors[1] = np.maximum(errors[1], -imaginary)
    return Potential(real, errors[0], imaginary, errors[1])
