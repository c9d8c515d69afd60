"""Smearing functions: value(centre) = int smearing(centre, x) f(x) dx."""

from collections.abc import Callable

import numpy as np

from latrecon.arrays import Array

Smearing = Callable[[Array, Array], Array]


def gaussian(width: float) -> Smearing:
    """Unit area, and standard deviation `width`."""

    def smearing(centre: Array, x: Array) -> Array:
        # The floor keeps exp clear of subnormal numbers, which are slow.
        exponent = np.maximum(-0.5 * ((x - centre) / width) ** 2, -700.0)
        return np.exp(exponent) / (width * np.sqrt(2 * np.pi))

    return smearing
