import numpy as np
import pytest
from scipy.stats import lognorm

from latrecon.derived.linear import linear_quantities
from latrecon.estimate import SIGMAS, Estimate


def skewed(**diagnostics):
    draws = np.exp(np.random.default_rng(0).standard_normal((40_000, 1))) * np.ones(2)
    estimate = Estimate(np.full(2, 3.0), draws=draws, diagnostics=diagnostics)
    estimate.fill_bands()
    return linear_quantities(estimate, np.array([[0.5, 0.5]]))


def test_posterior_draws_give_the_median_and_quantile_bands():
    found = skewed(draws_are="posterior")
    assert found.value == pytest.approx(1, rel=0.03)
    assert found.lower[:, 0] == pytest.approx(lognorm(1).ppf([0.16, 0.025]), rel=0.05)
    assert found.upper[:, 0] == pytest.approx(lognorm(1).ppf([0.84, 0.975]), rel=0.05)


def test_other_draws_give_normal_bands_about_the_estimate():
    found = skewed()
    assert found.value == 3
    assert found.upper[:, 0] == pytest.approx(3 + SIGMAS * lognorm(1).std(), rel=0.05)
