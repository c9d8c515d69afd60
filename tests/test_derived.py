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
