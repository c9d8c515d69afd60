"""A few nodes that carry a smooth function, so that its cost does not depend on the grid."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from scipy.sparse import csr_array

from latrecon.base.arrays import Array
from latrecon.base.quadrature import gauss_rule

# Nodes to each local polynomial. Three Gauss nodes integrate its degree, five, exactly.
STENCIL = 6
# In the graded ends of the unit interval, x or 1 - x changes by e^GRADING from node to node.
GRADING = 0.4


def interpolation(place: Array, size: int) -> csr_array:
    """The map from values at 0, 1, ..., size - 1 to those at `place`, by local polynomials."""
    place = np.clip(place, 0, size - 1)
    first = np.clip(place.astype(int) - STENCIL // 2 + 1, 0, size - STENCIL)
    steps = np.arange(STENCIL)
    # Powers are taken about the stencil's centre, where they are well conditioned.
    middle = steps.mean()
    lagrange = np.linalg.inv(np.vander(steps - middle))
    weights = np.vander(place - first - middle, STENCIL) @ lagrange
    columns, starts = first[:, None] + steps, STENCIL * np.arange(place.size + 1)
    return csr_array((weights.ravel(), columns.ravel(), starts), shape=(place.size, size))


@dataclass(frozen=True, eq=False)
class UnitMesh:
    """Nodes on (0, 1): even in the middle, and geometric towards the singular ends."""

    x: Array
    # Even steps from node to node, in a variable that is close to x in the middle.
    even: Array
    sharpness: float

    def place(self, x: Array) -> Array:
        """The position among the nodes, which is constant beyond the outer ones."""
        x = np.clip(x, self.x[0], self.x[-1])
        return (_even(x, self.sharpness) - self.even[0]) / (self.even[1] - self.even[0])

    def quadrature(self, edges: Array) -> tuple[Array, csr_array]:
        """Points x, and the map from values at the nodes to the masses at those points."""
        x, weights = gauss_rule(np.union1d(edges, self.x), order=3)
        masses = interpolation(self.place(x), self.x.size)
        masses.data *= np.repeat(weights, STENCIL)
        return x, masses

    def averaging(self, edges: Array) -> csr_array:
        """The map from values at the nodes to averages over bins that cover the interval."""
        x, masses = self.quadrature(edges)
        starts = np.searchsorted(x, edges)
        starts[[0, -1]] = 0, x.size
        scales = np.repeat(1 / np.diff(edges), np.diff(starts))
        return csr_array((scales, np.arange(x.size), starts)) @ masses


def _even(x: Array, sharpness: float) -> Array:
    return x + np.log(np.expm1(-sharpness * x) / np.expm1(-sharpness * (1 - x))) / sharpness


@lru_cache(8)
def unit_mesh(density: int, lowest: float) -> UnitMesh:
    """With `density` nodes per unit of x in the middle, from x = `lowest` to 1 - 1e-5."""
    sharpness = GRADING * density
    first, last = _even(np.array([lowest, 1 - 1e-5]), sharpness)
    even = np.arange(np.floor(first * density), last * density + 1) / density
    x = np.logaddexp(0, sharpness * even) - np.logaddexp(0, sharpness * (even - 1))
    return UnitMesh(x / sharpness, even, sharpness)
