"""Smearing functions: value(centre) = int smearing(centre, x) f(x) dx."""

from collections.abc import Callable

import numpy as np

from latrecon.base.arrays import Array

Smearing = Callable[[Array, Array], Array]


def gaussian(width: float, even: bool = False) -> Smearing:
    """Unit area, and standard deviation `width`. With `even`, it is `mirrored`."""

    def smearing(centre: Array, x: Array) -> Array:
        # The floor keeps exp clear of subnormal numbers, which are slow.
        exponent = np.maximum(-0.5 * ((x - centre) / width) ** 2, -700.0)
        return np.exp(exponent) / (width * np.sqrt(2 * np.pi))

    return mirrored(smearing) if even else smearing


def mirrored(smearing: Smearing) -> Smearing:
    """For an even f that is given at x >= 0: the part that falls on x < 0 is reflected."""
    return lambda centre, x: smearing(centre, x) + smearing(centre, -x)
