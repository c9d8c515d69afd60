"""A peak below a continuum, as temperature changes them. The defaults are the cold spectrum."""

from typing import Literal, Self

import numpy as np
from pydantic import NonNegativeFloat, PositiveFloat, model_validator

from latrecon.base.arrays import Array
from latrecon.scenarios import peaks
from latrecon.scenarios.any_kernel import KernelOptions, family_of, kernel_truth
from latrecon.scenarios.base import Truth
from latrecon.scenarios.distribution import Distribution

FAMILY = family_of

# The spectrum ends here, about where a lattice's does in lattice units.
CUTOFF = 4.0
# The continuum opens as a root, so its panels crowd towards the threshold.
_PANELS = np.linspace(0.0, 1.0, 41) ** 4


class Options(KernelOptions):
    position: PositiveFloat = 0.5
    """Of the cold peak, whose weight is 1."""
    width: NonNegativeFloat = 0.0
    """The cold peak's half width at half maximum; zero for a pole."""
    shift: float = 0.0
    """What is added to the position."""
    broadening: NonNegativeFloat = 0.0
    """The half width of the shape that the cold peak is convolved with."""
    survival: NonNegativeFloat = 1.0
    """The share of the peak's weight that is left."""
    shape: Literal["gaussian", "lorentzian"] = "gaussian"
    """Gaussian widths add in quadrature, and Lorentzian ones linearly."""
    threshold: PositiveFloat = 1.0
    """Where the continuum opens."""
    continuum: NonNegativeFloat = 3.0
    """The continuum is this times sqrt(x - threshold), up to x = 4."""

    @model_validator(mode="after")
    def _check_places(self) -> Self:
        if not (0 < self.position + self.shift < CUTOFF and self.threshold < CUTOFF):
            raise ValueError(f"position + shift and threshold must lie between 0 and {CUTOFF:g}")
        if not (self.survival or self.continuum):
            raise ValueError("survival and continuum are both zero, which leaves no spectrum")
        return self


def truth(options: Options) -> Truth:
    widths = options.width, options.broadening
    width = float(np.hypot(*widths)) if options.shape == "gaussian" else sum(widths)
    line = peaks.PeakOptions(
        position=options.position + options.shift, width=width, shape=options.shape
    )
    listed = [line.model_copy(update={"weight": options.survival})] if options.survival else []
    peak, found = peaks.distribution_of(listed, (0.0, CUTOFF))

    def function(x: Array) -> Array:
        return peak.function(x) + options.continuum * np.sqrt(np.maximum(x - options.threshold, 0))

    panels = np.union1d(peak.panels, options.threshold + (CUTOFF - options.threshold) * _PANELS)
    distribution = Distribution(function, panels, peak.poles)
    return kernel_truth(options, distribution, options.x_range or (0.0, CUTOFF), peaks=found)
