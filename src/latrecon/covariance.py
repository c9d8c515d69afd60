"""Whitening: the map W with W C W^T = 1, and the treatment of covariances that have none."""

from dataclasses import dataclass

import numpy as np

from latrecon.arrays import Array
from latrecon.errors import LatreconError

# Eigenvalues of a correlation matrix below this share of the largest are rounding noise.
SINGULAR = 1e-13
# In a singular matrix, smaller eigenvalues are raised to this share of the largest.
RAISED_TO = 1e-8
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

    def __call__(self, values: Array) -> Array:
        """W @ values, for a vector or a matrix with one row per datum."""
        scaled = values.T / self.scale
        return (scaled if self.axes is None else scaled @ self.axes / self.spread).T

    def colour(self, white: Array) -> Array:
        """W^-1 @ white, which turns unit normal noise into noise of the data."""
        mixed = white.T if self.axes is None else (white.T * self.spread) @ self.axes.T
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
    eigenvalues, treatment = _treated(eigenvalues, n_samples)
    axes, spread = np.eye(mean.size), np.ones(mean.size)
    axes[free], spread[~exact] = vectors, np.sqrt(eigenvalues)
    return Whitening(scale, exact, axes, spread, treatment)


def _treated(eigenvalues: Array, n_samples: int | None) -> tuple[Array, str]:
    """Raise the eigenvalues (ascending) that the data do not determine. None is lowered."""
    lowest, highest = eigenvalues[0], eigenvalues[-1]
    if lowest < -1e-3 * highest:
        raise LatreconError(
            f"the covariance is not positive: its correlation matrix has the eigenvalue "
            f"{lowest:.3g}. Check its entries, or pass the samples"
        )
    floor = 0.0
    if lowest < SINGULAR * highest:
        floor = max(RAISED_TO * highest, -10 * lowest)
    if n_samples is not None and n_samples < 2 * eigenvalues.size:
        floor = max(floor, eigenvalues[-max(1, (n_samples - 1) // 2)])
    raised = int((eigenvalues < floor).sum())
    if not raised:
        return eigenvalues, "none"
    treatment = f"{raised} eigenvalues of the correlation matrix raised to {floor:.2g}"
    return np.maximum(eigenvalues, floor), treatment
