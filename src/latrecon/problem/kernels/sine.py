"""sin(nu x): the imaginary part of an Ioffe-time distribution."""

from collections.abc import Callable

import numpy as np

from latrecon.base.arrays import Array
from latrecon.problem.kernels._base import IoffeTime


class Sine(IoffeTime):
    parity = -1.0

    def formula(self, t: Array, x: Array) -> Array:
        return np.sin(t * x)

    @property
    def slope(self) -> Callable[[Array, Array], Array]:
        return lambda points, x: x * np.cos(np.outer(points, x))
