"""exp(-t x) + exp(-(extent - t) x)."""

import numpy as np

from latrecon.base.arrays import Array
from latrecon.problem.kernels._base import Cosh, capped_exp


class Periodic(Cosh):
    def formula(self, t: Array, x: Array) -> Array:
        return capped_exp(np.logaddexp(-t * x, (t - self.extent) * x))
