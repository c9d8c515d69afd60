"""The table of methods that drives the shared tests."""

from typing import NamedTuple

import numpy as np

import latrecon
from latrecon.methods import NAMES


class Row(NamedTuple):
    # Options that keep the tests quick.
    options: dict
    # The RMS error to stay below on PDFs, at 12 points on [0, 10] and dD/D = 1e-3.
    rms: float = 0.1
    pdfs: bool = True
    spectra: bool = True
    # The estimate is a fit, and so obeys exact constraints.
    fits: bool = True
    # The share of a curve's size by which equivalent inputs may differ.
    tolerance: float = 1e-3
    # That by which chains with other random numbers differ, whatever a test asks for.
    scatter: float = 0.0


TABLE = {
    "ansatz": Row({}, spectra=False),
    "backus_gilbert": Row({}, fits=False),
    "bounds": Row({"width": 0.3}),
    "br": Row({}),
    "derivative": Row({}, spectra=False),
    "direct": Row({}),
    "generalized_br": Row({}, rms=0.2),
    "gp": Row({}, rms=0.04),
    "hlt": Row({"width": 0.3}, pdfs=False, fits=False),
    "mem": Row({}, rms=0.04),
    "mixture": Row({"chains": 3, "sweeps": 300}, pdfs=False, scatter=0.35),
    "model": Row({"pieces": ["gaussian", "gaussian"]}, pdfs=False),
    "neural_network": Row({}, spectra=False, tolerance=0.03),
    "poles": Row({}, pdfs=False),
    "positive_sampling": Row({}, rms=0.3, spectra=False, tolerance=0.25),
    "quadratic": Row({}),
}
assert sorted(TABLE) == sorted(NAMES)

PDF_METHODS = [name for name, row in TABLE.items() if row.pdfs]
SPECTRUM_METHODS = [name for name, row in TABLE.items() if row.spectra]
CASES = [(name, "pdf") for name in PDF_METHODS] + [(name, "spectrum") for name in SPECTRUM_METHODS]

IOFFE_TIMES = np.linspace(0, 10, 12)
TIMES = np.arange(1.0, 13.0)
GRIDS = {"pdf": (np.arange(100) + 0.5) / 100, "spectrum": np.linspace(0, 3, 100)}
KERNELS = {"pdf": "cosine", "spectrum": "laplace"}


def pdf(x):
    """Neither A nor B, and not an ansatz."""
    return 4 * x**0.2 * (1 - x) ** 2.5 * (1 + 0.5 * x**2)


def spectrum(x):
    return np.exp(-(((x - 0.9) / 0.3) ** 2)) + 0.3 * x * np.exp(-(x**2))


def integrals(kernel, points, truth, low, high):
    nodes, weights = np.polynomial.legendre.leggauss(600)
    x = low + (high - low) * (nodes + 1) / 2
    return kernel(points[:, None], x) @ (truth(x) * weights) * (high - low) / 2


def exact(family):
    if family == "pdf":
        return IOFFE_TIMES, integrals(lambda t, x: np.cos(t * x), IOFFE_TIMES, pdf, 0, 1)
    return TIMES, integrals(lambda t, x: np.exp(-t * x), TIMES, spectrum, 0, 3)


def noisy(points, mean, noise=1e-3, seed=0):
    error = noise * np.abs(mean)
    return latrecon.Data(points, np.random.default_rng(seed).normal(mean, error), error)


def run(name, data, family, kernel=None, grid=None, options=None, **more):
    if name == "positive_sampling":
        import pytest

        pytest.importorskip("nutpie")
    method = {"name": name, **TABLE[name].options, **(options or {})}
    grid = GRIDS[family] if grid is None else grid
    return latrecon.reconstruct(data, kernel or KERNELS[family], method, grid, **more)


def assert_same_curve(name, first, second, tolerance=None):
    first, second = np.asarray(first), np.asarray(second)
    size = np.sqrt(np.mean(second**2))
    limit = max(tolerance or TABLE[name].tolerance, TABLE[name].scatter)
    assert np.sqrt(np.mean((first - second) ** 2)) <= limit * size
