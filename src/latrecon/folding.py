"""Bring data into the kernel's conventions: inside its extent, and folded if it is symmetric."""

import numpy as np

from latrecon.data import Data
from latrecon.errors import LatreconError
from latrecon.kernels import FiniteExtent, Kernel


def fold(data: Data, kernel: Kernel) -> tuple[Data, np.ndarray]:
    """The data with t and extent - t averaged, and the new row of each original point."""
    unchanged = data, np.arange(len(data))
    if not isinstance(kernel, FiniteExtent):
        return unchanged
    slack = 1e-6 * kernel.extent
    if data.points.min() < -slack or data.points.max() > kernel.extent + slack:
        raise LatreconError(
            f"the points span [{data.points.min():g}, {data.points.max():g}], outside the "
            f"{kernel.name} kernel's [0, {kernel.extent:g}]; check `extent` and the units of t"
        )
    if not kernel.symmetric:
        return unchanged
    times = np.minimum(data.points, kernel.extent - data.points)
    order = np.argsort(times, kind="stable")
    starts = np.diff(times[order], prepend=-np.inf) > slack
    if starts.all():
        return unchanged
    row = np.empty(len(data), int)
    row[order] = np.cumsum(starts) - 1
    share = 1 / np.bincount(row)[row]
    points, mean = times[order][starts], np.bincount(row, share * data.mean)
    if data.correlation is None:
        # Halves that were symmetrised beforehand are copies, and averaging them gains nothing.
        copies = np.allclose(mean[row], data.mean, rtol=1e-12, atol=0)
        variance = np.bincount(row, (share if copies else share**2) * data.error**2)
        return Data(points, mean, error=np.sqrt(variance), attrs=data.attrs), row
    average = np.zeros((points.size, len(data)))
    average[row, np.arange(len(data))] = share
    cov = average @ data.cov @ average.T
    return Data(points, mean, cov=cov, n_samples=data.n_samples, attrs=data.attrs), row
