import numpy as np
import pytest
from scipy.stats import chi2

import latrecon
from latrecon import Data
from latrecon.cli import summary
from latrecon.problem.fit_quality import p_value
from latrecon.problem.problem import Problem

NU = np.linspace(0.2, 2.4, 12)


def with_chi2(wanted):
    """A zigzag, which no smooth curve follows, on top of the data of a PDF."""
    exact = latrecon.mock("beta", NU, noise=0).mean
    return Data(NU, exact + 1e-3 * np.sqrt(wanted / 12) * (-1.0) ** np.arange(12), 1e-3)


@pytest.mark.parametrize("method", ["gp", "ansatz", "br", "mem", "quadratic", "neural_network"])
def test_a_p_value_below_a_thousandth_is_a_poor_fit(method):
    good, bad = (
        latrecon.reconstruct(with_chi2(wanted), "cosine", method, errors=False)
        for wanted in (12, 43.7)
    )
    assert (good.status, bad.status) == ("ok", "poor_fit")
    assert bad.p_value == pytest.approx(chi2.sf(bad.chi2, bad.dof), rel=0.01)
    assert 8 < bad.dof <= 12 and bad.p_value < 1e-3 < good.p_value
    assert f"p = {float(bad.p_value):.2g}" in summary.of_result(method, bad)


def test_the_ansatz_loses_a_degree_of_freedom_for_each_free_parameter():
    def dof(method, **more):
        return latrecon.reconstruct(with_chi2(12), "cosine", method, errors=False, **more).dof

    assert dof("ansatz") == 9
    assert dof({"name": "ansatz", "norm": 1}) == dof("ansatz", sum_rules={0: 1}) == 10


def test_a_method_that_is_no_fit_has_no_p_value():
    result = latrecon.reconstruct(with_chi2(12), "cosine", "backus_gilbert")
    assert np.isnan(result.p_value) and "p =" not in summary.of_result("it", result)


def test_a_loose_fit_that_was_asked_for_is_not_poor():
    times = np.arange(64) / 4
    data = Data(times, np.exp(-0.5 * times), 1e-3 * np.exp(-0.5 * times))
    result = latrecon.reconstruct(data, "laplace", {"name": "br", "chi2_target": "paper"})
    assert result.chi2 == pytest.approx(128, rel=0.01) and result.status == "ok"


def test_the_p_value_of_the_truth_is_uniform_with_an_estimated_covariance():
    rng, found = np.random.default_rng(0), []
    for _ in range(400):
        data = Data.from_samples(NU, rng.normal(1, 0.1, (30, 12)), bin_size=1)
        problem = Problem(data, "cosine", [0.25, 0.75])
        found.append(p_value(problem, problem.chi2(np.ones(12)), 12))
    np.testing.assert_allclose(np.quantile(found, [0.1, 0.5, 0.9]), [0.1, 0.5, 0.9], atol=0.06)


def test_a_fit_on_a_bound_is_not_ok_and_is_no_default_model():
    spike = Data(NU, np.cos(0.3 * NU), 3e-3)
    ansatz = latrecon.reconstruct(spike, "cosine", "ansatz")
    assert ansatz.p_value > 0.1 and ansatz.status == "poor_fit"
    assert "on a bound, at a = 20" in summary.of_result("ansatz", ansatz)
    for method in ("mem", "br"):
        result = latrecon.reconstruct(spike, "cosine", method)
        assert result.default_model.std() < 1e-12 and result.status == "ok"
        assert "on a bound" in summary.of_result(method, result)
        asked = latrecon.reconstruct(spike, "cosine", {"name": method, "default_model": "ansatz"})
        assert asked.status == "poor_fit"


def test_the_summary_tells_what_was_left_out_and_merged():
    data = with_chi2(12)
    data.attrs |= {"left_out": "column 4", "merged": "2 rows"}
    assert "left out: column 4" in summary.of_data("file", data)
    assert "merged: 2 rows" in summary.of_problem(latrecon.reconstruct(data, "cosine", "ansatz"))
