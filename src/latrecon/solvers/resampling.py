"""Noise for propagating errors."""

import numpy as np

from latrecon.base.arrays import Array
from latrecon.base.errors import LatreconError

# Draws times grid points: 800 MB.
MAX_DRAWN = 100_000_000


def check_draws(option: str, count: int, grid_size: int) -> None:
    """Refuse an `option` that asks for more curves than memory holds."""
    if count * grid_size > MAX_DRAWN:
        raise LatreconError(
            f"{count} {option} times {grid_size} grid points exceed the limit of {MAX_DRAWN:,}; "
            f"ask for fewer {option}"
        )


def unit_noise(count: int, size: int, seed: int) -> Array:
    """(count, size) draws, close to normal, with zero mean.

    With count > size their covariance is exactly the identity, so a linear response is
    propagated without sampling error. Otherwise it is the identity on average.
    """
    noise = np.random.default_rng(seed).standard_normal((count, size))
    rank = min(count - 1, size)
    left, _, right = np.linalg.svd(noise - noise.mean(axis=0), full_matrices=False)
    return left[:, :rank] @ right[:rank] * np.sqrt(count * size / rank)


def matching_noise(fits: Array, variance: Array, rng: np.random.Generator) -> Array:
    """Unit noise for each posterior draw, which accounts for all that the noise causes in it.

    `fits` is (draw, direction): each draw's fit of the whitened data about the mean fit, along
    uncorrelated directions of that `variance`. A posterior mean responds to the data by its
    covariance with the fit, so the fit need only be topped up to unit variance.
    """
    rest = rng.standard_normal(fits.shape) * np.sqrt(np.clip(1 - variance, 0.0, 1.0))
    return fits / np.sqrt(np.maximum(variance, 1.0)) + rest


def noise_parts(draws: Array, fits: Array, seed: int) -> Array:
    """The part of each draw that the data's noise causes, uncorrelated with the rest of it.

    `fits` holds the whitened data that each posterior draw implies.
    """
    spread, count = draws - draws.mean(axis=0), len(draws)
    left, singular, _ = np.linalg.svd(fits - fits.mean(axis=0), full_matrices=False)
    # A fit varies no more than the data do, but for the chains' own noise.
    singular = np.minimum(singular, np.sqrt(count))
    fits = left * singular
    noise = matching_noise(fits, singular**2 / count, np.random.default_rng(seed))
    return noise @ (fits.T @ spread / count)
