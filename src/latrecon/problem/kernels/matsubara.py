"""1/(i t - x), where t is a Matsubara frequency."""

from typing import TYPE_CHECKING

import numpy as np

from latrecon.base.arrays import Array
from latrecon.base.errors import LatreconError
from latrecon.problem.kernels._base import SIGNIFICANT, Hermitian, Symbols
from latrecon.problem.labels import PART

if TYPE_CHECKING:
    from latrecon.problem.data import Data

# This many times beyond the last frequency, a state adds a constant to the real part, within 3%.
FURTHEST = 6.0


class Matsubara(Hermitian):
    bounded_below = True

    @property
    def x_range(self) -> tuple[float, float]:
        return -np.inf, np.inf

    @property
    def symbols(self) -> Symbols:
        return super().symbols._replace(point="ωₙ")

    def formula(self, t: Array, x: Array) -> np.ndarray:
        if not t.all():
            raise LatreconError(
                "the matsubara kernel is singular at the frequency 0. The points must be the "
                "frequencies (2 n + 1) pi/beta, not their numbers n; if they are bosonic, drop 0"
            )
        return 1 / (1j * t - x)

    def distance(self, points: Array) -> Array:
        """The time that a frequency probes, which for the lowest one is beta/2."""
        return np.pi / (2 * np.abs(points))

    def resolution(self, points: Array) -> float:
        return float(np.abs(points).min() / np.pi)

    def visible_range(self, points: Array) -> tuple[float, float]:
        reach = FURTHEST * float(np.abs(points).max())
        return -reach, reach

    def check_conventions(self, data: "Data") -> None:
        # This refuses real data, and the frequency 0.
        self.for_labels(data.labels)(data.points, np.ones(1))
        clear = (data.labels[PART] == "im") & (np.abs(data.mean) > SIGNIFICANT * data.error)
        if clear.any() and (data.mean * data.points > 0)[clear].all():
            raise LatreconError(
                "the imaginary part is positive, as in the convention G = int f/(x - i t), but "
                "that of the matsubara kernel is negative; flip the sign with scale=-1 (--scale -1)"
            )
