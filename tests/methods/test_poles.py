"""Energy levels of known towers and matrices, and of real correlators."""

import os
from pathlib import Path

import numpy as np
import pytest
import xarray as xr
from scipy.optimize import curve_fit

import latrecon
from latrecon import derived
from latrecon.methods import load_method
from latrecon.problem.problem import Problem
from latrecon.scenarios import load_scenario
from latrecon.scenarios.scores import Scorer

T = np.arange(1.0, 25.0)
STAGGERED = {"name": "tower", "oscillating": [(0.6, -0.2)]}


def fitted(data, kernel="laplace", **options):
    result = latrecon.reconstruct(data, kernel, {"name": "poles", **options})
    return result, derived.peaks(result)


def assert_within(values, errors, truth, sigmas=3):
    size = len(truth)
    assert (np.abs(values[:size] - truth) < sigmas * errors[:size]).all()


def two_states(t, e0, e1, a0, a1):
    return a0 * np.exp(-e0 * t) + a1 * np.exp(-e1 * t)


def measured(mean, noise=1e-4):
    error = noise * np.abs(mean)
    return latrecon.Data(T, np.random.default_rng(0).normal(mean, error), error)


@pytest.mark.parametrize("weight", [0.7, -0.7])
def test_one_fit_is_the_textbook_one(weight):
    data = measured(two_states(T, 0.3, 0.8, 1.0, weight))
    best, cov = curve_fit(two_states, T, data.mean, [0.3, 0.8, 1, weight], data.error, True)
    _, table = fitted(data, first_time="fixed", max_states=2)
    errors = np.sqrt(np.diag(cov))
    assert_within(np.append(table.position, table.weight), errors, best, 0.1)
    np.testing.assert_allclose(np.append(table.position_error, table.weight_error), errors, 0.02)


def test_errors_cover_the_two_lowest_levels():
    pulls = []
    for seed in range(30):
        _, table = fitted(latrecon.mock("tower", T, 1e-4, seed), draws=2)
        pulls.append((table.position[:2] - [0.4, 0.9]) / table.position_error[:2])
    assert ((np.abs(pulls) < 2).mean(axis=0) >= 0.85).all()
    assert (np.std(pulls, axis=0) > 0.3).all()


def test_a_contact_term_is_left_out_and_not_held_against_the_fit():
    mean = two_states(T, 0.3, 0.8, 1.0, 0.7) * np.where(T <= 2, [0.5, 1.3] * 12, 1)
    result, table = fitted(measured(mean))
    assert result.status == "ok" and result.first_time >= 3 and not result.oscillating_states
    assert_within(table.position, table.position_error, [0.3, 0.8])


def test_oscillating_states_are_found_and_can_be_forbidden():
    data = latrecon.mock(STAGGERED, T, 1e-5)
    result, table = fitted(data)
    assert_within(table.position, table.position_error, [0.4, 0.9])
    assert_within(result.oscillating_energy, result.oscillating_energy_error, [0.6])
    assert_within(result.oscillating_weight, result.oscillating_weight_error, [-0.2])
    assert fitted(data, oscillating=False, max_states=4)[0].status == "poor_fit"


def test_oscillating_states_are_not_invented_but_can_be_forced():
    data = latrecon.mock("tower", T)
    assert fitted(data)[0].oscillating_states == 0
    assert fitted(data, oscillating=True)[0].oscillating_states == 1
    with pytest.raises(latrecon.LatreconError, match="whole multiples"):
        fitted(latrecon.mock("tower", T**1.1), oscillating=True)


def test_a_matrix_gives_two_close_levels_and_their_overlaps(tmp_path):
    energies, z = np.array([0.40, 0.46]), np.array([[0.8, -0.4], [0.3, 0.7]])
    i, j = (np.repeat(index, T.size) for index in np.triu_indices(2))
    t = np.tile(T, 3)
    mean = (z[i] * z[j] * np.exp(-np.outer(t, energies))).sum(axis=1)
    error = 1e-3 * np.exp(-0.4 * t)
    noisy = np.random.default_rng(0).normal(mean, error)
    result, table = fitted(latrecon.Data(t, noisy, error, labels={"i": i, "j": j}))
    assert mean.min() < 0 and table.sizes["peak"] == 2 and table.position_error.max() < 0.005
    assert_within(table.position, table.position_error, energies)
    assert_within(result.overlap, result.overlap_error, z.T)
    result.to_netcdf(tmp_path / "result.nc")
    xr.testing.assert_identical(derived.peaks(xr.load_dataset(tmp_path / "result.nc")), table)


def test_levels_on_both_sides_of_zero():
    kernel = {"name": "fermionic", "extent": 10}
    scenario = {"name": "tower", "kernel": kernel, "levels": [(-1, 0.3), (0.5, 0.3), (2, 0.4)]}
    _, table = fitted(latrecon.mock(scenario, np.linspace(0, 10, 41)), kernel)
    assert_within(table.position, table.position_error, [-1, 0.5, 2])


def test_noise_has_no_level():
    result, table = fitted(latrecon.Data(T, np.random.default_rng(0).normal(size=T.size), 1.0))
    assert table.sizes["peak"] == 0 and "no level" in result.summary


def test_a_study_scores_the_listed_levels():
    truth = load_scenario(STAGGERED).truth()
    data = latrecon.mock(STAGGERED, truth.points(24, None), 1e-6)
    problem = Problem(data, truth.kernel, truth.grid)
    estimate = load_method("poles")(problem)
    scores = Scorer(truth, problem.grid)(estimate, problem)
    ground = estimate.listed_peaks[0]
    assert scores["missed_peaks"] == scores["spurious_peaks"] == 0
    assert scores["position_pull"] == abs(ground.position - 0.4) / ground.position_error


@pytest.mark.skipif("LATRECON_TEST_DATA" not in os.environ, reason="needs real data")
def test_the_staggered_ds_meson():
    import h5py

    with h5py.File(Path(os.environ["LATRECON_TEST_DATA"]) / "lattice/etas-Ds.h5") as file:
        data = latrecon.Data.from_samples(np.arange(64), file["Ds"][:])
    result, table = fitted(data, {"name": "periodic", "extent": 64})
    assert result.oscillating_states and table.position_error[0] < 2 * 0.00016
    assert_within(table.position, table.position_error, [1.20165], 1)
