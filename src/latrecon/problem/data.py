"""Measured numbers with their covariance."""

from collections.abc import Callable
from functools import cached_property
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from latrecon.base.arrays import Array, finite_array
from latrecon.base.errors import LatreconError, unknown_name
from latrecon.problem import autocorrelation
from latrecon.problem.sample_covariance import samples_behind

SampleKind = Literal["raw", "jackknife", "bootstrap"]

MAX_POINTS = 20_000
# The correlation matrix of this many points takes 0.5 GB, and its eigenvectors several times that.
MAX_SAMPLED_POINTS = 8_000
# Marks data whose source gave no points, so that they were numbered from 0.
INDICES: dict[str, str | float] = {"points_are": "indices"}


class Data:
    """Means at `points` (times or Ioffe times), with `error` or `cov`, both of the mean.

    A point with zero error is an exact constraint. `n_samples` is the number of independent
    measurements behind an estimated covariance. `slope` holds dD/dt where that is known
    directly. `attrs` is provenance, which results inherit.

    `mean` may be an array of gvars, a pyerrors Corr or list of Obs, or an xarray Dataset with
    `mean` and `error` or `cov`. These bring their errors, and may be passed alone: the points are
    then the Dataset's coordinate, or 0, 1, 2, ...
    """

    def __init__(
        self,
        points: Any,
        mean: Any = None,
        error: ArrayLike | None = None,
        cov: ArrayLike | None = None,
        *,
        n_samples: int | None = None,
        slope: "Data | None" = None,
        attrs: dict[str, str | float] | None = None,
    ) -> None:
        self.attrs = dict(attrs or {})
        if error is None and cov is None and (found := _unpack(points if mean is None else mean)):
            size = len(found.mean if found.present is None else found.present)
            if mean is None:
                points = np.arange(size) if found.points is None else found.points
                self.attrs |= INDICES if found.points is None else {}
            if found.present is not None and np.shape(points) == (size,):
                points = np.asarray(points)[found.present]
            mean, error, cov = found.mean, found.error, found.cov
            n_samples = n_samples or found.n_samples
            self.attrs |= found.attrs or {}
        if mean is None:
            raise LatreconError("give the points and their means, as Data(points, mean, error=...)")
        if n_samples is not None and n_samples < 2:
            raise LatreconError(f"n_samples is {n_samples}, but an error needs at least two")
        self.points = finite_array(points, "points", 1)
        self.mean = finite_array(mean, "mean", 1)
        self.n_samples = n_samples
        self.slope = slope
        size = self.points.size
        _check_size(size)
        if self.mean.size != size:
            raise LatreconError(f"there are {size} points but {self.mean.size} means")
        # (point, sample) deviations, of which the correlation is formed once it is asked for.
        self._spread: Array | None = None
        if error is not None and cov is None:
            self.error = _checked_error(error, size)
        elif cov is not None and error is None:
            matrix = finite_array(cov, "cov", 2)
            if matrix.shape != (size, size):
                raise LatreconError(f"cov has shape {matrix.shape}, but there are {size} points")
            self.error, self.correlation = split_covariance(matrix)
        else:
            raise LatreconError("give exactly one of error= and cov=")

    @classmethod
    def from_samples(
        cls, points: Any, samples: ArrayLike, kind: SampleKind = "raw", bin_size: int | None = None
    ) -> "Data":
        """Data from an array of (sample, point), or from a DataArray and its dimension's name.

        `kind` is raw, jackknife or bootstrap. By default the autocorrelation of raw and jackknife
        samples is measured and allowed for. With `bin_size`, that many consecutive samples are
        averaged instead, and the bins are taken as independent.
        """
        from latrecon.problem.foreign_data import labelled_samples

        points, samples = labelled_samples(points, samples)
        values = finite_array(samples, "samples", 2)
        count, size = values.shape
        if size != np.size(points):
            raise LatreconError(
                f"samples has shape {values.shape}, but must be (sample, point) with "
                f"{np.size(points)} points"
            )
        _check_size(size)
        if count < 2:
            raise LatreconError("one sample gives no error; pass at least two")
        automatic = bin_size is None
        bin_size = 1 if bin_size is None else bin_size
        if not isinstance(bin_size, int | np.integer) or not 1 <= bin_size <= count // 2:
            raise LatreconError(f"bin_size must be 1 to {count // 2}, to leave at least two bins")
        if kind == "bootstrap" and bin_size > 1:
            raise LatreconError("bootstrap samples cannot be binned; bin before resampling")
        # From the variance among the bins to that of the mean.
        factors = {
            "raw": bin_size / count,
            "jackknife": bin_size / count * (count - 1) ** 2,
            "bootstrap": 1.0,
        }
        if kind not in factors:
            raise LatreconError(unknown_name("kind of samples", kind, factors))
        # Measured from the first sample, a constant column has exactly zero variance.
        shifted = values - values[0]
        bins = count // bin_size
        spread = shifted[: bins * bin_size].reshape(bins, bin_size, size).mean(axis=1)
        spread -= spread.mean(axis=0)
        found = None if kind == "bootstrap" else autocorrelation.measure(spread)
        attrs: dict[str, str | float] = {
            "autocorrelation_treatment": _treatment(kind, None if automatic else bin_size, found)
        }
        independent = bins
        if found:
            attrs |= {"autocorrelation": round(found.neighbours, 2), "tau_int": found.tau_int}
            if automatic:
                spread, independent = found.spread, found.effective_samples
                attrs["effective_samples"] = independent
        error = np.sqrt(factors[kind] / (bins - 1)) * np.linalg.norm(spread, axis=0)
        mean = values[0] + shifted.mean(axis=0)
        data = cls(points, mean, error, n_samples=independent, attrs=attrs)
        data._spread = spread.T
        if kind == "bootstrap":
            # Resamples may be many more than the measurements that they were drawn from.
            data.n_samples = samples_behind(spread, mean) or bins
        return data

    @cached_property
    def correlation(self) -> Array | None:
        """None for independent points, so that long data never need a square matrix."""
        if self._spread is None:
            return None
        if len(self) > MAX_SAMPLED_POINTS:
            raise LatreconError(
                f"the covariance of {len(self):,} sampled points would take "
                f"{8e-9 * len(self) ** 2:.1f} GB, and the limit is {MAX_SAMPLED_POINTS:,} points; "
                "thin or average them, or keep a range with t_min and t_max (--t-min, --t-max)"
            )
        spread, self._spread = self._spread, None
        return split_covariance(spread @ spread.T)[1]

    def take(self, rows: ArrayLike) -> "Data":
        """The points that indices or a mask select, as in data.take(data.points >= 2)."""
        rows = np.arange(len(self))[np.asarray(rows)]
        part = self._with(self.points[rows], self.mean[rows], self.error[rows])
        if self._spread is not None:
            part._spread = self._spread[rows]
        elif self.correlation is not None:
            part.correlation = self.correlation[np.ix_(rows, rows)]
        if self.slope is not None:
            part.slope = self.slope.take(rows) if len(self.slope) == len(self) else None
        return part

    def scaled(self, factor: float, point_factor: float = 1.0) -> "Data":
        """The same data in other units."""
        other = self._with(self.points * point_factor, self.mean * factor, self.error * abs(factor))
        if self._spread is not None:
            other._spread = self._spread
        else:
            other.correlation = self.correlation
        other.slope = self.slope and self.slope.scaled(factor / point_factor, point_factor)
        return other

    def _with(self, points: Array, mean: Array, error: Array) -> "Data":
        return Data(points, mean, error, n_samples=self.n_samples, attrs=self.attrs)

    @cached_property
    def cov(self) -> Array:
        if self.correlation is None:
            return np.diag(self.error**2)
        return self.correlation * np.outer(self.error, self.error)

    def __len__(self) -> int:
        return self.points.size

    def __repr__(self) -> str:
        kind = "independent" if self._spread is None and self.correlation is None else "correlated"
        return f"Data({len(self)} {kind} points on [{self.points.min():g}, {self.points.max():g}])"


def _unpack(thing: Any) -> Any:
    # Imported on use, so that studies of mock data do not depend on it.
    from latrecon.problem.foreign_data import unpack

    return unpack(thing)


def _check_size(size: int) -> None:
    if size > MAX_POINTS:
        raise LatreconError(f"{size} points exceed the limit of {MAX_POINTS}; bin or thin them")


def _checked_error(error: ArrayLike, size: int) -> Array:
    values = finite_array(np.full(size, error) if np.isscalar(error) else error, "error", 1)
    if values.size != size:
        raise LatreconError(f"there are {size} points but {values.size} errors")
    if (values < 0).any():
        place = int(np.argmax(values < 0))
        raise LatreconError(f"error[{place}] is {values[place]:g}; errors cannot be negative")
    return values


def split_covariance(
    matrix: Array, entry: Callable[[int, int], str] = "cov[{}, {}]".format
) -> tuple[Array, Array | None]:
    """The errors and the correlation, if there is any. `entry` names the place of a fault."""
    variance = np.diag(matrix)
    if (variance < 0).any():
        place = int(np.argmax(variance < 0))
        raise LatreconError(f"{entry(place, place)} is {variance[place]:g}, a negative variance")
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
            raise LatreconError(f"{entry(row, column)} = {matrix[row, column]:g} {cause}")
    correlation = (correlation + correlation.T) / 2
    np.fill_diagonal(correlation, 1.0)
    return error, correlation


def _treatment(
    kind: SampleKind, bin_size: int | None, found: autocorrelation.Autocorrelation | None
) -> str:
    """What was done about autocorrelation, in words."""
    if kind == "bootstrap":
        return "not measured, as bootstrap samples do not show it"
    if bin_size is None:
        if found is None:
            return "none detected, so the samples are taken as independent"
        return (
            f"the errors allow for tau_int up to {found.tau_int:.2g} (Gamma method), and the "
            f"{len(found.spread)} samples count as {found.effective_samples} for the covariance"
        )
    asked = f"bins of {bin_size} are taken as independent, as asked"
    if found is None:
        return asked
    return (
        f"{asked}, but have tau_int up to {found.tau_int:.2g}, so the errors are too small; "
        "leave out bin_size (--bin-size) to allow for it"
    )
