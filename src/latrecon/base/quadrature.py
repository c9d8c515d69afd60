"""Gauss-Legendre quadrature."""

from functools import cache

import numpy as np

from latrecon.base.arrays import Array

_legendre = cache(np.polynomial.legendre.leggauss)


def gauss_rule(edges: Array, order: int) -> tuple[Array, Array]:
    """Nodes and weights, `order` of them on each panel between `edges`."""
    nodes, weights = _legendre(order)
    half = np.diff(edges)[:, None] / 2
    return (edges[:-1, None] + half * (nodes + 1)).ravel(), (half * weights).ravel()
