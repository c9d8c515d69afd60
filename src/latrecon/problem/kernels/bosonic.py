"""x cosh(x (t - extent/2)) / sinh(x extent/2), so that f is rho(x)/x."""

import numpy as np

from latrecon.base.arrays import Array
from latrecon.problem.kernels._base import Cosh, Symbols


class Bosonic(Cosh):
    even = True

    @property
    def symbols(self) -> Symbols:
        plain = super().symbols
        return plain._replace(f=f"{plain.f}/{plain.x}")

    def formula(self, t: Array, x: Array) -> Array:
        size = np.abs(x)
        thermal = np.divide(
            size,
            -np.expm1(-self.extent * size),
            out=np.full(size.shape, 1 / self.extent),
            where=size > 0,
        )
        return thermal * (np.exp(-t * size) + np.exp((t - self.extent) * size))
