import numpy as np
import pytest
from scipy.optimize import minimize

import latrecon

GRID = (np.arange(40) + 0.5) / 40
POINTS = np.linspace(0, 10, 9)
KERNEL = np.cos(np.outer(POINTS, GRID)) * np.sinc(POINTS / 80 / np.pi)[:, None] / 40
TRUTH = np.sin(6 * GRID) + 0.3
DATA = latrecon.Data(POINTS, KERNEL @ TRUTH, 1e-3)
WHITE, TARGET = KERNEL / 1e-3, DATA.mean / 1e-3
MODEL = np.full(40, 0.5)


def solve(name, **options):
    method = {"name": name, "default_model": MODEL, **options}
    return latrecon.reconstruct(DATA, "cosine", method, GRID)


def test_quadratic_is_ridge_regression_with_its_errors():
    inverse = np.linalg.inv(WHITE.T @ WHITE + 2 * 50 / 40 * np.eye(40))
    result = solve("quadratic", alpha=50.0)
    expected = MODEL + inverse @ WHITE.T @ (TARGET - WHITE @ MODEL)
    np.testing.assert_allclose(result.value, expected, atol=1e-7)
    np.testing.assert_allclose(result.stat, np.linalg.norm(inverse @ WHITE.T, axis=1), rtol=1e-5)


def test_generalized_br_minimises_its_objective():
    def objective(f):
        v, residual = (f - MODEL) / 0.2, WHITE @ f - TARGET
        prior = 30 / 40 * np.sum(np.abs(v) - np.log1p(np.abs(v)))
        return residual @ residual / 2 + prior, residual @ WHITE + 30 / 8 * v / (1 + np.abs(v))

    expected = minimize(objective, MODEL, jac=True, method="BFGS", tol=1e-10).x
    result = solve("generalized_br", alpha=30.0, confidence=np.full(40, 0.2))
    np.testing.assert_allclose(result.value, expected, atol=1e-4)


@pytest.mark.parametrize("name", ["quadratic", "generalized_br"])
def test_negative_values_are_recovered(name):
    result = solve(name)
    assert result.value.min() < -0.5
    assert np.abs(result.value - TRUTH)[4:-4].max() < 0.3


@pytest.mark.parametrize("name", ["quadratic", "generalized_br"])
def test_cancellations_below_rounding_are_refused(name):
    data = latrecon.mock("three_deltas", np.linspace(0, 20, 32), noise=1e-3)
    with pytest.raises(latrecon.LatreconError, match="too many decades"):
        latrecon.reconstruct(data, "laplace", name, np.linspace(-2, 6, 200))
