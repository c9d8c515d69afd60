"""Two Wilson lines in Coulomb gauge: one skewed peak with a shoulder."""

import numpy as np

from latrecon.scenarios.base import Truth
from latrecon.scenarios.htl.correlators import HtlOptions, wilson_truth

FAMILY = "spectrum"
Options = HtlOptions


def truth(options: HtlOptions) -> Truth:
    return wilson_truth(options, loop=False, grid=np.linspace(-15.7, 15.7, 1200))
