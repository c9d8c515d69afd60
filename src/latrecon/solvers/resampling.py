"""Noise for propagating errors."""

import numpy as np

from latrecon.arrays import Array


def unit_noise(count: int, size: int, seed: int) -> Array:
    """(count, size) draws, close to normal, with zero mean.

    With count > size their covariance is exactly the identity, so a linear response is
    propagated without sampling error. Otherwise it is the identity on average.
    """
    noise = np.random.default_rng(seed).standard_normal((count, size))
    rank = min(count - 1, size)
    left, _, right = np.linalg.svd(noise - noise.mean(axis=0), full_matrices=False)
    return left[:, :rank] @ right[:rank] * np.sqrt(count * size / rank)
