"""The correlation functions of Gaussian processes, of a distance in correlation lengths."""

from typing import Literal

import numpy as np

from latrecon.base.arrays import Array

Kind = Literal["squared_exponential", "matern52", "matern32", "exponential"]


def correlation(kind: Kind, place: Array) -> Array:
    """The matrix between all pairs of `place`."""
    distance = np.abs(place[:, None] - place)
    if kind == "squared_exponential":
        return np.exp(-(distance**2) / 2)
    if kind == "exponential":
        return np.exp(-distance)
    if kind == "matern32":
        return (1 + np.sqrt(3) * distance) * np.exp(-np.sqrt(3) * distance)
    return (1 + np.sqrt(5) * distance + 5 / 3 * distance**2) * np.exp(-np.sqrt(5) * distance)


def root_of(covariance: Array) -> Array:
    """R with R R^T = covariance, without the modes that are rounding noise."""
    variances, modes = np.linalg.eigh(covariance)
    kept = variances > 1e-15 * variances[-1]
    return modes[:, kept] * np.sqrt(variances[kept])
