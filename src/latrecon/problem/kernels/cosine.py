"""cos(nu x): the real part of an Ioffe-time distribution."""

from collections.abc import Callable

import numpy as np

from latrecon.base.arrays import Array
from latrecon.problem.kernels._base import IoffeTime


class Cosine(IoffeTime):
    parity = 1.0

    def formula(self, t: Array, x: Array) -> Array:
        return np.cos(t * x)

    @property
    def slope(self) -> Callable[[Array, Array], Array]:
        return lambda points, x: -x * np.sin(np.outer(points, x))
