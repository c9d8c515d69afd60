"""gp beyond positive PDFs, and the kernels for distribution amplitudes and quasi-distributions."""

import numpy as np
import pytest

import latrecon
from latrecon import LatreconError
from latrecon.methods import load_method
from latrecon.problem.grids import midpoints
from latrecon.problem.problem import Problem
from latrecon.scenarios import load_scenario
from latrecon.scenarios.scores import Scorer

NU = np.linspace(0, 8, 16)
LATTICE = {"name": "correlated", "growth": 150, "span": 8}


def asymptotic():
    """The data of 6 x (1 - x), in closed form."""
    half = NU[1:] / 2
    return latrecon.Data(NU[1:], 3 * (np.sin(half) - half * np.cos(half)) / half**3, 1e-3)


def gaussian(nu):
    """The data of a normal density of mean 0.4 and width 0.5, which reaches beyond x = 1."""
    return latrecon.Data(nu, np.exp(0.4j * nu - (0.5 * nu) ** 2 / 2), 1e-3)


@pytest.mark.parametrize("method", ["gp", "mem", "br", "direct", "backus_gilbert"])
def test_an_amplitude_comes_out_symmetric(method):
    problem = Problem(asymptotic(), "distribution_amplitude", midpoints(0, 1, 100))
    x, estimate = problem.grid.x, load_method(method)(problem, errors=method == "gp")
    np.testing.assert_allclose(estimate.value, estimate.value[::-1], atol=1e-3)
    if method == "gp":
        np.testing.assert_allclose(estimate.value, 6 * x * (1 - x), atol=0.03)
        np.testing.assert_allclose(estimate.draws, estimate.draws[:, ::-1], atol=1e-8)


@pytest.mark.parametrize("nu", [NU, np.linspace(-30, 30, 61)])
def test_a_quasi_distribution_is_found_beyond_the_unit_interval(nu):
    result = latrecon.reconstruct(gaussian(nu), "fourier")
    true = np.exp(-(((result.x - 0.4) / 0.5) ** 2) / 2) / (0.5 * np.sqrt(2 * np.pi))
    assert result.status == "ok"
    assert abs(result.value - true).max() < 0.02


@pytest.mark.parametrize("method", ["ansatz", "derivative", "neural_network", "positive_sampling"])
def test_methods_for_plain_pdfs_refuse(method):
    for data, kernel in ((asymptotic(), "distribution_amplitude"), (gaussian(NU), "fourier")):
        with pytest.raises(LatreconError, match=f"cannot use the {kernel} kernel"):
            latrecon.reconstruct(data, kernel, method)


def test_fourier_refuses_real_data_and_a_support_that_is_too_short():
    with pytest.raises(LatreconError, match="the data are real"):
        latrecon.reconstruct(asymptotic(), "fourier")
    with pytest.raises(LatreconError, match="reach 1"):
        latrecon.reconstruct(gaussian(NU), {"name": "fourier", "support": [-0.5, 0.5]})


@pytest.mark.parametrize("population", ["signed", "amplitude", "quasi"])
def test_the_bands_cover_fresh_truths(population):
    covered = []
    for index in range(1008, 1026):
        scenario = {"name": f"{population}_population", "index": index}
        truth = load_scenario(scenario).truth()
        data = latrecon.mock(scenario, NU, 1e-3, index, noise_model=LATTICE)
        problem = Problem(data, truth.kernel, midpoints(*truth.kernel.domain, 100))
        scores = Scorer(truth, problem.grid)(load_method("gp")(problem), problem)
        covered.append(scores["coverage_95"])
    # 18 truths measure 95% to about 4%.
    assert np.mean(covered) > 0.85


def test_the_texture_names_a_change_of_sign_and_a_steep_shape():
    x = np.linspace(0, 1, 200)
    node = {"name": "table", "x": x, "f": (0.25 - x) * (1 - x) ** 3, "kernel": "cosine"}
    for texture, scenario in {
        "sign_change": node,
        "sea": {"name": "beta", "a": -0.7, "b": 9},
    }.items():
        data = latrecon.mock(scenario, 2 * NU, 1e-4)
        assert latrecon.reconstruct(data, "cosine").texture == texture
