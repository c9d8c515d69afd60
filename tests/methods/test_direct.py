import numpy as np
import pytest
from scipy.integrate import quad

import latrecon
from latrecon.problem.grids import make_grid
from latrecon.solvers.truncated_svd import rule_matrix

NU = np.linspace(0, 10, 12)
PAPER = {"name": "direct", "rule": "trapezoid", "cut": 1e-4}


def cosine(nu):
    return lambda x: np.cos(np.outer(nu, x))


def test_improved_rule_is_exact_for_the_linear_interpolant():
    x = np.array([0.0, 0.07, 0.3, 0.35, 0.8, 1.0])
    f, nu = np.random.default_rng(0).random(6), np.array([0, 1e-7, 3, 100])
    exact = [
        quad(lambda t, n=n: np.cos(n * t) * np.interp(t, x, f), 0, 1, points=x, limit=500)[0]
        for n in nu
    ]
    matrix = rule_matrix(cosine(nu), make_grid(x, (0, 1)), "improved", 100)
    np.testing.assert_allclose(matrix @ f, exact, atol=1e-11)


def test_paper_settings_are_a_plain_pseudo_inverse():
    nu, x = np.linspace(0, 20, 15), np.linspace(0, 1, 15)
    data = latrecon.mock("beta", nu, noise=1e-4)
    matrix = cosine(nu)(x) * np.r_[0.5, np.ones(13), 0.5] / 14
    inverse = np.linalg.pinv(matrix, rcond=1e-4 / np.linalg.norm(matrix, 2))
    result = latrecon.reconstruct(data, "cosine", PAPER, x)
    np.testing.assert_allclose(result.value, inverse @ data.mean, atol=1e-8)
    np.testing.assert_allclose(result.stat, np.sqrt(inverse**2 @ data.error**2), rtol=1e-6)
    np.testing.assert_allclose(result.draws.std("draw"), result.stat, rtol=1e-6)
    np.testing.assert_allclose(result.singular_values, np.linalg.svd(matrix)[1], atol=1e-12)
    fine = latrecon.reconstruct(data, "cosine", PAPER | {"nodes": "data"})
    np.testing.assert_allclose(fine.value, np.interp(fine.x, x, result.value), atol=1e-8)


def test_the_full_brillouin_zone_is_well_conditioned():
    def spread(nu_max):
        data = latrecon.mock("beta", np.linspace(0, nu_max, 41), noise=0)
        result = latrecon.reconstruct(data, "cosine", PAPER | {"nodes": "data"})
        return result.eigenvalues[-1] / result.eigenvalues[0]

    assert spread(40 * np.pi) > 0.5
    assert spread(20) < 1e-12


@pytest.mark.parametrize("cut", ["auto", 1e-4])
def test_constraints_hold(cut):
    noisy = latrecon.mock("beta", NU, noise=1e-3)
    data = latrecon.Data(NU, np.r_[1, noisy.mean[1:]], np.r_[0, noisy.error[1:]])
    method = {"name": "direct", "cut": cut}
    result = latrecon.reconstruct(data, "cosine", method, sum_rules={1: 0.75 / 4.75})
    assert (result.weight * result.value).sum() == pytest.approx(1, abs=1e-6)
    assert (result.x * result.weight * result.value).sum() == pytest.approx(0.75 / 4.75, abs=1e-4)


@pytest.mark.parametrize("method", ["direct", "derivative", "backus_gilbert"])
def test_linear_methods_refuse_data_that_no_function_describes(method):
    data = latrecon.Data(NU, (-1.0) ** np.arange(12), 1e-3)
    with pytest.raises(latrecon.LatreconError, match="fits these data"):
        latrecon.reconstruct(data, "cosine", method)


def test_a_cut_that_leaves_nothing_is_refused():
    with pytest.raises(latrecon.LatreconError, match="drops every"):
        latrecon.reconstruct(latrecon.mock("beta", NU), "cosine", PAPER | {"cut": 10})


def test_an_inversion_lost_to_rounding_is_refused():
    data = latrecon.mock("three_deltas", np.linspace(0, 20, 32))
    with pytest.raises(latrecon.LatreconError, match="too many decades"):
        latrecon.reconstruct(data, "laplace", "direct", np.linspace(-2, 6, 1201))
