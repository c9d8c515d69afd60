"""The solver converges on ordinary problems. ordinary_problems.py, as a script, runs thousands."""

import time

import numpy as np
import pytest
from ordinary_problems import draw, methods, outcome

import latrecon
from latrecon import derived
from latrecon.problem.problem import Problem


@pytest.mark.parametrize("seed", range(40))
def test_an_ordinary_problem_is_solved(seed):
    case = draw(seed)
    for method in methods(seed):
        kind, detail = outcome(case, method)
        assert kind == "ok", f"{case.label}: {detail}"


@pytest.mark.parametrize("seed", [423, 1148, 2124, 3832, 100237, 201560])
def test_a_hard_problem_is_solved_by_both_priors(seed):
    """In order: two late windows, a model that fits, a path that invites cycles, a near jump of
    chi^2 in alpha, and a peak that must travel far after the barrier has fallen."""
    assert [outcome(draw(seed), method)[0] for method in ("br", "mem")] == ["ok", "ok"]


def test_mem_is_stationary_where_the_default_model_all_but_vanishes():
    x, times = np.linspace(0.05, 2.95, 30), np.arange(10.0)
    kernel, model = np.exp(-np.outer(times, x)), np.where(x < 1, 1.0, 1e-12)
    mean = kernel @ np.exp(-x) * 0.1
    data = latrecon.Data(times, mean, 1e-3 * mean)
    method = {"name": "mem", "default_model": model, "alpha": 10.0}
    result = latrecon.reconstruct(data, "laplace", method, x, errors=False)
    force = (mean - result.predicted.values) / data.error**2 @ kernel
    filled = result.value.values > 1e-2
    assert filled[x > 1].any()
    np.testing.assert_allclose(np.log(result.value / model)[filled], force[filled] / 10, atol=0.01)


def weight_and_position(result, low, high):
    x, mass = result.x.values, (result.value * result.weight).values
    inside = (low < x) & (x < high)
    return mass[inside].sum(), np.average(x[inside], weights=mass[inside])


@pytest.mark.parametrize("method", ["br", "mem"])
@pytest.mark.parametrize(("first", "excited"), [(10, 800.0), (15, 2e4), (20, 3e5)])
def test_a_late_window_with_a_heavy_excited_state(method, first, excited):
    times = first + np.arange(16.0)
    exact = np.exp(-0.4 * times) + excited * np.exp(-times)
    data = latrecon.Data(times, np.random.default_rng(0).normal(exact, 1e-3 * exact), 1e-3 * exact)
    result = latrecon.reconstruct(data, "laplace", method)
    assert result.status == "ok" and result.attrs["precision"] == "double"
    assert weight_and_position(result, 0.3, 0.5) == pytest.approx((1, 0.4), rel=0.05)
    assert weight_and_position(result, 0.8, 1.3) == pytest.approx((excited, 1), rel=0.15)


def principal_correlator(rounding):
    """Jackknife samples of C(t)/C(0), whose first point is 1 up to `rounding`."""
    random, times = np.random.default_rng(1), np.arange(14)
    exact = 0.96 * np.exp(-0.4 * times) + 0.04 * np.exp(-1.3 * times)
    raw = exact * (1 + 0.01 * random.standard_normal((200, times.size)))
    samples = (raw.sum(axis=0) - raw) / 199
    samples /= samples[:, :1]
    samples[:, 0] += rounding * random.standard_normal(200)
    return latrecon.Data.from_samples(times, samples, kind="jackknife")


@pytest.mark.parametrize("rounding", [0, 2e-16, 1e-14, 1e-12])
@pytest.mark.parametrize("method", ["br", "mixture"])
def test_a_point_with_an_error_at_rounding_level_is_exact(rounding, method):
    data = principal_correlator(rounding)
    assert Problem(data, "laplace").n_measured == 13
    result = latrecon.reconstruct(data, "laplace", method)
    assert result.status == "ok" and result.attrs.get("precision") in ("double", None)
    assert result.predicted[0] == pytest.approx(1, abs=1e-8)
    peaks = derived.peaks(result)
    assert peaks.position[0] == pytest.approx(0.4, abs=0.003)


def test_data_that_are_all_very_precise_keep_their_errors():
    times = np.arange(8.0)
    data = latrecon.Data(times, np.exp(-times), 1e-11 * np.exp(-times))
    np.testing.assert_array_equal(Problem(data, "laplace").whiten.scale, data.error)


@pytest.mark.parametrize("noise", [1e-3, 1e-6])
def test_data_that_no_spectrum_fits_are_refused_quickly(noise):
    times = np.arange(96.0)
    mean = np.exp(-0.3 * times) - 0.5 * np.exp(-0.6 * times)
    start = time.process_time()
    with pytest.raises(latrecon.LatreconError, match="no positive function"):
        latrecon.reconstruct(latrecon.Data(times, mean, noise * mean), "laplace")
    assert time.process_time() - start < 2
