"""The grid that is used when the user gives none."""

from collections.abc import Callable

import numpy as np

from latrecon.arrays import Array
from latrecon.covariance import whitening
from latrecon.data import Data
from latrecon.kernels import FiniteExtent, Kernel

SIZE = 1200
# The range is found from at most so many points, by positive fits of so many poles.
_PROBE_POINTS = 96
_PROBE_POLES = 160
# A range is too narrow once it costs this much chi^2.
_COST = 16.0
# The grid reaches this many times as far as a fit needs.
_MARGIN = 3.0
# At the last time, the grid's lowest frequency outweighs the ground state by e^this at most.
_DEPTH = 10.0


def default_grid(data: Data, kernel: Kernel) -> Array:
    if (fixed := kernel.default_grid(data.points)) is not None:
        return fixed
    times = np.unique(data.points)
    if times.size < 3:
        return np.linspace(0.0, 6 / (np.abs(times).max() or 1.0) * times.size, SIZE)
    # Higher frequencies reach only the first point, where the last bins can stand in for them.
    finest = min(np.quantile(np.diff(times), 0.25), np.abs(times[times != 0]).min())
    ceiling, resolution = 6 / float(finest), 1 / float(np.ptp(times))
    if kernel.name == "custom":
        return np.linspace(*kernel.visible_range(times), SIZE)
    probe = _thinned(data)
    fits = _range_test(probe, kernel, ceiling, resolution)
    low = high = ceiling
    while high > 4 * resolution and fits(-np.inf, high / 2):
        high /= 2
    high = min(_MARGIN * high, ceiling)
    if kernel.symmetric or (kernel.name == "laplace" and fits(0.0, np.inf)):
        low = 0.0
    while low > resolution and fits(-low / 2, np.inf):
        low /= 2
    low = 0.0 - min(_MARGIN * low, ceiling)
    if kernel.name == "fermionic":
        return _graded(low, high, 0.0, 10 * resolution, SIZE)
    centre = float(np.clip(_ground_state(probe, kernel, high, resolution), low, high))
    # Far below a heavy state the data exclude any weight, and would hold a flat default model
    # down by so many decades that it could not reach the state.
    gap = centre - _DEPTH / times[-1] if times[-1] > 0 else 0.0
    if low == 0 < gap and fits(gap, np.inf):
        low = gap
    return _graded(low, high, centre, 0.02 * max(abs(centre), resolution), SIZE)


def _graded(low: float, high: float, centre: float, width: float, size: int) -> Array:
    """Half of the points are spread evenly; the others crowd within `width` of `centre`."""
    ends = np.arcsinh((np.array([low, high]) - centre) / width)
    crowded = np.linspace(0.0, 1.0, 4 * size)
    x = centre + width * np.sinh(ends[0] + crowded * (ends[1] - ends[0]))
    x[[0, -1]] = low, high
    return np.interp(np.linspace(0.0, 2.0, size), crowded + (x - low) / (high - low), x)


def _thinned(data: Data) -> Data:
    """Sorted, and dense at both ends, which hold the high frequencies."""
    order = np.argsort(data.points)
    if order.size > _PROBE_POINTS:
        half = np.geomspace(1, order.size / 2, _PROBE_POINTS // 2).astype(int) - 1
        order = order[np.unique([half, order.size - 1 - half])]
    return data.take(order)


def _range_test(
    data: Data, kernel: Kernel, ceiling: float, resolution: float
) -> Callable[[float, float], bool]:
    """Tells whether a positive spectrum on a range fits about as well as one on any range."""
    from scipy.optimize import nnls

    signed = kernel.name in ("laplace", "fermionic")
    steps = np.expm1(np.linspace(0, np.log1p(ceiling / resolution), _PROBE_POLES)) * resolution
    x = np.concatenate([-steps[:0:-1], steps]) if signed else steps
    # A least error keeps the spacing of the poles from deciding the fit.
    error = np.maximum(data.error, 1e-4 * np.abs(data.mean))
    whiten = whitening(data.mean, error, data.correlation, data.n_samples)
    matrix, target = whiten(kernel(data.points, x)), whiten(data.mean)
    matrix /= np.maximum(np.abs(matrix).max(axis=0), 1e-300)

    def chi2(low: float, high: float) -> float:
        try:
            return nnls(matrix[:, (x >= low) & (x <= high)], target, maxiter=50 * x.size)[1] ** 2
        except RuntimeError:
            return np.inf

    best = chi2(-np.inf, np.inf)
    limit = best + _COST * max(1.0, best / len(data))
    return lambda low, high: chi2(low, high) <= limit < np.inf


def _ground_state(data: Data, kernel: Kernel, highest: float, resolution: float) -> float:
    """The effective mass over the last quarter of the times that have a signal."""
    times = data.points
    if isinstance(kernel, FiniteExtent):
        times = np.minimum(times, kernel.extent - times)
    order = np.argsort(times)
    clear = order[np.logical_and.accumulate((data.mean > 10 * data.error)[order])]
    if clear.size < 2:
        return 0.0
    pair = clear[[3 * (clear.size - 1) // 4, -1]]
    if times[pair[0]] == times[pair[1]]:
        return 0.0
    fall = -np.diff(np.log(data.mean[pair]))[0]
    if kernel.name == "laplace":
        return float(fall / np.diff(times[pair])[0])
    x = np.geomspace(1e-3 * resolution, highest, 400)
    early, late = kernel(times[pair], x)
    seen = late > 0
    return float(np.interp(fall, np.log(early[seen]) - np.log(late[seen]), x[seen]))
