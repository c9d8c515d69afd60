import numpy as np
import pytest
from scipy.stats import beta

import latrecon
from latrecon.methods.positive_sampling.flat_posterior import FlatPosterior
from latrecon.problem.grids import midpoints
from latrecon.problem.problem import Problem
from latrecon.solvers.least_squares import on_problem_grid

pytest.importorskip("nutpie")

NU = np.linspace(0, 10, 12)


def sampled(data, points, **options):
    method = {"name": "positive_sampling", "points": points, "bin_width": 0, **options}
    return latrecon.reconstruct(data, "cosine", method, midpoints(0, 1, points))


def test_gradient_matches_finite_differences():
    problem = Problem(latrecon.mock("beta", NU, noise=1e-2), "cosine", midpoints(0, 1, 40))
    posterior = FlatPosterior(on_problem_grid(problem))
    position = posterior.start(1)
    differences = [
        posterior.log_density(position + step)[0] - posterior.log_density(position - step)[0]
        for step in 1e-5 * np.eye(position.size)
    ]
    gradient = posterior.log_density(position)[1]
    np.testing.assert_allclose(gradient, np.array(differences) / 2e-5, atol=1e-6)


def test_a_known_integral_alone_gives_a_dirichlet_distribution():
    result = sampled(latrecon.Data([0.0], [1.0], [0.0]), 8, draws=1000)
    np.testing.assert_allclose(result.value, 1, atol=0.08)
    np.testing.assert_allclose((result.draws * result.weight).sum("x"), 1, atol=1e-6)
    np.testing.assert_allclose(result.upper.mean("x"), 8 * beta(1, 7).ppf([0.84, 0.975]), rtol=0.05)


def test_agrees_with_rejection_sampling():
    nu = np.linspace(0, 12, 5)
    data = latrecon.Data(nu, latrecon.mock("beta", nu, noise=0).mean, 0.03)
    problem = Problem(data, "cosine", midpoints(0, 1, 5))
    noise = np.random.default_rng(0).standard_normal((5, 300_000))
    exact = np.linalg.solve(problem.white_matrix, problem.white_mean[:, None] + noise).T
    exact = exact[(exact > 0).all(axis=1)]
    result = sampled(data, 5, draws=1000, target_accept=0.9)
    assert np.abs((result.value - exact.mean(axis=0)) / exact.std(axis=0)).max() < 0.12
    np.testing.assert_allclose(np.hypot(result.stat, result.syst), exact.std(axis=0), rtol=0.1)


def test_chains_that_have_not_mixed_are_a_failure():
    with pytest.raises(latrecon.LatreconError, match="have not mixed"):
        sampled(latrecon.mock("beta", NU, noise=1e-2), 50, chains=2, warmup=10, draws=10)


def test_negative_data_are_refused():
    mock = latrecon.mock("beta", NU)
    with pytest.raises(latrecon.LatreconError, match="no positive function"):
        sampled(latrecon.Data(NU, -mock.mean, mock.error), 200)
