"""The prior over sums of components. Its numbers were chosen on the population's design part."""

from typing import NamedTuple

import numpy as np

from latrecon.base.arrays import Array
from latrecon.problem.kernels import Kernel

# P(K components) is K exp(-K / this), which is broad: the data decide between few and many.
COUNT_SCALE = 6.0
# The odds of poles, narrow peaks, broad peaks and thresholds are unknown, with a Dirichlet prior
# of these parameters. Being small, they let a spectrum be all poles, or all smooth.
GROUP_ODDS = (0.7, 0.25, 0.6, 0.5)
# A spectrum on both sides of zero belongs to a hot many-body system, and is more often smooth.
TWO_SIDED_ODDS = (0.25, 0.1, 0.6, 0.2)
# rho/omega may peak at zero more narrowly than any data resolve, and f(0) must allow for that.
EVEN_ODDS = (0.5, 0.7, 0.6, 0.5)
# Widths are log-uniform between these multiples of the data's resolution. The middle one parts
# narrow peaks from broad ones.
PEAK_WIDTHS, THRESHOLD_WIDTHS = (0.004, 0.12, 3.0), (0.1, 10.0)
# An amplitude's scale has a gamma distribution, as a share of a datum. A shape below 1
# leaves room for components that are many decades weaker than the data.
USUAL_SCALE, SCALE_SHAPE = 1.0, 0.5


class Prior(NamedTuple):
    # For each number of other components, the odds that a slot is filled.
    birth_odds: Array
    group_odds: Array
    # For each kind of shape, the ends of ln(width / resolution).
    log_widths: Array
    # The quantile of a peak's width below which it is narrow.
    narrow: float
    usual_scale: float
    scale_shape: float
    # The norm of the whitened data, which sets the finest steps.
    signal: float


def prior_for(slots: int, signal: float, kernel: Kernel) -> Prior:
    others = np.arange(slots)
    gain = (others + 1) / np.maximum(others, 1e-3) * np.exp(-1 / COUNT_SCALE)
    least, middle, most = np.log(PEAK_WIDTHS)
    return Prior(
        gain * (others + 1) / (slots - others),
        np.array(TWO_SIDED_ODDS if kernel.two_sided else EVEN_ODDS if kernel.even else GROUP_ODDS),
        np.array([(0.0, 0.0), (least, most), np.log(THRESHOLD_WIDTHS)]),
        (middle - least) / (most - least),
        USUAL_SCALE,
        SCALE_SHAPE,
        signal,
    )
