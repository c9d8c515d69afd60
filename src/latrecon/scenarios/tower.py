"""A tower of energy levels, with the oscillating states of staggered quarks if they are wanted."""

from dataclasses import replace

import numpy as np
from pydantic import Field, PositiveFloat

from latrecon.base.arrays import Array
from latrecon.base.errors import LatreconError
from latrecon.scenarios.any_kernel import KernelOptions, family_of, kernel_truth
from latrecon.scenarios.base import Peak, Truth
from latrecon.scenarios.distribution import Distribution

FAMILY = family_of


class Options(KernelOptions):
    levels: tuple[tuple[float, PositiveFloat], ...] = Field(
        ((0.4, 0.5), (0.9, 0.7), (1.5, 1.0)), min_length=1, max_length=200
    )
    """Pairs of energy and weight."""
    oscillating: tuple[tuple[float, float], ...] = Field((), max_length=200)
    """Pairs of energy and weight, of either sign, for states with the factor (-1)^t. They are no
    part of the spectrum that is scored."""


def truth(options: Options) -> Truth:
    poles = tuple(sorted(Peak(*level) for level in options.levels))
    low, high = min(0.0, 2 * poles[0].position), max(0.0, 2 * poles[-1].position) or 1.0
    plain = kernel_truth(options, Distribution(poles=poles), options.x_range or (low, high))
    alternating = Distribution(poles=tuple(Peak(*level) for level in options.oscillating))

    def points(n_points: int, nu_max: float | None) -> Array:
        """Those of a lattice, from t = 1, unless a range or the kernel's extent sets them."""
        if options.t_range or np.isfinite(plain.kernel.t_range[1]):
            return plain.points(n_points, nu_max)
        return np.arange(1.0, n_points + 1)

    def exact(times: Array) -> Array:
        if not np.allclose(times, np.round(times)):
            raise LatreconError(
                "oscillating states need whole times; choose t_range and the number of points so "
                "that the step is 1"
            )
        signs = 1 - 2 * (np.round(times) % 2)
        return plain.exact(times) + signs * alternating.transform(plain.kernel, times)

    return replace(plain, points=points, exact=exact if options.oscillating else plain.exact)
