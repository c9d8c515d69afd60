"""The default grid holds what the data see. Run this file to measure that on more spectra."""

import time

import numpy as np
import pytest

import latrecon
from latrecon import Data
from latrecon.problem.default_grid import default_grid
from latrecon.problem.kernels import load_kernel

KERNELS = ("laplace", "periodic", "bosonic", "fermionic")


def random_spectrum(seed, signed):
    """A kernel, noisy data of up to three poles, and the poles that two points see at 5 errors."""
    rng, name = np.random.default_rng([seed, signed]), KERNELS[seed % 4]
    size, spacing = rng.choice([8, 12, 16, 24, 32, 48, 96]), 10 ** rng.uniform(-1, 1)
    t = spacing * (rng.choice([0, 0, 1, 1, 2, 4]) + np.arange(size))
    extent = t[-1] + t[0] if name == "fermionic" else 2 * t[-1]
    kernel = load_kernel({"name": name} | ({} if name == "laplace" else {"extent": extent}))
    count = rng.integers(1 + signed, 4)
    x, weights = 0.03 * 100 ** rng.random(count) / spacing, 10 ** rng.uniform(-1, 0, count)
    if name == "fermionic":
        x *= rng.choice([-1, 1], count)
    if name == "laplace" and rng.random() < 0.2:
        x -= 0.3 / spacing
    weights[0] *= -1 if signed else 1
    parts = kernel(t, x) * weights
    scale = np.abs(parts).sum(axis=1)
    error = 10 ** rng.uniform(-6, -1.5) * (scale if rng.random() < 0.6 else scale * 0 + scale.max())
    correlation = rng.choice([0, 0.8]) ** np.abs(np.arange(size) - np.arange(size)[:, None])
    noise = error * (np.linalg.cholesky(correlation) @ rng.standard_normal(size))
    data = Data(t, parts.sum(axis=1) + noise, cov=correlation * np.outer(error, error))
    return kernel, data, x[(np.abs(parts) > 5 * error[:, None]).sum(axis=0) >= 2]


def misses(seeds, signed):
    count = 0
    for seed in seeds:
        kernel, data, seen = random_spectrum(seed, signed)
        grid = default_grid(data, kernel)
        assert (np.diff(grid) > 0).all()
        count += ((seen < grid[0]) | (seen > grid[-1])).any()
    return count


# Poles of opposite sign can cancel so well that a narrower, positive spectrum has the same data.
@pytest.mark.parametrize(("signed", "allowed"), [(False, 0), (True, 2)])
def test_random_spectra_lie_inside(signed, allowed):
    assert misses(range(100), signed) <= allowed


@pytest.mark.parametrize("seed", range(10))
def test_errors_that_are_too_small_bring_no_negative_energies(seed):
    t = np.arange(16.0)
    exact = np.exp(-0.35 * t) + np.exp(-0.9 * t)
    mean = exact * (1 + 3e-3 * np.random.default_rng(seed).standard_normal(16))
    assert default_grid(Data(t, mean, 1e-3 * exact), load_kernel("laplace"))[0] >= 0


def test_a_spectrum_that_changes_sign_keeps_both_lobes():
    spec = {"name": "fermionic", "extent": 10}
    t, x = np.linspace(0, 10, 41), np.linspace(-5, 5, 1001)
    lobes = np.exp(-0.5 * ((x - np.array([[-1.5], [1.0]])) / 0.5) ** 2)
    masses = np.array([0.2, -0.2]) @ (lobes / lobes.sum(axis=1, keepdims=True))
    result = latrecon.reconstruct(
        Data(t, load_kernel(spec)(t, x) @ masses, 1e-5), spec, "quadratic"
    )
    found = result.value * result.weight
    assert float(found[result.x < 0].sum()) == pytest.approx(masses[x < 0].sum(), abs=0.01)
    assert float(found[result.x > 0].sum()) == pytest.approx(masses[x > 0].sum(), abs=0.01)
    assert float(result.value.idxmax()) == pytest.approx(-1.5, abs=0.2)
    assert float(result.value.idxmin()) == pytest.approx(1.0, abs=0.2)


if __name__ == "__main__":
    for signed in (False, True):
        start = time.process_time()
        missed = misses(range(1000), signed)
        print(f"{signed=}: {missed} of 1000 missed, {time.process_time() - start:.1f} ms each")
