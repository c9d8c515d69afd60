"""exp(-t x)."""

from latrecon.base.arrays import Array
from latrecon.problem.kernels._base import Kernel, capped_exp


class Laplace(Kernel):
    # A static energy, say, holds an arbitrary constant.
    shiftable = True

    def formula(self, t: Array, x: Array) -> Array:
        return capped_exp(-t * x)
