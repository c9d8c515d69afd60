import numpy as np
import pytest
from scipy.integrate import quad
from scipy.special import logsumexp
from scipy.stats import multivariate_normal, norm

import latrecon
from latrecon import LatreconError
from latrecon.methods import load_method
from latrecon.methods.gp import pdf_process
from latrecon.methods.gp.mesh import unit_mesh
from latrecon.methods.gp.stationary_process import AMPLITUDES
from latrecon.problem.grids import make_grid, midpoints
from latrecon.problem.problem import Problem
from latrecon.scenarios import load_scenario
from latrecon.scenarios.scores import Scorer

NU = np.linspace(0, 10, 12)
GRID = midpoints(0, 1, 200)
CURVES = ("value", "lower", "upper", "stat", "syst")
CORRELATIONS = {
    "squared_exponential": lambda r: np.exp(-(r**2) / 2),
    "matern52": lambda r: (1 + 5**0.5 * r + 5 * r**2 / 3) * np.exp(-(5**0.5) * r),
    "matern32": lambda r: (1 + 3**0.5 * r) * np.exp(-(3**0.5) * r),
    "exponential": lambda r: np.exp(-r),
}


@pytest.fixture(scope="module")
def data():
    return latrecon.mock("pdf_a", NU, noise=1e-3, noise_model="correlated")


def gp(data, grid=GRID, kernel="cosine", **options):
    return latrecon.reconstruct(data, kernel, {"name": "gp", **options}, grid)


def textbook(data, grid, mean, prior):
    """The posterior's mean and covariance, the covariance due to noise, and the evidence."""
    matrix = Problem(data, "cosine", grid).matrix
    gram = matrix @ prior @ matrix.T + data.cov
    gain = np.linalg.solve(gram, matrix @ prior).T
    miss = data.mean - matrix @ mean
    evidence = multivariate_normal(cov=gram, allow_singular=True).logpdf(miss)
    return mean + gain @ miss, prior - gain @ matrix @ prior, gain @ data.cov @ gain.T, evidence


def of_function(function, noise, kernel=np.cos, points=NU):
    exact = np.array([quad(lambda x, t=t: function(x) * kernel(t * x), 0, 1)[0] for t in points])
    return latrecon.Data(points, np.random.default_rng(0).normal(exact, noise), noise)


def covered(result, true, level):
    band = result.sel(level=level)
    return float(((band.lower <= true) & (true <= band.upper)).mean())


@pytest.mark.parametrize("size", [150, 900])
@pytest.mark.parametrize("kind", CORRELATIONS)
def test_fixed_hyperparameters_give_the_textbook_posterior(data, kind, size):
    grid = midpoints(0, 1, size)
    mean = 2 * (1 - grid)
    prior = 1.5**2 * CORRELATIONS[kind](np.abs(grid[:, None] - grid) / 0.3)
    value, total, noise, _ = textbook(data, grid, mean, prior)
    result = gp(data, grid, mean=mean, covariance=kind, amplitude=1.5, length=0.3)
    sigma = np.sqrt(np.diag(total))
    assert np.abs((result.value - value) / sigma).max() < 0.01
    np.testing.assert_allclose(result.upper[1] - result.value, 1.96 * sigma, rtol=0.01)
    np.testing.assert_allclose(result.stat, np.sqrt(np.diag(noise)), rtol=0.01)
    np.testing.assert_allclose(np.hypot(result.stat, result.syst), sigma, rtol=0.01)


def test_a_covariance_function_and_the_correlations_of_the_draws(data):
    def brownian(x, y):
        return 9 * np.minimum(1 - x, 1 - y)

    value, total, *_ = textbook(data, GRID, 0 * GRID, brownian(GRID[:, None], GRID))
    result = gp(data, covariance=brownian, draws=4000)
    np.testing.assert_allclose(result.value, value, atol=1e-6)
    for weights in (GRID**4, GRID > 0.5, GRID < 0.02):
        spread = np.sqrt(weights @ total @ weights)
        sums = result.draws.values @ weights
        assert sums.std() == pytest.approx(spread, rel=0.05)
        assert sums.mean() == pytest.approx(value @ weights, abs=0.06 * spread)


def test_bands_are_the_quantiles_of_the_evidence_weighted_mixture():
    data, grid = latrecon.mock("pdf_b", NU[:4], noise=0.05), midpoints(0, 1, 50)
    unit = CORRELATIONS["matern52"](np.abs(grid[:, None] - grid) / 0.3)
    amplitudes = Problem(data, "cosine", grid).flat_level * AMPLITUDES[:-8]
    means, covariances, _, evidence = map(
        np.array,
        zip(*(textbook(data, grid, 0 * grid, a**2 * unit) for a in amplitudes), strict=True),
    )
    weights = np.exp(evidence - logsumexp(evidence))
    result = gp(data, grid, length=0.3)
    ends = np.vstack([result.lower, result.upper])[:, None]
    shares = weights @ norm.cdf(ends, means, np.sqrt(np.einsum("kii->ki", covariances)))
    assert np.abs(shares.T - [0.16, 0.025, 0.84, 0.975]).max() < 2e-3


def test_the_lattice_of_exponents_is_fine_enough(data, monkeypatch):
    usual = gp(data).sel(x=slice(0.1, 0.9))
    monkeypatch.setattr(pdf_process, "FINE", pdf_process.Cubature.of(15, 0.55))
    finer = gp(data).sel(x=slice(0.1, 0.9))
    sigma = np.hypot(finer.stat, finer.syst)
    assert (abs(usual.value - finer.value) / sigma).max() < 0.15
    assert (abs(usual.upper - finer.upper) / sigma).mean() < 0.1


def test_the_mesh_averages_a_singular_shape():
    truth = load_scenario({"name": "beta", "a": -0.4, "b": 1.5}).truth()
    grid, mesh = make_grid(np.geomspace(1e-4, 0.9, 50), (0, 1)), unit_mesh(80, 1e-12)
    ratio = mesh.averaging(grid.edges) @ (mesh.x**-0.4 * (1 - mesh.x) ** 1.5) / truth.density(grid)
    np.testing.assert_allclose(ratio, np.median(ratio), rtol=1e-4)


def test_calibrated_and_better_than_mem_on_fresh_truths():
    scores = {"gp": [], "mem": []}
    for index in range(1008, 1062):
        scenario = {"name": "pdf_population", "index": index}
        scorer = Scorer(load_scenario(scenario).truth(), GRID)
        for seed, noise in enumerate((1e-2, 1e-3), 2 * index):
            problem = Problem(latrecon.mock(scenario, NU, noise, seed), "cosine", GRID)
            for name, found in scores.items():
                found.append(scorer(load_method(name)(problem), problem))

    def mean(method, score):
        return np.mean([run[score] for run in scores[method]])

    assert 0.61 <= mean("gp", "coverage_68") <= 0.78
    assert mean("gp", "coverage_95") >= 0.92
    assert mean("gp", "rms_error") <= 0.8 * mean("mem", "rms_error")
    assert 4 * mean("gp", "interval_score") <= mean("mem", "interval_score")


def test_it_is_the_default_for_pdfs_and_its_draws_match_its_bands(data):
    assert latrecon.reconstruct(data, "cosine").attrs["method"] == "gp"
    result = gp(data, draws=2000)
    assert covered(result, result.draws, 0.68) == pytest.approx(0.68, abs=0.03)
    assert covered(result, result.draws, 0.95) == pytest.approx(0.95, abs=0.015)


def test_the_band_opens_at_small_x(data):
    result = gp(data, np.geomspace(1e-4, 0.5, 100))
    share = ((result.upper - result.lower)[0] / 2 / result.value).values
    assert share[0] > 0.3
    assert share[0] > 5 * share[-1]


@pytest.mark.parametrize("grid", [np.linspace(0, 1, 2000), np.geomspace(0.05, 0.95, 150)])
def test_the_answer_does_not_depend_on_the_grid(data, grid):
    x = np.linspace(0.1, 0.9, 9)
    first, second = gp(data), gp(data, grid)
    for name in CURVES:
        np.testing.assert_allclose(first[name].interp(x=x), second[name].interp(x=x), atol=2e-3)
    assert float(first.chi2) == pytest.approx(float(second.chi2))


@pytest.mark.parametrize("factor", [1e-18, -1e12])
def test_pdfs_scale_with_the_data(data, factor):
    first = gp(data)
    second = gp(latrecon.Data(NU, factor * data.mean, cov=factor**2 * data.cov))
    np.testing.assert_allclose(second.value / factor, first.value, atol=1e-4)
    end = second.upper if factor > 0 else second.lower
    np.testing.assert_allclose(end / factor, first.upper, atol=1e-4)


def test_spectra_are_the_same_in_mev_and_cover_a_smooth_truth():
    scenario = {"name": "spectrum_population", "index": 0}
    grid, times = np.linspace(0, 4, 300), np.arange(1.0, 33)
    data = latrecon.mock(scenario, times)
    first = gp(data, grid, "laplace")
    second = gp(
        latrecon.Data(times / 1e3, 1e-18 * data.mean, 1e-18 * data.error), 1e3 * grid, "laplace"
    )
    for name in CURVES:
        np.testing.assert_allclose(1e21 * second[name], first[name], atol=1e-3)
    assert first.status == "ok"
    assert covered(first, load_scenario(scenario).truth().density(make_grid(grid)), 0.95) > 0.9


def test_exact_rows_hold_in_every_draw():
    data = latrecon.mock("pdf_b", NU, 1e-2, noise_model={"name": "relative", "exact_origin": True})
    result = latrecon.reconstruct(data, "cosine", "gp", midpoints(0, 1, 2000), sum_rules={1: 0.35})
    masses = result.draws * result.weight
    np.testing.assert_allclose(masses.sum("x"), 1, atol=1e-6)
    np.testing.assert_allclose((masses * result.x).sum("x"), 0.35, atol=1e-4)


@pytest.mark.parametrize(
    "function",
    [
        lambda x: 10 * (0.25 - x) * (1 - x) ** 3,
        lambda x: np.exp(-(((x - 0.25) / 0.1) ** 2)) + np.exp(-(((x - 0.7) / 0.1) ** 2)),
        lambda x: 1 + 0 * x,
        lambda x: 0 * x,
    ],
    ids=["sign change", "two peaks", "flat", "zero"],
)
@pytest.mark.parametrize("kernel", ["cosine", "sine"])
def test_shapes_unlike_a_pdf_are_fitted_and_covered(function, kernel):
    result = gp(of_function(function, 1e-3, getattr(np, kernel[:3])), kernel=kernel)
    assert result.status == "ok"
    assert covered(result, function(GRID), 0.95) > 0.75


@pytest.mark.parametrize("frequency", [1.3, 2.5])
def test_weight_beyond_x_of_one_is_a_poor_fit(frequency):
    mean = 0.5 * latrecon.mock("pdf_a", NU, 0).mean + 0.5 * np.cos(frequency * NU)
    assert gp(latrecon.Data(NU, mean, 1e-3)).status == "poor_fit"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"covariance": "gauss"}, "squared_exponential"),
        ({"covariance": lambda x, y: x - y}, "not finite, symmetric and positive"),
        ({"covariance": lambda x: x}, "a column and a row"),
        ({"covariance": np.minimum, "length": 1}, "leave out `length`"),
        ({"mean": [1, 2]}, "2 values"),
        ({"length": 1e-4}, "raise it"),
        ({"draws": 100_000}, "fewer draws"),
    ],
)
def test_bad_options_name_their_fault(data, options, message):
    with pytest.raises(LatreconError, match=message):
        gp(data, midpoints(0, 1, 2000), **options)
