"""Matrices of correlators: their rows, files, projection, mock data and studies."""

import os
from itertools import product
from pathlib import Path

import numpy as np
import pytest
import xarray as xr
from scipy.linalg import eigh

import latrecon
from latrecon import Data, LatreconError
from latrecon.api.result_files import read_results, write_results
from latrecon.cli import main
from latrecon.problem.kernels import load_kernel
from latrecon.problem.problem import Problem
from latrecon.problem.projection import for_method
from latrecon.scenarios.closure import closure_truth
from latrecon.scenarios.populations.members import MemberOptions
from latrecon.scenarios.scores import SCORES
from latrecon.study.formats.batch_file import load_cells
from latrecon.study.jobs import mock_data, reconstruct
from latrecon.study.jobs.read_data import measure

T = np.arange(1.0, 9.0)
LEVELS, Z = np.array([0.4, 0.8]), np.array([[1.0, 0.6], [0.5, -0.9]])
EXACT = np.einsum("in,jn,tn->tij", Z, Z, np.exp(-np.outer(T, LEVELS)))
SAMPLES = EXACT * (1 + 0.01 * np.random.default_rng(0).standard_normal((60, *EXACT.shape)))
ROWS = ((SAMPLES + SAMPLES.swapaxes(2, 3)) / 2)[:, :, [0, 0, 1], [0, 1, 1]].reshape(60, -1)
LAPLACE = load_kernel("laplace")


def assert_is_the_matrix(data, sources="0, 1"):
    np.testing.assert_array_equal(data.points, np.repeat(T, 3))
    assert data.labels["i"].tolist() == [0, 0, 1] * 8 and data.labels["j"].tolist() == [0, 1, 1] * 8
    np.testing.assert_allclose(data.mean, ROWS.mean(axis=0))
    assert data.attrs["sources"] == sources


def test_samples_are_symmetrised_with_their_covariance():
    data = Data.from_samples(T, SAMPLES)
    assert_is_the_matrix(data)
    np.testing.assert_allclose(data.cov, np.cov(ROWS.T) / 60, rtol=1e-8)


@pytest.mark.parametrize("factor", [-1.0, 0.0, 1.3])
def test_a_matrix_far_from_symmetric_is_refused_by_its_elements(factor):
    with pytest.raises(LatreconError, match=r"far from symmetric in the elements \(a, b\) and"):
        Data.from_samples(T, SAMPLES * [[1, 1], [factor, 1]], sources="ab")


def test_errors_of_a_symmetric_mean_are_not_averaged():
    assert np.allclose(Data(T, (EXACT + EXACT.swapaxes(1, 2)) / 2, error=0.1).error, 0.1)
    assert np.allclose(Data(T, SAMPLES[0], error=0.1).error[:3], [0.1, 0.1 / 2**0.5, 0.1])


@pytest.mark.parametrize("order", [(0, 1, 2, 3), (1, 0, 2, 3), (2, 3, 0, 1), (0, 2, 3, 1)])
def test_arrays_in_any_order(tmp_path, order):
    np.savez(tmp_path / "c.npz", corr=SAMPLES.transpose(order), t=T)
    assert_is_the_matrix(latrecon.read(tmp_path / "c.npz", samples="raw"))


def test_netcdf_names_its_axes_and_sources(tmp_path):
    coords = {"t": T, "sink": ["a", "b"], "source": ["a", "b"]}
    array = xr.DataArray(SAMPLES, coords, ("config", "t", "sink", "source"), name="corr")
    array = array.transpose("sink", "t", "source", "config")
    assert_is_the_matrix(Data.from_samples("t", array))
    array.to_netcdf(tmp_path / "c.nc")
    assert_is_the_matrix(latrecon.read(tmp_path / "c.nc", samples="raw"), "a, b")


@pytest.mark.parametrize(
    ("form", "names"), [("1s0.{}{}", "lg"), ("C_{}_{}_re", ["s", "ss"]), ("{}/{}", ["p2", "q10"])]
)
def test_families_of_hdf5_keys(tmp_path, form, names):
    h5py, names = pytest.importorskip("h5py"), sorted(names)
    with h5py.File(path := tmp_path / "c.h5", "w") as file:
        for i, j in product(range(2), repeat=2):
            file[form.format(names[i], names[j])] = SAMPLES[:, :, i, j]
    assert_is_the_matrix(latrecon.read(path, samples="raw", points=T.tolist()), ", ".join(names))
    assert "Weights" in latrecon.read(path, samples="raw").attrs["times_remark"]
    with h5py.File(path, "a") as file:
        file["other"] = SAMPLES[:, :, 0, 0]
    data = latrecon.read(path, samples="raw", points="1:8", dataset=form.format("*", "*"))
    assert_is_the_matrix(data, ", ".join(names))
    with pytest.raises(LatreconError, match="which is no matrix"):
        latrecon.read(path, samples="raw", dataset="*")


def test_gvar_text(tmp_path):
    path = tmp_path / "c.data"
    path.write_text("\n".join(f"C {sample.tolist()}" for sample in SAMPLES))
    assert_is_the_matrix(latrecon.read(path, points="1:8"))
    tags = {f"C.{'ab'[i]}{'ab'[j]}": SAMPLES[:, :, i, j] for i, j in product(range(2), repeat=2)}
    path.write_text("\n".join(f"{tag} {row.tolist()}" for tag in tags for row in tags[tag]))
    assert_is_the_matrix(latrecon.read(path, points="1:8"), "a, b")


def test_pyerrors(tmp_path):
    pe = pytest.importorskip("pyerrors")
    observables = np.empty(EXACT.shape, object)
    for place in np.ndindex(EXACT.shape):
        observables[place] = pe.Obs([SAMPLES[:, *place]], ["ensemble"])
    corr = pe.Corr([None, *observables])
    assert_is_the_matrix(Data(corr))
    pe.input.json.dump_to_json(corr, str(tmp_path / "c"))
    assert_is_the_matrix(data := latrecon.read(tmp_path / "c.json.gz"))
    np.testing.assert_allclose(data.error, ROWS.std(axis=0) / 59**0.5, rtol=0.5)


@pytest.mark.parametrize("state", [0, 1])
def test_projection_agrees_with_the_samples_projected_by_hand(state):
    found = for_method(Data.from_samples(T, SAMPLES), LAPLACE, False, state, (2, 4))
    mean = (SAMPLES + SAMPLES.swapaxes(2, 3)).mean(axis=0) / 2
    vector = eigh(mean[3], mean[1])[1][:, -1 - state]
    by_hand = np.einsum("i,stij,j->st", vector, SAMPLES, vector)
    by_hand *= found.mean[0] / by_hand[:, 0].mean()
    np.testing.assert_allclose(found.mean, by_hand.mean(axis=0))
    np.testing.assert_allclose(found.cov, np.cov(by_hand.T) / 60, rtol=1e-7)
    alone = np.sum(Z[:, state] ** 2) * np.exp(-LEVELS[state] * T)
    assert (np.abs(found.mean - alone) < 4 * found.error).all()


def test_a_periodic_matrix_is_folded_and_projected():
    data = latrecon.mock({"name": "matrix", "extent": 32, "state": 1}, np.arange(1, 32), 0.0)
    kernel = load_kernel({"name": "periodic", "extent": 32})
    assert len(Problem(data, kernel, np.linspace(0, 1, 9)).data) == 16 * 3
    found = for_method(data, kernel)
    np.testing.assert_allclose(found.mean, 1.17 * kernel(found.points, np.array([0.46]))[:, 0])


@pytest.mark.parametrize(
    ("choice", "message"),
    [({"state": 2}, "states 0 to 1"), ({"gevp_times": (4, 2)}, "t0 < t1"),
     ({"gevp_times": (2, 4), "t_min": 3}, "from 3 to 8")],
)  # fmt: skip
def test_bad_choices(choice, message):
    with pytest.raises(LatreconError, match=message):
        latrecon.reconstruct(Data.from_samples(T, SAMPLES), "laplace", "br", **choice)


def test_the_command_and_a_closure_test_take_the_state(tmp_path, capsys):
    np.savez(path := tmp_path / "c.npz", corr=SAMPLES, t=T)
    words = "--samples raw -k laplace -m br --no-errors --state 1 --gevp-times 1,3"
    assert main(["reconstruct", str(path), *words.split()]) == 0
    assert "state 1 of the 2 x 2 matrix" in capsys.readouterr().out
    measured = measure({"path": str(path), "samples": "raw", "kernel": "laplace", "state": 1})
    truth = closure_truth(measured, MemberOptions(index=3))
    assert truth.attrs["projection"].startswith("state 1")
    np.testing.assert_allclose(truth.exact(T), 1.17 * np.exp(-0.8 * T), rtol=0.5)


def test_a_matrix_result_is_stored_and_drawn_beside_a_projected_one(tmp_path):
    data = latrecon.mock("matrix", np.arange(1, 13), 1e-3)
    results = {
        name: latrecon.reconstruct(data, "laplace", name, errors=False) for name in ("poles", "br")
    }
    write_results(results, tmp_path / "both.nc")
    stored = read_results(tmp_path / "both.nc")
    assert stored["poles"]["j"].values.tolist() == [0, 1, 1] * 12
    assert stored["br"].sizes["point"] == 12
    assert latrecon.plot(stored).axes


@pytest.mark.parametrize("method", ["br", "poles"])
def test_a_study_scores_the_state_that_was_fitted(tmp_path, method):
    case = {"scenario": "m", "exact": "c", "seed_name": ["c"]}
    case["setting"] = {"n_points": 12, "nu_max": None, "noise": 1e-4}
    spec = {"scenarios": {"m": {"name": "matrix", "state": 1}}, "cases": {"c": case}}
    mock_data.run(spec, tmp_path / "exact.npz")
    spec |= {"method": method, "draws": [0, 1], "exact": tmp_path / "exact.npz", "grid": {}}
    spec |= {"window": None, "noise_model": "correlated", "seed": 0, "errors": False}
    reconstruct.run(spec | {"keep_curves": 1}, tmp_path / "cells.npz")
    cell = load_cells(tmp_path / "cells.npz")["c", 0]
    assert cell.status == "ok", cell.reason
    assert cell.scores[list(SCORES).index("relative_error")] < 0.02


def test_the_eta_b_matrix():
    path = Path(os.environ.get("LATRECON_TEST_DATA", ""), "lattice/etab-1s0.h5")
    if not path.exists():
        pytest.skip("LATRECON_TEST_DATA has no etab-1s0.h5")
    data = latrecon.read(path, samples="raw", points="1:23")
    assert (len(data), data.n_samples, data.attrs["sources"]) == (230, 113, "d, e, g, l")
    ground = for_method(data, LAPLACE).mean
    assert np.log(ground[4] / ground[14]) / 10 == pytest.approx(0.25616, abs=0.001)
