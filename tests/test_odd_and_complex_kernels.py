"""The antiperiodic and Matsubara kernels, the constant term, and the refusals that name them."""

import numpy as np
import pytest

import latrecon
from latrecon import Data, LatreconError, derived
from latrecon.cli import main
from latrecon.problem.kernels import load_kernel
from latrecon.problem.problem import Problem

T = np.arange(1.0, 32.0)
COSH, SINH = (np.exp(-0.15 * T) + sign * np.exp(-0.15 * (32 - T)) for sign in (1, -1))
ODD, EVEN = ({"name": name, "extent": 32} for name in ("antiperiodic", "periodic"))
FREQUENCIES = (2 * np.arange(30) + 1) * np.pi / 20


def noisy(mean, points=T, error=1e-4):
    return Data(points, mean + error * np.random.default_rng(1).normal(size=mean.size), error)


def bethe(frequencies):
    return 2j * (frequencies - np.sign(frequencies) * np.hypot(frequencies, 1))


def test_a_sinh_correlator_gives_its_mass():
    result = latrecon.reconstruct(noisy(SINH), ODD, "br", errors=False)
    found = derived.peaks(result)
    np.testing.assert_allclose([found["position"], found["weight"]], [[0.15], [1]], rtol=5e-3)
    np.testing.assert_allclose(result["predicted"], SINH, atol=3e-4)
    assert result.attrs["n_data"] == 15


def test_odd_halves_are_subtracted_with_their_covariance():
    cov = 1e-8 * 0.9 ** np.abs(T - T[:, None])
    half = Problem(Data(T, SINH, cov=cov), ODD, [0.1, 0.2]).data
    folding = (np.eye(31) - np.eye(31)[::-1])[:15] / 2
    np.testing.assert_allclose(half.mean, SINH[:15])
    np.testing.assert_allclose(half.cov, folding @ cov @ folding.T)


def test_the_odd_kernel_keeps_its_digits_near_zero():
    np.testing.assert_allclose(load_kernel(ODD)(T, [1e-14])[:, 0], 1e-14 * (32 - 2 * T))


@pytest.mark.parametrize(
    ("data", "kernel", "remedy"),
    [
        (noisy(SINH), EVEN, "kernel antiperiodic"),
        (noisy(SINH[:15], T[:15]), EVEN, "kernel antiperiodic"),
        (noisy(COSH), ODD, "kernel periodic"),
        (noisy(COSH[:16], T[:16]), ODD, "does not vanish.*kernel periodic"),
        (noisy(-SINH), ODD, "--scale -1"),
        (noisy(COSH**3 - 0.05), EVEN, "--constant"),
        (noisy(np.exp(-0.3 * T) + (-1) ** T * np.exp(-0.4 * T) / 2), "laplace", "method poles"),
        (noisy(np.exp(-0.3 * T) - 3 * np.exp(-0.6 * T)), "laplace", "change sign.*quadratic"),
        (Data(FREQUENCIES, -bethe(FREQUENCIES), 1e-4), "matsubara", "--scale -1"),
        (Data(np.arange(30), bethe(FREQUENCIES), 1e-4), "matsubara", "not their numbers"),
        (Data(FREQUENCIES, bethe(FREQUENCIES).imag, 1e-4), "matsubara", "data are real"),
    ],
)
def test_a_refusal_names_what_fits(data, kernel, remedy):
    with pytest.raises(LatreconError, match=remedy):
        latrecon.reconstruct(data, kernel, "br", errors=False)


def test_a_constant_term_is_found():
    spec = {"name": "peaks", "kernel": EVEN, "peaks": [{"position": 0.4}], "constant": -0.002}
    data = latrecon.mock(spec, T, 1e-6, noise_model="absolute")
    result = latrecon.reconstruct(data, EVEN | {"constant": True}, "br", errors=False)
    assert result["unknown_value"].item() == pytest.approx(-0.002, rel=0.05)


@pytest.mark.parametrize("model", ["relative", "correlated"])
def test_mock_matsubara_data_match_the_closed_form(model):
    exact = bethe(FREQUENCIES)
    np.testing.assert_allclose(
        latrecon.mock("semicircle", FREQUENCIES, 0).mean, [*exact.real, *exact.imag], atol=1e-10
    )
    data = latrecon.mock("semicircle", FREQUENCIES, 1e-4, noise_model=model)
    np.testing.assert_allclose(data.error[:30], data.error[30:])
    assert not data.cov[:30, 30:].any()


def test_conjugate_frequencies_count_once():
    both = np.append(-FREQUENCIES, FREQUENCIES)
    assert len(Problem(Data(both, bethe(both), 1e-4), "matsubara", [0.0, 1.0]).data) == 60


def test_a_semicircle_is_recovered_from_a_file(tmp_path, capsys):
    data = latrecon.mock("semicircle", FREQUENCIES, 1e-4, noise_model="absolute")
    np.savetxt(tmp_path / "g.txt", np.c_[FREQUENCIES, data.mean.reshape(2, 30).T, data.error[:30]])
    words = f"reconstruct {tmp_path}/g.txt -k matsubara -o {tmp_path}/f.csv --no-plot --no-errors"
    assert main(words.split()) != 0
    assert "--value-column 2,3" in capsys.readouterr().err
    assert main([*words.split(), "--value-column", "2,3", "--error-column", "4"]) == 0
    table = np.genfromtxt(tmp_path / "f.csv", delimiter=",", names=True)
    true = 2 / np.pi * np.sqrt(np.maximum(1 - table["x"] ** 2, 0))
    assert np.trapezoid(np.abs(table["value"] - true), table["x"]) < 0.15
