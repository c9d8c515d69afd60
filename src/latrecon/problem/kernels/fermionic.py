"""exp(-t x) / (1 + exp(-extent x))."""

from typing import TYPE_CHECKING

import numpy as np

from latrecon.base.arrays import Array
from latrecon.base.errors import LatreconError
from latrecon.problem.kernels._base import SIGNIFICANT, FiniteExtent

if TYPE_CHECKING:
    from latrecon.problem.data import Data


class Fermionic(FiniteExtent):
    bounded_below = True

    @property
    def x_range(self) -> tuple[float, float]:
        return -np.inf, np.inf

    def formula(self, t: Array, x: Array) -> Array:
        return np.exp(-t * x - np.logaddexp(0.0, -self.extent * x))

    def check_conventions(self, data: "Data") -> None:
        super().check_conventions(data)
        clear = data.mean[np.abs(data.mean) > SIGNIFICANT * data.error]
        if clear.size and (clear < 0).all():
            raise LatreconError(
                "the data are negative, as in the convention G = -int K f, but the fermionic "
                "kernel is positive; flip their sign with scale=-1 (--scale -1)"
            )
