"""exp(i nu x), with nu = z P_z: the matrix elements of a quasi-distribution. It is not matched."""

from typing import TYPE_CHECKING, Self

import numpy as np
from pydantic import FiniteFloat, model_validator

from latrecon.base.arrays import Array
from latrecon.problem.grids import midpoints
from latrecon.problem.kernels._base import PDF_BINS, Hermitian, IoffeTime, Symbols

if TYPE_CHECKING:
    from latrecon.problem.data import Data

# The default grid has this many bins to a unit of x, or four to a unit of nu if that is more.
BINS = 100
# Quasi-distributions fall as 1/x^2 or faster, so a support beyond this is a slip of units.
FURTHEST = 20.0


class Fourier(Hermitian, IoffeTime):
    support: tuple[FiniteFloat, FiniteFloat] = (-3.0, 3.0)
    """The range of x outside which the quasi-distribution counts as zero."""

    @model_validator(mode="after")
    def _check_support(self) -> Self:
        low, high = self.support
        if not (-FURTHEST <= low < 0 and 1 <= high <= FURTHEST):
            raise ValueError(
                f"support must start below 0, reach 1 and lie within ±{FURTHEST:g}; try [-3, 3]"
            )
        return self

    @property
    def x_range(self) -> tuple[float, float]:
        return self.support

    @property
    def symbols(self) -> Symbols:
        return super().symbols._replace(f="unmatched quasi-distribution")

    def formula(self, t: Array, x: Array) -> np.ndarray:
        return np.exp(1j * t * x)

    def default_grid(self, points: Array) -> Array:
        bins = np.ptp(self.support) * max(BINS, 4 * np.abs(points).max())
        return midpoints(*self.support, int(np.clip(bins, *PDF_BINS)))

    def check_conventions(self, data: "Data") -> None:
        super().check_conventions(data)
        # This refuses data that do not say which part they are.
        self.for_labels(data.labels)(data.points, np.ones(1))
