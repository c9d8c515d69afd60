"""The shift, broadening and survival, with errors, from the fits of a pair."""

from typing import NamedTuple

import numpy as np

from latrecon.api.comparison.peak_change import SQUARED_BROADENING, Fit, PeakChange
from latrecon.base.arrays import Array

NAMES = ("shift", "broadening", "survival")


class Change(NamedTuple):
    """Each array is in the order of NAMES."""

    value: Array
    error: Array
    # (end, quantity): the range of two standard deviations.
    ends: Array
    fit: Fit


def measured_change(fits: PeakChange) -> Change:
    """Twice an error reaches the farther end of the range that the data allow."""
    best, ends = fits.measured()
    rows = np.vstack([best.change, ends])
    rows[:, SQUARED_BROADENING] **= 0.5
    value, ends = rows[0], rows[1:]
    error = np.abs(ends - value).max(axis=0) / 2
    if ends[0, SQUARED_BROADENING] == 0:
        # The root makes a little noise look like a broadening of two errors.
        error[SQUARED_BROADENING] = max(error[SQUARED_BROADENING], value[SQUARED_BROADENING])
    return Change(value, error, ends, best)
