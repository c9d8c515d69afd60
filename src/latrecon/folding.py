"""Bring data into the kernel's conventions: inside its extent, and folded if it is symmetric."""

import numpy as np
from scipy.special import stdtrit

from latrecon.data import Data
from latrecon.errors import LatreconError
from latrecon.kernels import FiniteExtent, Kernel

# Times that differ by less than this share of the extent are the same.
SLACK = 1e-6


def fold(data: Data, kernel: Kernel) -> tuple[Data, np.ndarray]:
    """The data with t and extent - t averaged, and the new row of each original point."""
    unchanged = data, np.arange(len(data))
    kernel.check_conventions(data)
    if not isinstance(kernel, FiniteExtent) or not kernel.symmetric:
        return unchanged
    slack = SLACK * kernel.extent
    times = np.minimum(data.points, kernel.extent - data.points)
    order = np.argsort(times, kind="stable")
    starts = np.diff(times[order], prepend=-np.inf) > slack
    if starts.all():
        return unchanged
    row = np.empty(len(data), int)
    row[order] = np.cumsum(starts) - 1
    share = 1 / np.bincount(row)[row]
    points, mean = times[order][starts], np.bincount(row, share * data.mean)
    if kernel.fold == "auto":
        _check_symmetry(data, mean[row], np.bincount(row, share * data.error)[row], kernel)
    if data.correlation is None:
        # Halves that were symmetrised beforehand are copies, and averaging them gains nothing.
        copies = np.allclose(mean[row], data.mean, rtol=1e-12, atol=0)
        variance = np.bincount(row, (share if copies else share**2) * data.error**2)
        return Data(points, mean, error=np.sqrt(variance), attrs=data.attrs), row
    average = np.zeros((points.size, len(data)))
    average[row, np.arange(len(data))] = share
    cov = average @ data.cov @ average.T
    return Data(points, mean, cov=cov, n_samples=data.n_samples, attrs=data.attrs), row


def _check_symmetry(
    data: Data, average: np.ndarray, error: np.ndarray, kernel: FiniteExtent
) -> None:
    """Averaging would hide halves that disagree, as they do under a wrong extent."""
    gap = np.abs(data.mean - average)
    # Errors from few samples can be far too small by chance.
    limit = 8.0 if data.n_samples is None else max(8.0, stdtrit(data.n_samples - 1, 1 - 1e-6))
    excess = gap - limit * error - 1e-5 * np.abs(average)
    if (excess > 0).any():
        time = data.points[np.argmax(excess > 0)]
        raise LatreconError(
            f"the data at t = {time:g} and {kernel.extent - time:g} disagree, but the "
            f"{kernel.name} kernel is symmetric about extent/2; check `extent`, and that the "
            "points start at the right time"
        )
