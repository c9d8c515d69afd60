"""Whitening: the map W with W C W^T = 1."""

from dataclasses import dataclass

import numpy as np

from latrecon.arrays import Array
from latrecon.errors import LatreconError
from latrecon.sample_covariance import treated

# An exact point is given this relative error.
EXACT = 1e-9


@dataclass(frozen=True)
class Whitening:
    """The treated covariance is diag(scale) axes diag(spread^2) axes^T diag(scale)."""

    scale: Array
    exact: np.ndarray
    axes: Array | None = None
    spread: Array | None = None
    treatment: str = "none"
    # The factor on the whole covariance, for the noise of its estimate.
    inflation: float = 1.0

    def __call__(self, values: Array) -> Array:
        """W @ values, for a vector or a matrix with one row per datum."""
        scaled = values.T / self.scale
        if self.axes is None or self.spread is None:
            return scaled.T
        return (scaled @ self.axes / self.spread).T

    def colour(self, white: Array) -> Array:
        """W^-1 @ white, which turns unit normal noise into noise of the data."""
        mixed = white.T
        if self.axes is not None and self.spread is not None:
            mixed = (mixed * self.spread) @ self.axes.T
        return (mixed * self.scale).T


def whitening(
    mean: Array, error: Array, correlation: Array | None, n_samples: int | None
) -> Whitening:
    size = np.where(mean != 0, np.abs(mean), np.abs(mean).max())
    exact = error <= 8 * np.finfo(float).eps * size
    relative = (error[~exact] / size[~exact]).min(initial=1.0) if size.all() else 1.0
    scale = np.where(exact, size * np.clip(1e-2 * relative, 1e-14, EXACT), error)
    if not scale.all():
        raise LatreconError("the data and their errors are all zero")
    if correlation is None or exact.all():
        return Whitening(scale, exact)
    free = np.ix_(~exact, ~exact)
    eigenvalues, vectors = np.linalg.eigh(correlation[free])
    along = (mean / scale)[~exact] @ vectors
    eigenvalues, inflation, treatment = treated(eigenvalues, along, n_samples)
    axes, spread = np.eye(mean.size), np.ones(mean.size)
    axes[free], spread[~exact] = vectors, np.sqrt(inflation * eigenvalues)
    return Whitening(scale, exact, axes, spread, treatment, inflation)
