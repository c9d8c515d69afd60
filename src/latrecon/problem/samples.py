"""Means and errors from raw, jackknife or bootstrap samples."""

from typing import Literal, NamedTuple

import numpy as np

from latrecon.base.arrays import Array
from latrecon.base.errors import LatreconError, unknown_name
from latrecon.problem import autocorrelation
from latrecon.problem.sample_covariance import samples_behind

SampleKind = Literal["raw", "jackknife", "bootstrap"]

# The correlation matrix of this many points takes 0.5 GB, and its eigenvectors several times that.
MAX_SAMPLED_POINTS = 8_000


class Averaged(NamedTuple):
    mean: Array
    error: Array
    # (sample, point) deviations, which give the correlation.
    spread: Array
    n_samples: int
    attrs: dict[str, str | float]


def averaged(values: Array, kind: SampleKind, bin_size: int | None) -> Averaged:
    """The statistics of an array of (sample, point); see `Data.from_samples`."""
    count, size = values.shape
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
    if kind == "bootstrap":
        # Resamples may be many more than the measurements that they were drawn from.
        independent = samples_behind(spread, mean) or bins
    return Averaged(mean, error, spread, independent, attrs)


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
