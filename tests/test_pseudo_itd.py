"""Mock pseudo-ITDs, the scores of moments, and closure tests on labelled data."""

import numpy as np
import pytest
from scipy.special import beta
from synthetic_study import make_summary

import latrecon
from latrecon import LatreconError, derived
from latrecon.methods import load_method
from latrecon.plan import plan
from latrecon.problem.measurement import Measurement
from latrecon.problem.problem import Problem
from latrecon.scenarios import load_scenario
from latrecon.scenarios.closure import closure_truth
from latrecon.scenarios.exact_data import exact_data
from latrecon.scenarios.noisy_data import add_noise
from latrecon.scenarios.populations.members import MemberOptions
from latrecon.scenarios.scores import Scorer
from latrecon.study.choices import plain
from latrecon.study.config import parse_config
from latrecon.study.design import Design
from latrecon.study.job_specs import JobSpecs
from latrecon.study.jobs.read_data import measure

BETA = {"name": "pseudo_itd", "pdf": {"name": "beta", "a": 0.5, "b": 3}}
MOMENTS = np.array([beta(1.5 + n, 4) / beta(1.5, 4) for n in (1, 2)])


def exact(points=None, **options):
    return latrecon.mock({"name": "pseudo_itd", **options}, points, noise=0)


def test_small_ioffe_times_give_the_matched_moments():
    options = {"a": 0.127, "separations": [2], "artefacts": 0, "component": "both"}
    real, imag = exact([0.01], pdf=BETA["pdf"], **options).mean
    # The Wilson coefficients at z = 0.254 fm, from their closed form.
    expected = MOMENTS * [0.927932, 0.852565]
    assert [imag / 0.01, 2 * (1 - real) / 0.01**2] == pytest.approx(expected, rel=1e-3)


def test_artefacts_are_a_few_per_cent_and_belong_to_the_index():
    shifts = np.array([exact(index=i).mean - exact(index=i, artefacts=0).mean for i in range(4)])
    assert ((np.abs(shifts).max(axis=1) > 0.01) & (np.abs(shifts).max(axis=1) < 0.12)).all()
    assert np.linalg.matrix_rank(shifts, 1e-3) == 4
    one = exact(separations=[3], momenta=[1.5])
    assert one.mean == pytest.approx(exact().mean[2 * 5 + 2])


def test_the_noise_grows_with_momentum_and_has_its_stated_covariance():
    truth = load_scenario({**BETA, "a": 0.25, "separations": 2, "momenta": [1, 2]}).truth()
    rows = exact_data(truth, truth.usual_points)
    draws = [add_noise(rows, "momentum", 0.01, seed) for seed in range(600)]
    assert draws[0].error == pytest.approx([0.005, 0.015, 0.01, 0.03])
    pulls = np.array([(draw.mean - rows["mean"]) / draw.error for draw in draws])
    np.testing.assert_allclose(np.cov(pulls.T), draws[0].correlation, atol=0.15)


@pytest.mark.parametrize(
    ("options", "setting", "size", "reach"),
    [
        ({}, (40, 6.0), 40, 6.0),
        ({"component": "both", "separations": 4}, (30, 6.0), 24, 6.0),
        ({"momenta": [1, 2, 3]}, (40, 7.0), 16, 6.4867),
        ({"momenta": [1, 2, 3]}, (8, 10.0), 8, 3.2433),
    ],
)
def test_the_axes_of_a_study_bound_the_grid(options, setting, size, reach):
    truth = load_scenario(BETA | options).truth()
    points = exact_data(truth, truth.points(*setting))["points"]
    assert (points.size, points.max()) == pytest.approx((size, reach), rel=1e-4)


def test_bad_grids_are_refused():
    with pytest.raises(LatreconError, match="no momentum is left"):
        load_scenario(BETA).truth().points(5, 8.0)
    with pytest.raises(LatreconError, match="above 0"):
        exact([0, 1])
    with pytest.raises(LatreconError, match="scenario of a PDF"):
        exact(pdf="three_deltas")


def test_a_study_takes_the_scenarios_own_noise_model():
    def design(*scenarios):
        study = {"scenarios": list(scenarios), "methods": "gp", "n_points": 40, "noise": 0.01}
        return Design("s", parse_config({"studies": {"s": study}}), JobSpecs())

    assert [design(name).noise_name for name in ("pseudo_itd", "beta")] == ["momentum", "relative"]
    with pytest.raises(LatreconError, match="set noise_model"):
        design("pseudo_itd", "beta")


def test_moments_are_scored_as_a_user_gets_them():
    truth, data = load_scenario(BETA).truth(), latrecon.mock(BETA, noise=0.005)
    problem = Problem(data, truth.kernel, truth.grid, truth.sum_rules)
    scores = Scorer(truth, truth.grid)(load_method("gp")(problem), problem)
    result = latrecon.reconstruct(data, "pseudo_pdf", "gp", truth.grid, sum_rules=truth.sum_rules)
    for n, true in enumerate(MOMENTS, start=1):
        found = derived.moments(result).sel(order=n, level=0.95)
        assert scores[f"moment_{n}_error"] == pytest.approx(
            abs(found.value.item() / true - 1), abs=1e-5
        )
        assert scores[f"moment_{n}_error_bar"] == pytest.approx(found.error.item() / true, rel=1e-4)
        assert scores[f"coverage_95_moment_{n}"] == (found.lower <= true <= found.upper)


@pytest.mark.parametrize("artefacts", [True, False])
def test_a_closure_test_joins_files_and_keeps_their_labels(tmp_path, artefacts):
    paths = [str(tmp_path / name) for name in ("coarse.csv", "fine.csv")]
    for path, a, unit in zip(paths, (0.09, 0.06), (1, 100), strict=True):
        data = latrecon.mock({**BETA, "a": a, "separations": 4}, noise=0.005)
        columns = [data.points, unit * data.mean, unit * data.error, *map(data.labels.get, "za")]
        np.savetxt(path, np.transpose(columns), delimiter=",", header="nu,M,error,z,a", comments="")
    entry = {
        "path": [{"path": paths[0], "scale": 1}, paths[1]],
        "scale": 0.01,
        "labels": ["z", "a"],
        "kernel": {"name": "pseudo_pdf", "artefacts": artefacts},
    }
    study = parse_config({"studies": {"s": {"data": entry}}}).studies["s"]
    measured = measure(plain(study.data, exclude_unset=True))
    assert measured.data.mean[[0, 20]] == pytest.approx(1, abs=0.03)
    truth, own = closure_truth(measured, MemberOptions()), measured.problem
    rows = exact_data(truth, own.data.points)
    mock = add_noise(rows, "measured", 1.0, 0)
    assert (set(mock.labels["a"]), len(mock.sets)) == ({0.06, 0.09}, 2)
    np.testing.assert_allclose(mock.error, own.data.error)
    shift = np.abs(rows["mean"] - own.matrix @ truth.density(own.grid)).max()
    assert 0.005 < shift < 0.1 if artefacts else shift < 1e-3


def test_a_file_cannot_be_listed_twice():
    with pytest.raises(LatreconError, match="listed twice"):
        measure({"path": [{"path": "itd.csv"}, {"path": "./itd.csv"}], "kernel": "cosine"})


def test_the_index_picks_the_member_of_any_population():
    ours = load_scenario({"name": "pseudo_itd", "pdf": "signed_population", "index": 4}).truth()
    theirs = load_scenario({"name": "signed_population", "index": 4}).truth()
    np.testing.assert_array_equal(ours.masses(ours.grid), theirs.masses(ours.grid))


@pytest.mark.parametrize("name", ["amplitude_population", "quasi_population"])
def test_closure_truths_are_of_the_kernels_own_kind(name):
    source = load_scenario(name).truth()
    data = latrecon.mock(name, np.linspace(0, 8, 9), noise=1e-3)
    measured = Measurement(data, source.kernel.name, {}, source.grid)
    truth, grid = closure_truth(measured, MemberOptions()), measured.problem.grid
    assert truth.window == source.window
    np.testing.assert_allclose(truth.density(grid), source.density(grid), rtol=0.01)


def test_a_moments_error_bar_is_a_target_only_where_it_covers():
    summary = make_summary(scatter=0)
    summary["moment_2_error_bar"] = summary["rms_error"]
    summary["coverage_68_moment_2"] = 0 * summary["rms_error"] + (summary["method"] == "bad")
    (advice,) = plan(summary, "moment_2_error_bar", below="5%").advice
    assert [(c.nu_max, c.noise, c.method) for c in advice.choices] == [(20, 1e-3, "bad")]
