"""What holds for every method."""

import json
from functools import cache

import numpy as np
import pytest
import xarray as xr
from method_table import CASES, GRIDS, PDF_METHODS, TABLE, exact, noisy, pdf, run
from scipy.stats import norm

import latrecon
from latrecon import derived


@cache
def standard(name, family, noise=1e-3):
    return run(name, noisy(*exact(family), noise), family)


def pdf_error(result):
    x = result.x.values
    truth = pdf(x)
    if result.attrs["method"] == "bounds":
        truth = norm.pdf(x[:, None], x, 0.3) @ truth / x.size
    return np.sqrt(np.mean((result.value.values - truth)[10:90] ** 2))


@pytest.mark.parametrize(("name", "family"), CASES)
def test_result_schema(name, family, tmp_path):
    result = standard(name, family)
    np.testing.assert_array_equal(result.x, GRIDS[family])
    assert list(result.level) == [0.68, 0.95]
    assert result.lower.dims == result.upper.dims == ("level", "x")
    assert result.predicted.dims == ("point",)
    for variable in ("value", "weight", "stat", "syst", "lower", "upper", "predicted", "chi2"):
        assert np.isfinite(result[variable]).all()
    assert (result.lower.diff("level") <= 0).all() and (result.upper.diff("level") >= 0).all()
    assert (result.lower <= result.upper).all() and result.stat.max() > 0
    assert result.status == "ok" or name == "ansatz"
    assert result.value.attrs["units"] and result.attrs["format_version"] == 1
    assert json.loads(result.attrs["method_options"]).items() >= TABLE[name].options.items()
    result.to_netcdf(tmp_path / "result.nc")
    xr.testing.assert_identical(xr.load_dataset(tmp_path / "result.nc"), result)


@pytest.mark.parametrize(("name", "family"), CASES)
def test_the_same_call_gives_the_same_result(name, family):
    xr.testing.assert_equal(run(name, noisy(*exact(family)), family), standard(name, family))


@pytest.mark.parametrize(("name", "family"), CASES)
def test_skipping_the_bands_keeps_the_estimate(name, family):
    quick = run(name, noisy(*exact(family)), family, errors=False)
    np.testing.assert_allclose(quick.value, standard(name, family).value, rtol=1e-9, atol=1e-12)


@pytest.mark.parametrize("name", PDF_METHODS)
def test_defaults_recover_a_pdf(name):
    assert pdf_error(standard(name, "pdf")) < TABLE[name].rms


@pytest.mark.parametrize("name", PDF_METHODS)
def test_better_data_give_a_better_result(name):
    assert pdf_error(standard(name, "pdf")) < pdf_error(standard(name, "pdf", 1e-1))


@pytest.mark.parametrize("name", [name for name in PDF_METHODS if name not in ("ansatz", "bounds")])
def test_the_first_moment_is_within_its_error(name):
    moment = derived.moments(standard(name, "pdf"), [1]).squeeze()
    x = (np.arange(10_000) + 0.5) / 10_000
    assert abs(moment.value - np.mean(x * pdf(x))) < 4 * moment.error + 0.01 * moment.value


@pytest.mark.parametrize(
    ("name", "family"),
    [(name, family) for name in TABLE for family in GRIDS if (name, family) not in CASES],
)
def test_kernels_that_make_no_sense_are_refused_by_name(name, family):
    with pytest.raises(latrecon.LatreconError, match=f"{name}.*(cosine|laplace)"):
        run(name, noisy(*exact(family)), family)


@pytest.mark.parametrize("name", TABLE)
def test_a_misspelt_option_is_refused(name):
    with pytest.raises(latrecon.LatreconError, match="unknown key 'sead'"):
        run(name, noisy(*exact("pdf")), "pdf", options={"sead": 1})
