"""Copies, mirror images, ranges of times, and halves that disagree."""

import numpy as np
import pytest

import latrecon
from latrecon import Data, LatreconError, derived
from latrecon.problem.problem import Problem

NU, T = np.arange(1.0, 9.0), np.arange(32.0)
PERIODIC = {"name": "periodic", "extent": 32}
COSH, SINH = (np.exp(-0.4 * T) + sign * np.exp(-0.4 * (32 - T)) for sign in (1, -1))
WAVES = {
    "cosine": ("cosine", 1, np.sin(NU) / NU),
    "sine": ("sine", -1, (1 - np.cos(NU)) / NU),
    "own": (lambda t, x: np.sin(t * x) * (1 + 0 * x), -1, (1 - np.cos(NU)) / NU),
}
GRID = (np.arange(50) + 0.5) / 50


def information(data, kernel, grid=GRID):
    matrix = Problem(data, kernel, grid).white_matrix
    return matrix.T @ matrix


def noisy(points, mean, relative=1e-3):
    noise = np.random.default_rng(0).standard_normal(mean.size)
    return Data(points, mean * (1 + relative * noise), relative * np.abs(mean))


@pytest.mark.parametrize("correlated", [False, True])
@pytest.mark.parametrize("wave", WAVES)
def test_mirrored_and_repeated_rows_count_once(wave, correlated):
    kernel, parity, exact = WAVES[wave]
    samples = exact + 0.1 * np.random.default_rng(1).standard_normal((300, 8))
    once = Data.from_samples(NU, samples)
    points = np.concatenate([-NU, NU, NU[:2]])
    often = Data.from_samples(points, np.hstack([parity * samples, samples, samples[:, :2]]))
    if not correlated:
        once, often = (Data(data.points, data.mean, data.error) for data in (once, often))
    first, second = (latrecon.reconstruct(d, kernel, "quadratic", GRID) for d in (once, often))
    for name in ("value", "stat", "chi2"):
        np.testing.assert_allclose(second[name], first[name], rtol=1e-5)
    np.testing.assert_allclose(second.predicted[:8], parity * first.predicted, rtol=1e-6)
    assert "18 rows count as 8" in second.attrs["merged"]
    assert "merged" not in first.attrs


@pytest.mark.parametrize("kernel", ["cosine", "laplace", PERIODIC])
def test_independent_measurements_at_one_point_add_up(kernel):
    precise, rough = noisy(T, COSH), noisy(T, COSH, 0.1)
    both = Data(np.tile(T, 2), np.append(precise.mean, rough.mean), [*precise.error, *rough.error])
    expected = information(precise, kernel) + information(rough, kernel)
    np.testing.assert_allclose(information(both, kernel), expected, atol=1e-9 * expected.max())


def test_equal_values_at_different_points_are_no_copies():
    for kernel in ("laplace", lambda t, x: np.exp(-t * x)):
        assert len(Problem(Data(T, np.ones(32), 0.1), kernel, [0.0, 2.0]).data) == 32


@pytest.mark.parametrize(
    "kernel", [PERIODIC, lambda t, x: np.exp(-t * x) + np.exp((t - 32) * x)], ids=["named", "own"]
)
def test_halves_that_were_symmetrised_count_once(kernel):
    half = noisy(T[:17], COSH[:17])
    rows = np.minimum(T, 32 - T).astype(int)
    whole = Data(T, half.mean[rows], half.error[rows])
    np.testing.assert_allclose(information(whole, kernel), information(half, kernel), rtol=1e-9)


def test_folding_samples_is_the_same_as_folding_their_covariance():
    samples = COSH * (1 + 0.01 * np.random.default_rng(2).standard_normal((400, 32)))
    by_hand = Data.from_samples(T[:17], ((samples + samples[:, -np.arange(32)]) / 2)[:, :17])
    folded = Problem(Data.from_samples(T, samples), PERIODIC, GRID).data
    np.testing.assert_allclose(folded.mean, by_hand.mean, rtol=1e-12)
    np.testing.assert_allclose(folded.cov, by_hand.cov, rtol=1e-8)


def test_a_contact_term_is_cut_from_both_ends():
    data = noisy(T, COSH * np.where(np.minimum(T, 32 - T) < 2, 0.5, 1))
    with pytest.raises(LatreconError, match="t_min=2"):
        latrecon.reconstruct(data, PERIODIC, errors=False)
    marked = Data(T, data.mean, data.error, attrs={"t_min": 2})
    for given, options in ((data, {"t_min": 2}), (marked, {}), (data.take(T >= 2), {})):
        result = latrecon.reconstruct(given, PERIODIC, errors=False, **options)
        np.testing.assert_array_equal(result.point, T[2:31])
        assert derived.peaks(result)["position"][0] == pytest.approx(0.4, abs=1e-3)
        assert "left out t = 31" in result.attrs["merged"]


@pytest.mark.parametrize(
    ("kernel", "first", "options", "expected"),
    [
        (PERIODIC, 2, {"t_min": 0}, T[2:]),
        (PERIODIC, 16, {}, T[16:]),
        (PERIODIC, 0, {"t_max": 3}, [0, 1, 2, 3, 29, 30, 31]),
        ("laplace", 0, {"t_min": 1, "t_max": 3}, [1, 2, 3]),
    ],
)
def test_the_range_of_times(kernel, first, options, expected):
    data = noisy(T, COSH).take(first <= T)
    result = latrecon.reconstruct(data, kernel, "quadratic", GRID, False, **options)
    np.testing.assert_array_equal(result.point, expected)


def test_a_sinh_part_is_named_and_can_be_folded_away():
    data = noisy(T, COSH + 0.05 * SINH)
    with pytest.raises(LatreconError, match=r"5.*% .* sinh.*--fold always") as refusal:
        latrecon.reconstruct(data, PERIODIC)
    assert "`extent`" not in str(refusal.value)
    found = derived.peaks(latrecon.reconstruct(data, PERIODIC | {"fold": "always"}, errors=False))
    np.testing.assert_allclose([found["position"], found["weight"]], [[0.4], [1.0]], rtol=3e-3)


def test_other_causes_of_asymmetry_are_told_apart():
    for points, mean, message in [(T, SINH, "odd about extent/2"), (T + 1, COSH, "extent of 34")]:
        with pytest.raises(LatreconError, match=message):
            latrecon.reconstruct(noisy(points, mean), PERIODIC)
