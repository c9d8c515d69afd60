"""Least squares and truncated normals on small arrays, with no allocation."""

from math import erfc, exp, expm1, log, log1p, sqrt

import numpy as np

from latrecon.base.arrays import Array
from latrecon.methods.mixture.compiling import compiled, normal, random

# Beyond this many standard deviations, a normal tail is exponential.
FAR_TAIL = 25.0


@compiled
def dot(q: Array, one: int, other: int, length: int) -> float:
    total = 0.0
    for i in range(length):
        total += q[one, i] * q[other, i]
    return total


@compiled
def add_row(vector: Array, q: Array, row: int, amount: float) -> None:
    for i in range(vector.size):
        vector[i] += amount * q[row, i]


@compiled
def project(q: Array, first: int, last: int, row: int, length: int, r: Array) -> None:
    """Take the orthonormal q[first:last] out of q[row], by modified Gram-Schmidt, into r[row]."""
    for k in range(first, last):
        along = 0.0
        for i in range(length):
            along += q[k, i] * q[row, i]
        for i in range(length):
            q[row, i] -= along * q[k, i]
        r[row, k] = along


@compiled
def factorise(q: Array, first: int, last: int, length: int, r: Array) -> float:
    """Make q[first:last] orthonormal too, with r as the transpose of R. Returns ln det R."""
    volume = 0.0
    for k in range(first, last):
        project(q, 0, k, k, length, r)
        r[k, k] = norm = sqrt(dot(q, k, k, length))
        for i in range(length):
            q[k, i] /= norm
        volume += log(norm)
    return volume


@compiled
def solve(r: Array, first: int, last: int, values: Array) -> None:
    """Replace values[first:last] by R^-1 times them."""
    for k in range(last - 1, first - 1, -1):
        values[k] /= r[k, k]
        for i in range(first, k):
            values[i] -= r[k, i] * values[k]


@compiled
def log_normal_mass(low: float, high: float) -> float:
    """ln of twice the probability that a unit normal lies in an interval."""
    if high < 0:
        low, high = -high, -low
    if low < FAR_TAIL:
        return log(max(erfc(low / sqrt(2.0)) - erfc(high / sqrt(2.0)), 1e-300))
    return -low * low / 2 + log(-expm1(low * (low - high)) * sqrt(2 / np.pi) / low)


@compiled
def truncated_normal(low: float, high: float) -> float:
    """A unit normal in an interval, as the share of the way from `low` to `high`."""
    flipped, span = high < 0, high - low
    if flipped:
        low, high = -high, -low
    while True:
        if low > 0.5:
            excess = -log1p(random() * expm1(-low * span)) / low
            accepted = random() < exp(-excess * excess / 2)
        elif span < 2.5:
            excess = span * random()
            accepted = random() < exp((max(low, 0.0) ** 2 - (low + excess) ** 2) / 2)
        else:
            excess = normal() - low
            accepted = 0 < excess < span
        if accepted:
            return 1 - excess / span if flipped else excess / span
