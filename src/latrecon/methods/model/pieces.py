"""The ready pieces of a model. Each is linear in its amplitudes, and has parameters of shape.

Every call takes many sets of shapes at once, as (set, parameter).
"""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from latrecon.base.arrays import Array
from latrecon.methods.model.panels import ORDER, Integrator, Panels
from latrecon.problem.grids import Grid

# A peak narrower than this share of the resolution counts as a pole, and its fit as on a bound.
_NARROWEST = 1e-4
# Gauss nodes in a bin of the grid.
_BIN_ORDER = 5
# Panels that triple in length suit a power law.
_TRIPLING = 3.0 ** np.arange(20)


@dataclass
class Parameter:
    name: str
    low: float = -np.inf
    high: float = np.inf
    # Starts are drawn from this range; evenly in the logarithm, if it is positive.
    typical: tuple[float, float] = (0.0, 1.0)
    start: float | None = None
    fixed: float | None = None
    # (mean, standard deviation)
    prior: tuple[float, float] | None = None
    # The start is only a default in the user's function, which may be far off.
    guessed: bool = False


class Piece:
    """A piece defines `shape_parameters` and `profile`, and overrides what else differs."""

    amplitude: ClassVar[str] = "weight"
    # It has a weight, which is its integral over the support, and a position.
    is_peak: ClassVar[bool] = False
    # The message for the last values that were not finite.
    fault = ""

    def __init__(self, space: Integrator) -> None:
        self.space = space
        self.amplitudes = [Parameter(self.amplitude, 0.0)]
        self.shapes = self.shape_parameters()

    def shape_parameters(self) -> list[Parameter]:
        raise NotImplementedError

    def profile(self, x: Array, *shape: Array) -> Array:
        raise NotImplementedError

    def edges(self, *shape: Array) -> Array:
        """Points between which the profile is smooth, for columns of parameters."""
        raise NotImplementedError

    def ends(self, *shape: Array) -> tuple[Array | float, Array | float]:
        """The profile vanishes outside these."""
        return -np.inf, np.inf

    def position(self, name: str = "position", least: float = -np.inf) -> Parameter:
        space, x = self.space, self.space.problem.grid.x
        low, high = max(space.low, least), min(space.high, max(space.visible[1], x[-1]))
        first = max(low, space.resolution / 3) if low >= 0 else max(low, x[0])
        last = min(high, space.visible[1] if low >= 0 else x[-1])
        return Parameter(name, low, high, (first, last) if first < last else (low, high))

    def width(self) -> Parameter:
        place, resolution = self.position(), self.space.resolution
        span = place.high - place.low
        return Parameter("width", _NARROWEST * resolution, span, (resolution / 5, span / 4))

    def panels(self, shapes: Array, edges: Array) -> Panels:
        columns = shapes.T[:, :, None]
        both = np.hstack([self.edges(*columns), np.tile(edges, (len(shapes), 1))])
        inside = np.clip(both, *self.ends(*columns))
        return Panels.between(np.clip(inside, self.space.low, self.space.high))

    def masses(self, shapes: Array, edges: Array, order: int = ORDER) -> tuple[Panels, Array]:
        """Panels within those of `edges`, and masses as (amplitude, panel, node)."""
        panels = self.panels(shapes, edges)
        x, weights = panels.rule(order)
        masses = weights * self.profile(x, *shapes[panels.owner].T[:, :, None])
        if self.is_peak:
            masses /= np.bincount(panels.owner, masses.sum(axis=1))[panels.owner, None]
        return panels, masses[None]

    def rows(self, shapes: Array) -> Array:
        """The data that unit amplitudes give, as (set, row, amplitude)."""
        return self.space.rows(*self.masses(shapes, self.space.edges), len(shapes))

    def curves(self, amplitudes: Array, shapes: Array, grid: Grid) -> Array:
        """The weight in each bin, as (set, x)."""
        panels, masses = self.masses(shapes, np.union1d(self.space.edges, grid.edges), _BIN_ORDER)
        totals = (masses.sum(axis=2) * amplitudes[panels.owner].T).sum(axis=0)
        bins, size = np.searchsorted(grid.edges, panels.low, side="right"), len(grid) + 2
        binned = np.bincount(panels.owner * size + bins, totals, len(shapes) * size)
        return np.asarray(binned, float).reshape(-1, size)[:, 1:-1]


class Pole(Piece):
    is_peak = True

    def shape_parameters(self) -> list[Parameter]:
        return [self.position()]

    def rows(self, shapes: Array) -> Array:
        return self.space.problem.kernel_at(shapes[:, 0]).T[:, :, None]

    def curves(self, amplitudes: Array, shapes: Array, grid: Grid) -> Array:
        """The two nearest points share the weight, so that it keeps its position."""
        position, numbers = shapes[:, :1], np.arange(len(grid))
        shares = np.maximum(1 - np.abs(np.interp(position, grid.x, numbers) - numbers), 0.0)
        return shares * amplitudes * ((position >= grid.edges[0]) & (position <= grid.edges[-1]))


class Gaussian(Piece):
    is_peak = True

    def shape_parameters(self) -> list[Parameter]:
        return [self.position(), self.width()]

    def profile(self, x: Array, *shape: Array) -> Array:
        return np.exp2(-(((x - shape[0]) / shape[1]) ** 2))

    def edges(self, *shape: Array) -> Array:
        return shape[0] + shape[1] * np.array([-8, -5, -2.5, 0, 2.5, 5, 8])


class Lorentzian(Piece):
    is_peak = True

    def shape_parameters(self) -> list[Parameter]:
        # Data seldom tell where the tails end, so that is held unless the user frees it.
        cut = Parameter("cut", 0.1, _TRIPLING[-1], (2.0, 20.0), fixed=4.0)
        return [self.position(), self.width(), cut]

    def profile(self, x: Array, *shape: Array) -> Array:
        return 1 / (1 + ((x - shape[0]) / shape[1]) ** 2)

    def edges(self, *shape: Array) -> Array:
        return shape[0] + shape[1] * np.array([0, *_TRIPLING, *-_TRIPLING])

    def ends(self, *shape: Array) -> tuple[Array, Array]:
        position, width, cut = shape
        return position - cut * width, position + cut * width


class Transport(Piece):
    amplitude = "height"

    def shape_parameters(self) -> list[Parameter]:
        return [self.width()]

    def profile(self, x: Array, *shape: Array) -> Array:
        return 1 / (1 + (x / shape[0]) ** 2)

    def edges(self, *shape: Array) -> Array:
        return shape[0] * np.array([*_TRIPLING, *-_TRIPLING])


class Continuum(Piece):
    amplitude = "amplitude"

    def shape_parameters(self) -> list[Parameter]:
        return [self.position("threshold", 0.0), Parameter("power", -10.0, 10.0, (-1.0, 3.0))]

    def profile(self, x: Array, *shape: Array) -> Array:
        return x ** shape[1]

    def edges(self, *shape: Array) -> Array:
        return np.maximum(shape[0], np.append(0, self.space.resolution / _TRIPLING))

    def ends(self, *shape: Array) -> tuple[Array, float]:
        return shape[0], np.inf


READY = {kind.__name__.lower(): kind for kind in (Pole, Gaussian, Lorentzian, Transport, Continuum)}
