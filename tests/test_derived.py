import numpy as np
import pytest
import xarray as xr
from scipy.stats import norm

import latrecon
from latrecon import derived

GRID = (np.arange(200) + 0.5) / 200


def test_the_zeroth_moment_has_the_error_of_the_first_point():
    """Pointwise errors are far larger, so this holds only if correlations are respected."""
    data = latrecon.mock("pdf_a", np.linspace(0, 10, 12), noise=1e-3)
    method = {"name": "quadratic", "alpha": 1e-6, "default_model": "flat"}
    result = latrecon.reconstruct(data, "cosine", method, GRID)
    moment = derived.moments(result, [0]).squeeze()
    assert moment.value == pytest.approx(data.mean[0], abs=3 * data.error[0])
    assert 0.3 * data.error[0] < moment.stat <= 1.01 * data.error[0]
    assert (result.stat * result.weight).sum() > 10 * moment.stat


def test_a_smeared_pole_is_a_gaussian():
    times = np.arange(16.0)
    data = latrecon.Data(times, 2 * np.exp(-0.7 * times), 2e-5 * np.exp(-0.7 * times))
    result = latrecon.reconstruct(data, "laplace", "br", np.linspace(0, 3, 601))
    smeared = derived.smear(result, 0.2, [0.5, 0.7, 1.0])
    np.testing.assert_allclose(smeared.value, 2 * norm.pdf([0.5, 0.7, 1.0], 0.7, 0.2), rtol=2e-3)
    (peak,) = (derived.peaks(result).isel(peak=i) for i in derived.peaks(result).peak.values)
    assert (peak.position, peak.weight) == pytest.approx((0.7, 2), rel=1e-3)
    assert peak.width_error >= peak.width


def potential(scenario, grid, seed, size=128, noise=1e-5):
    data = latrecon.mock(scenario, np.arange(size) / size / 0.6291, noise=noise, seed=seed)
    return derived.potential(latrecon.reconstruct(data, "laplace", "br", grid))


def test_the_lines_potential_is_within_its_error():
    grid = np.linspace(-15.7, 15.7, 1200)
    found = xr.concat([potential("htl_line", grid, seed) for seed in range(5)], "seed")
    assert (abs(found.re_v + 0.592924) < 2 * found.re_v_error).all()
    assert (abs(found.im_v + 0.134723) < 2 * found.im_v_error).all()
    assert found.re_v_error.median() < 0.05 and found.im_v_error.median() < 0.1


def test_the_loops_error_shows_that_its_width_is_unknown():
    found = potential("htl_loop", np.linspace(-126, 189, 1000), 0)
    assert abs(found.im_v + 0.134723) < 2 * found.im_v_error
    assert found.im_v_error > 0.134723


@pytest.mark.parametrize(
    "method", ["gp", {"name": "positive_sampling", "points": 20, "chains": 2, "draws": 300}]
)
def test_stat_is_the_response_to_the_noise_and_syst_the_rest(method):
    nu = np.array([0.8, 1.6, 2.4])
    exact = latrecon.mock("beta", nu, noise=0).mean

    def solve(shift):
        data = latrecon.Data(nu, exact + 0.01 * shift, 0.01)
        return latrecon.reconstruct(data, "cosine", method, GRID, sum_rules={0: 1})

    def mean_x(shift):
        return derived.moments(solve(shift), [1]).value.item()

    response = [(mean_x(step) - mean_x(-step)) / 2 for step in np.eye(3)]
    result = solve(0)
    moment = derived.moments(result, [1]).squeeze()
    assert moment.stat == pytest.approx(np.linalg.norm(response), rel=0.2)
    posterior = (result.draws * result.weight * result.x).sum("x").std().item()
    assert moment.error == pytest.approx(posterior, rel=0.1) and moment.syst > moment.stat / 2
    # Earlier versions stored no noise_draws.
    assert derived.moments(result.drop_vars("noise_draws"), [1]).error == pytest.approx(posterior)


@pytest.mark.parametrize(
    ("method", "kernel"), [("br", "laplace"), ("mem", "laplace"), ("neural_network", "cosine")]
)
def test_the_stored_curves_are_those_behind_the_band(method, kernel):
    points = np.arange(12.0)
    data = latrecon.Data(points, np.exp(-0.5 * points), 1e-3 * np.exp(-0.5 * points))
    if kernel == "cosine":
        data = latrecon.mock("beta", points, noise=1e-2)
    result = latrecon.reconstruct(data, kernel, method, GRID * (3 if kernel == "laplace" else 1))
    # So narrow a Gaussian picks out single bins.
    bins = derived.smear(result, 1e-5)
    unit = result.weight * norm.pdf(0, scale=1e-5)
    for part in ("stat", "syst"):
        np.testing.assert_allclose(bins[part] / unit, result[part], rtol=1e-6, atol=1e-12)


def test_an_even_function_is_smeared_with_its_mirror_image():
    data = latrecon.Data(np.arange(1.0, 9), np.ones(8), 0.1)
    kernel = {"name": "bosonic", "extent": 16}
    result = latrecon.reconstruct(data, kernel, "backus_gilbert", GRID * 4, errors=False)
    result["value"][:] = 0.01
    np.testing.assert_allclose(derived.smear(result, 0.25, [0, 0.2, 2]).value, 0.01, rtol=1e-3)
