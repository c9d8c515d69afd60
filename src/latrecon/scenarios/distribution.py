"""A function with poles, and the truth that follows from integrating it accurately."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np

from latrecon.base.arrays import Array
from latrecon.base.errors import LatreconError
from latrecon.base.quadrature import gauss_rule
from latrecon.problem.grids import Grid, midpoints
from latrecon.problem.kernels import Cosine, Kernel
from latrecon.problem.labels import PART
from latrecon.scenarios.base import Peak, Truth

# The grid, the scored range of x and the largest Ioffe time of a PDF, unless a study sets them.
PDF_GRID_SIZE = 2000
PDF_WINDOW = (0.1, 0.9)
DEFAULT_NU_MAX = 10.0
# More panels than this mean that t and x are in different units.
MAX_PANELS = 1_000_000
# Panels for a PDF, which may have a power-law singularity at either end.
PDF_PANELS = np.r_[
    0,
    np.geomspace(1e-40, 0.1, 130),
    np.linspace(0.1, 0.9, 81)[1:-1],
    1 - np.geomspace(0.1, 1e-12, 40),
    1,
]
cosine_slope = Cosine().slope


def apply_kernel(
    kernel: Callable[[Array, Array], Array], points: Array, x: Array, masses: Array
) -> Array:
    """masses @ kernel(points, x).T, in blocks of x that keep the memory small."""
    block = max(1, 1_000_000 // points.size)
    total = np.zeros((*masses.shape[:-1], points.size))
    for start in range(0, x.size, block):
        part = slice(start, start + block)
        total += masses[..., part] @ kernel(points, x[part]).T
    return total


@dataclass(frozen=True)
class Distribution:
    """A function with poles.

    Args:
        function: x -> f. It may return (replica, x), in which case there are no poles.
        panels: The edges of intervals on which it is smooth. It is zero outside them.
        poles: Peaks of no width.
    """

    function: Callable[[Array], Array] = np.zeros_like
    panels: Array = field(default_factory=lambda: np.empty(0))
    poles: tuple[Peak, ...] = ()

    def masses(self, edges: Array, order: int = 4) -> tuple[Array, Array]:
        """Point masses that integrate any function which is smooth between `edges`."""
        x, masses = np.empty(0), np.empty(0)
        if self.panels.size:
            inside = edges[(edges > self.panels[0]) & (edges < self.panels[-1])]
            x, weights = gauss_rule(np.union1d(self.panels, inside), order)
            masses = self.function(x) * weights
        if self.poles:
            x = np.append(x, [pole.position for pole in self.poles])
            masses = np.append(masses, [pole.weight for pole in self.poles])
        return x, masses

    def transform(
        self, kernel: Callable[[Array, Array], Array], points: Array, extent: float = 0.0
    ) -> Array:
        """The integrals against a kernel that varies on the scale 1/t or 1/extent of x."""
        points, edges = np.asarray(points, float), self.panels
        if edges.size:
            count = (edges[-1] - edges[0]) * max(np.abs(points).max(), extent) / 2
            if count > MAX_PANELS:
                raise LatreconError(
                    f"points up to {np.abs(points).max():g} are too large for a function on "
                    f"[{edges[0]:g}, {edges[-1]:g}]; check the units of both"
                )
            edges = np.linspace(edges[0], edges[-1], int(count) + 2)
        return apply_kernel(kernel, points, *self.masses(edges, order=10))

    def density(self, grid: Grid) -> Array:
        x, masses = self.masses(grid.edges, order=8)
        bins = np.searchsorted(grid.edges, x, side="right")
        bins[x == grid.edges[-1]] -= 1
        return np.bincount(bins, masses, len(grid) + 2)[1:-1] / grid.weight


def ioffe_times(n_points: int, nu_max: float | None) -> Array:
    return np.linspace(0.0, DEFAULT_NU_MAX if nu_max is None else nu_max, n_points)


def _exact(distribution: Distribution, kernel: Kernel, points: Array) -> np.ndarray:
    """The data, which are complex where the kernel is and its rows have no part yet."""
    points = np.asarray(points, float)
    if kernel.complex_valued and PART not in kernel.labels:
        real, imag = (
            _exact(distribution, kernel.for_labels({PART: np.full(points.size, part)}), points)
            for part in ("re", "im")
        )
        return real + 1j * imag
    # A kernel that is singular at some point says so before its scale is asked for.
    kernel(points, np.ones(1))
    extent = max(getattr(kernel, "extent", 0.0), kernel.distance(points).max())
    return distribution.transform(kernel, points, extent)


def truth_of(distribution: Distribution, kernel: Kernel | None = None, **fields: Any) -> Truth:
    """The truth that follows from integrating a distribution.

    Args:
        distribution: f.
        kernel: By default the cosine.
        fields: Those of `Truth`. A PDF needs none; a spectrum needs `grid`, `points` and `window`.
    """
    kernel = kernel or Cosine()
    derived: dict[str, Any] = {
        "exact": partial(_exact, distribution, kernel),
        "density": distribution.density,
        "masses": distribution.masses,
        "peaks": distribution.poles,
    }
    if kernel.on_unit_interval:
        grid = midpoints(0.0, 1.0, PDF_GRID_SIZE)
        derived |= {"grid": grid, "points": ioffe_times, "window": PDF_WINDOW}
    if kernel.slope is not None:
        derived["slope"] = partial(distribution.transform, kernel.slope)
    return Truth(kernel=kernel, **(derived | fields))
