"""A peak in each draw of a posterior. Single draws are spiky, and may split it or lack it."""

import numpy as np

from latrecon.base.arrays import Array
from latrecon.derived.peak_finding import find_peaks
from latrecon.derived.spectrum import Spectrum

# A peak in a draw may stand for the one sought if it has this share of the heaviest's weight.
_HEAVY = 0.1
# Two errors reach the farther of these quantiles. The tails beyond are long and one-sided.
_QUANTILES = (0.05, 0.95)


def posterior_ends(drawn: Array) -> Array:
    """(2, quantity): the range of (draw, quantity) values that two errors must span."""
    return np.quantile(drawn, _QUANTILES, axis=0)


def peaks_of_draws(spectrum: Spectrum, draws: Array) -> list[Array]:
    """For each draw, (peak, 3): the position, width and weight of its peaks. A pole has width 0."""
    x, weight = spectrum.x, spectrum.weight
    tables = [np.reshape(find_peaks(x, weight, draw), (-1, 4))[:, :3] for draw in draws]
    for table in tables:
        # A pole that two bins share is found with a half width of up to one bin.
        table[table[:, 1] <= 1.05 * np.interp(table[:, 0], x, weight), 1] = 0.0
    return tables


def drawn_peak(tables: list[Array], low: float, high: float, near: float | None) -> Array:
    """(draw, 3): a heavy peak in [low, high], for those draws that have one.

    Of several, it is the nearest to `near`. By default it is the lowest, as a ground state is.
    """
    found = []
    for table in tables:
        inside = table[(table[:, 0] >= low) & (table[:, 0] <= high)]
        if inside.size:
            heavy = inside[inside[:, 2] >= _HEAVY * inside[:, 2].max()]
            found.append(heavy[np.abs(heavy[:, 0] - (low if near is None else near)).argmin()])
    return np.reshape(found, (-1, 3))
