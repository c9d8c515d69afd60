"""Measured numbers with their covariance."""

from functools import cached_property
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from latrecon.arrays import Array, finite_array
from latrecon.errors import LatreconError, unknown_name

SampleKind = Literal["raw", "jackknife", "bootstrap"]

MAX_POINTS = 20_000


class Data:
    """Means at `points` (times or Ioffe times), with `error` or `cov`, both of the mean.

    A point with zero error is an exact constraint. `n_samples` is the number of independent
    measurements behind an estimated covariance. `slope` holds dD/dt where that is known
    directly. `attrs` is provenance, which results inherit.
    """

    def __init__(
        self,
        points: ArrayLike,
        mean: ArrayLike,
        error: ArrayLike | None = None,
        cov: ArrayLike | None = None,
        *,
        n_samples: int | None = None,
        slope: "Data | None" = None,
        attrs: dict[str, str | float] | None = None,
    ) -> None:
        self.points = finite_array(points, "points", 1)
        self.mean = finite_array(mean, "mean", 1)
        self.n_samples = n_samples
        self.slope = slope
        self.attrs = dict(attrs or {})
        size = self.points.size
        if size > MAX_POINTS:
            raise LatreconError(f"{size} points exceed the limit of {MAX_POINTS}; bin or thin them")
        if self.mean.size != size:
            raise LatreconError(f"there are {size} points but {self.mean.size} means")
        # None for independent points, so that long data never need a square matrix.
        self.correlation: Array | None = None
        if error is not None and cov is None:
            self.error = _checked_error(error, size)
        elif cov is not None and error is None:
            self.error, self.correlation = _split_covariance(cov, size)
        else:
            raise LatreconError("give exactly one of error= and cov=")

    @classmethod
    def from_samples(
        cls, points: ArrayLike, samples: ArrayLike, kind: SampleKind = "raw"
    ) -> "Data":
        """Data from an array of (sample, point)."""
        values = finite_array(samples, "samples", 2)
        count, size = values.shape
        if size != np.size(points):
            raise LatreconError(
                f"samples has shape {values.shape}, but must be (sample, point) with "
                f"{np.size(points)} points"
            )
        if count < 2:
            raise LatreconError("one sample gives no error; pass at least two")
        factors = {
            "raw": 1 / (count * (count - 1)),
            "jackknife": (count - 1) / count,
            "bootstrap": 1 / (count - 1),
        }
        if kind not in factors:
            raise LatreconError(unknown_name("kind of samples", kind, factors))
        # Measured from the first sample, a constant column has exactly zero variance.
        shifted = values - values[0]
        offset = shifted.mean(axis=0)
        spread = shifted - offset
        cov = factors[kind] * (spread.T @ spread)
        return cls(points, values[0] + offset, cov=cov, n_samples=count)

    @cached_property
    def cov(self) -> Array:
        if self.correlation is None:
            return np.diag(self.error**2)
        return self.correlation * np.outer(self.error, self.error)

    def __len__(self) -> int:
        return self.points.size

    def __repr__(self) -> str:
        kind = "independent" if self.correlation is None else "correlated"
        return f"Data({len(self)} {kind} points on [{self.points.min():g}, {self.points.max():g}])"


def _checked_error(error: ArrayLike, size: int) -> Array:
    values = finite_array([error] * size if np.isscalar(error) else error, "error", 1)
    if values.size != size:
        raise LatreconError(f"there are {size} points but {values.size} errors")
    if (values < 0).any():
        place = int(np.argmax(values < 0))
        raise LatreconError(f"error[{place}] is {values[place]:g}; errors cannot be negative")
    return values


def _split_covariance(cov: ArrayLike, size: int) -> tuple[Array, Array | None]:
    matrix = finite_array(cov, "cov", 2)
    if matrix.shape != (size, size):
        raise LatreconError(f"cov has shape {matrix.shape}, but there are {size} points")
    variance = np.diag(matrix)
    if (variance < 0).any():
        place = int(np.argmax(variance < 0))
        raise LatreconError(f"cov[{place}, {place}] is {variance[place]:g}, a negative variance")
    error = np.sqrt(variance)
    if np.count_nonzero(matrix) == np.count_nonzero(variance):
        return error, None
    scale = np.where(error > 0, error, error.max() or 1.0)
    correlation = matrix / scale / scale[:, None]
    # The tolerances leave room for a matrix that was printed with five digits.
    for fault, cause in (
        (np.abs(correlation - correlation.T) > 1e-4, "differs from its mirror entry, but a "
         "covariance must be symmetric"),
        (np.abs(correlation) > 1 + 1e-4, "implies a correlation above 1"),
    ):  # fmt: skip
        if fault.any():
            row, column = np.argwhere(fault)[0]
            raise LatreconError(f"cov[{row}, {column}] = {matrix[row, column]:g} {cause}")
    correlation = (correlation + correlation.T) / 2
    np.fill_diagonal(correlation, 1.0)
    return error, correlation
