"""A semicircle of unit weight: the density of states of the Bethe lattice."""

from typing import Any

import numpy as np
from pydantic import PositiveFloat

from latrecon.base.arrays import Array
from latrecon.scenarios.any_kernel import KernelOptions, family_of, kernel_truth
from latrecon.scenarios.base import Peak, Truth
from latrecon.scenarios.distribution import Distribution

FAMILY = family_of

# From the centre to an edge, in radii. They are graded towards the edge's square root.
_PANELS = np.append(1 - np.geomspace(1.0, 1e-9, 60), 1.0)


class Options(KernelOptions):
    kernel: str | dict[str, Any] = "matsubara"
    """A kernel's name, or a mapping with its options."""
    centre: float = 0.0
    """The middle of the band."""
    radius: PositiveFloat = 1.0
    """Half of the band's width."""


def truth(options: Options) -> Truth:
    centre, radius = options.centre, options.radius

    def function(x: Array) -> Array:
        return 2 / (np.pi * radius) * np.sqrt(np.maximum(1 - ((x - centre) / radius) ** 2, 0.0))

    distribution = Distribution(function, centre + radius * np.union1d(-_PANELS, _PANELS))
    x_range = options.x_range or (centre - 2 * radius, centre + 2 * radius)
    peak = Peak(centre, 1.0, radius * np.sqrt(3) / 2)
    return kernel_truth(options, distribution, x_range, peaks=(peak,))
