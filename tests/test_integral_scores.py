import numpy as np
import pytest
from scipy.stats import norm

import latrecon
from latrecon import derived
from latrecon.estimate import Estimate
from latrecon.methods import load_method
from latrecon.problem.problem import Problem
from latrecon.scenarios import load_scenario
from latrecon.scenarios.integral_scores import INTEGRAL_SCORES
from latrecon.scenarios.scores import Scorer


def prepare(form):
    scenario = {"name": "spectrum_population", "form": form, "part": "design"}
    truth = load_scenario(scenario).truth()
    data = latrecon.mock(scenario, truth.points(16, None), noise=1e-3, seed=0)
    return truth, data, Problem(data, truth.kernel, truth.grid), Scorer(truth, truth.grid)


def scored(scores):
    return {name: scores[name] for name in INTEGRAL_SCORES if not np.isnan(scores[name])}


@pytest.mark.parametrize("form", ["resonance", "narrow_transport", "thermal"])
@pytest.mark.parametrize(("bias", "covered"), [(0.5, (1, 1)), (1.5, (0, 1)), (2.5, (0, 0))])
def test_a_band_covers_as_far_as_it_reaches(form, bias, covered):
    _, _, problem, scorer = prepare(form)
    factors = 1 + 0.1 * (bias + norm.ppf(np.linspace(0.001, 0.999, 500)))
    draws = np.outer(factors, scorer.density)
    estimate = Estimate(draws[250], draws=draws, diagnostics={"draws_are": "posterior"})
    estimate.fill_bands()
    scores = scorer(estimate, problem)
    for name in ("narrow", "wide", "moments", *["origin"] * (form != "resonance")):
        found = scores[f"coverage_68_{name}"], scores[f"coverage_95_{name}"]
        assert found == pytest.approx(covered)
    assert np.isnan(scores["coverage_68_origin"]) == (form == "resonance")
    assert scores["l1_error"] == pytest.approx(0.1 * bias, rel=0.01)


def test_the_score_is_that_of_what_a_user_gets():
    truth, data, problem, scorer = prepare("poles")
    scores = scorer(load_method("mem")(problem), problem)
    centres = np.linspace(*truth.window, 25)
    result = latrecon.reconstruct(data, "laplace", "mem", truth.grid)
    smeared = derived.smear(result, 0.25, centres).sel(level=0.68)
    true = sum(pole.weight * norm.pdf(centres, pole.position, 0.25) for pole in truth.peaks)
    miss = np.abs(true - np.clip(true, smeared.lower.values, smeared.upper.values))
    expected = (smeared.upper - smeared.lower + 2 / 0.32 * miss).mean().item()
    assert scores["interval_score_wide"] == pytest.approx(expected, rel=0.03)
    assert np.isnan(scores["coverage_68"]) and np.isnan(scores["l1_error"])


@pytest.mark.parametrize("form", ["resonance", "narrow_transport"])
def test_a_method_that_smears_is_scored_at_its_own_width_alone(form):
    _, _, problem, scorer = prepare(form)
    scores = scorer(load_method({"name": "hlt", "width": 0.25})(problem), problem)
    assert set(scored(scores)) == {"coverage_68_wide", "coverage_95_wide", "interval_score_wide"}
    assert scores["interval_score_wide"] == pytest.approx(scores["interval_score"], rel=0.15)
    assert not scored(scorer(load_method({"name": "hlt", "width": 0.3})(problem), problem))
