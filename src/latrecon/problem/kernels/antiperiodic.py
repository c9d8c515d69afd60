"""exp(-t x) - exp(-(extent - t) x), for a correlator that is odd about extent/2."""

import numpy as np

from latrecon.base.arrays import Array
from latrecon.problem.kernels._base import Symmetric, capped_exp


class Antiperiodic(Symmetric):
    parity = -1.0

    def formula(self, t: Array, x: Array) -> Array:
        # The larger term is taken out, so that the two do not cancel near x = 0 or the middle.
        gap = (self.extent - 2 * t) * x
        larger = capped_exp(np.maximum(-t * x, (t - self.extent) * x))
        return -np.sign(gap) * larger * np.expm1(-np.abs(gap))
