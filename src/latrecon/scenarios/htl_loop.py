"""The Wilson loop: the same peak as the lines', with 0.1% of the weight, below a broad hump."""

import numpy as np

from latrecon.scenarios.base import Truth
from latrecon.scenarios.htl.correlators import LoopOptions, wilson_truth

FAMILY = "spectrum"
Options = LoopOptions


def truth(options: LoopOptions) -> Truth:
    return wilson_truth(options, loop=True, grid=np.linspace(-126.0, 189.0, 1000))
