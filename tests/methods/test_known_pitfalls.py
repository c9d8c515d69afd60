"""Inputs on which other codes have failed their users, for every method that they apply to."""

import numpy as np
import pytest
from method_table import (
    CASES,
    GRIDS,
    PDF_METHODS,
    SPECTRUM_METHODS,
    TABLE,
    assert_same_curve,
    exact,
    integrals,
    noisy,
    run,
    spectrum,
)

import latrecon
from latrecon import derived

MODEL_METHODS = ("br", "mem", "quadratic", "generalized_br")


def correlated(family, noise=1e-3):
    points, mean = exact(family)
    error = noise * np.abs(mean)
    return (
        points,
        mean,
        np.outer(error, error) * 0.98 ** np.abs(np.subtract.outer(*2 * [range(12)])),
    )


@pytest.mark.parametrize(("name", "family"), CASES)
def test_chi2_is_the_textbook_one_for_strongly_correlated_data(name, family):
    points, mean, cov = correlated(family)
    data = latrecon.Data(points, np.random.default_rng(1).multivariate_normal(mean, cov), cov=cov)
    result = run(name, data, family, errors=False)
    miss = result.predicted.values - data.mean
    assert result.chi2 == pytest.approx(miss @ np.linalg.solve(cov, miss), rel=1e-6, abs=1e-8)
    if name in MODEL_METHODS:
        assert result.chi2 < 30
    if "chi2_target" in result.attrs and not result.attrs["equals_default_model"]:
        assert result.chi2 == pytest.approx(result.attrs["chi2_target"], rel=1e-3)


@pytest.mark.parametrize(("name", "family"), CASES)
def test_errors_equal_a_diagonal_covariance(name, family):
    data = noisy(*exact(family))
    diagonal = latrecon.Data(data.points, data.mean, cov=np.diag(data.error**2))
    first, second = (run(name, each, family, errors=False) for each in (data, diagonal))
    assert_same_curve(name, first.value, second.value)


@pytest.mark.parametrize(("name", "family"), CASES)
def test_the_units_of_the_data_do_not_matter(name, family):
    data = noisy(*exact(family))
    plain = run(name, data, family)
    for factor in (1e-18, 1e12):
        scaled = run(
            name, latrecon.Data(data.points, factor * data.mean, factor * data.error), family
        )
        assert_same_curve(name, scaled.value / factor, plain.value)
        assert_same_curve(name, scaled.upper / factor, plain.upper, 10 * TABLE[name].tolerance)


@pytest.mark.parametrize("name", MODEL_METHODS)
@pytest.mark.parametrize("factor", [1e-18, 1e12])
def test_a_default_model_scales_with_the_data(name, factor):
    data, model = noisy(*exact("spectrum")), np.exp(-GRIDS["spectrum"])
    scaled = latrecon.Data(data.points, factor * data.mean, factor * data.error)
    first = run(name, data, "spectrum", options={"default_model": model})
    second = run(name, scaled, "spectrum", options={"default_model": factor * model})
    assert_same_curve(name, second.value / factor, first.value)


@pytest.mark.parametrize("name", SPECTRUM_METHODS)
def test_mev_give_the_same_as_gev(name):
    data = noisy(*exact("spectrum"))
    in_mev = latrecon.Data(data.points / 1000, data.mean, data.error)
    options = {"width": 300.0} if "width" in TABLE[name].options else {}
    mev = run(name, in_mev, "spectrum", grid=1000 * GRIDS["spectrum"], options=options)
    gev = run(name, data, "spectrum")
    assert_same_curve(name, 1000 * mev.value, gev.value)
    assert_same_curve(name, 1000 * mev.upper, gev.upper, 0.02)


def fermionic(t, x):
    return np.exp(-t * x - np.logaddexp(0, -400 * x))


@pytest.mark.parametrize("name", SPECTRUM_METHODS)
def test_no_overflow_at_a_large_extent(name):
    points = np.concatenate([np.arange(12.0), 400 - np.arange(12.0)])
    data = noisy(points, integrals(fermionic, points, lambda x: spectrum(np.abs(x)), -3, 3))
    with np.errstate(over="raise", invalid="raise"):
        kernel = {"name": "fermionic", "extent": 400}
        result = run(
            name, data, "spectrum", kernel, np.linspace(-3, 3, 61), errors=name != "bounds"
        )
    assert np.isfinite(result.value).all()
    # The truth is not of the model's form.
    assert result.status == "ok" or name == "model"
    assert 0.5 < (result.value * result.weight).sum() / (data.mean[0] + data.mean[12]) < 1.5


@pytest.mark.parametrize("name", ["br", "mem"])
def test_no_overflow_at_negative_frequencies(name):
    points = np.linspace(0, 20, 16)
    data = noisy(points, np.exp(-points))
    result = run(name, data, "spectrum", grid=np.linspace(-40, 4, 881), errors=False)
    assert derived.moments(result, [0, 1]).value.values == pytest.approx([1, 1], rel=0.01)


def bosonic(t, x):
    return x * np.cosh(x * (t - 8)) / np.sinh(8 * x)


@pytest.mark.parametrize("name", SPECTRUM_METHODS)
def test_bosonic_grids_with_without_and_near_zero_agree(name):
    points = np.arange(1.0, 9.0)
    data, kernel = (
        noisy(points, integrals(bosonic, points, spectrum, 0, 3)),
        {"name": "bosonic", "extent": 16},
    )
    grid = GRIDS["spectrum"]
    at, near, away = (
        run(name, data, "spectrum", kernel, np.append(first, grid[1:]), errors=False).value
        for first in (0.0, 1e-14, 1e-3)
    )
    assert_same_curve(name, near, at)
    assert_same_curve(name, away, at, 0.05)


def periodic(t, x):
    return np.exp(-t * x) + np.exp((t - 16) * x)


@pytest.mark.parametrize("name", SPECTRUM_METHODS)
def test_a_symmetric_correlator_is_folded(name):
    points, kernel = np.arange(1.0, 9.0), {"name": "periodic", "extent": 16}
    mean = integrals(periodic, points, spectrum, 0, 3)
    samples = np.random.default_rng(2).normal(mean, 1e-2 * mean, (200, 8))
    half = latrecon.Data.from_samples(points, samples)
    whole = latrecon.Data.from_samples(np.arange(1, 16), np.hstack([samples, samples[:, -2::-1]]))
    first, second = (run(name, data, "spectrum", kernel, errors=False) for data in (whole, half))
    assert_same_curve(name, first.value, second.value)
    assert first.attrs["covariance_treatment"] == second.attrs["covariance_treatment"]


@pytest.mark.parametrize(("name", "family"), CASES)
def test_fewer_samples_than_points(name, family):
    points, mean, cov = correlated(family, 1e-2)
    data = latrecon.Data.from_samples(
        points, np.random.default_rng(3).multivariate_normal(mean, cov, 7)
    )
    result = run(name, data, family, errors=False)
    assert result.attrs["covariance_treatment"] != "none"
    # The truth is not of the ansatz's form.
    assert result.status == "ok" or name == "ansatz"
    if TABLE[name].fits:
        assert np.abs(result.predicted / mean - 1).median() < 0.03


@pytest.mark.parametrize("name", [name for name in PDF_METHODS if name != "backus_gilbert"])
def test_zero_error_is_an_exact_constraint(name):
    points, mean = exact("pdf")
    data = noisy(points, mean / mean[0], 1e-2)
    data = latrecon.Data(points, np.append(1, data.mean[1:]), np.append(0, data.error[1:]))
    result = run(name, data, "pdf", errors=False)
    assert result.predicted[0] == pytest.approx(1, abs=1e-6)
    assert result.chi2 < (200 if name == "ansatz" else 60)
    if name != "bounds":
        assert (result.value * result.weight).sum() == pytest.approx(1, abs=2e-3)


@pytest.mark.parametrize("name", ["br", "mem", "quadratic", "generalized_br", "gp"])
def test_a_sum_rule_is_obeyed(name):
    total = integrals(lambda _t, x: x**0, np.zeros(1), spectrum, 0, 3).item()
    result = run(name, noisy(*exact("spectrum")), "spectrum", sum_rules={0: total}, errors=False)
    assert (result.value * result.weight).sum() == pytest.approx(total, rel=1e-6)


@pytest.mark.parametrize("name", ["br", "mem"])
@pytest.mark.parametrize("bad", [0.0, -1.0])
def test_a_default_model_that_is_not_positive_is_refused(name, bad):
    model = np.where(np.arange(100) == 40, bad, 1.0)
    with pytest.raises(latrecon.LatreconError, match=r"default_model\[40\].*positive"):
        run(name, noisy(*exact("pdf")), "pdf", options={"default_model": model})


@pytest.mark.parametrize(("name", "family"), CASES)
def test_an_uneven_grid_gives_the_same_physics(name, family):
    data, even = noisy(*exact(family)), GRIDS[family]
    uneven = np.geomspace(1e-4, even[-1], 600)
    first, second = (run(name, data, family, grid=grid, errors=False) for grid in (even, uneven))
    centres = np.linspace(0.2, 0.6, 5) * even[-1]
    smeared = [derived.smear(each, 0.08 * even[-1], centres).value for each in (first, second)]
    assert_same_curve(name, *smeared, max(0.05, TABLE[name].tolerance))
