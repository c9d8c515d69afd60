"""The fit of a user's model, against closed forms and adaptive quadrature."""

import numpy as np
import pytest
from scipy.integrate import quad_vec
from scipy.optimize import curve_fit
from scipy.special import gamma, gammaincc

import latrecon
from latrecon import derived
from latrecon.cli import main
from latrecon.methods import load_method
from latrecon.problem.kernels import load_kernel
from latrecon.problem.problem import Problem
from latrecon.scenarios import load_scenario
from latrecon.scenarios.scores import Scorer

T = np.arange(1.0, 17.0)
POLE = np.exp(-0.503 * T)
COARSE = np.linspace(0, 3, 7)


def continuum(power, threshold=1.2):
    return 2 * gamma(power + 1) * gammaincc(power + 1, threshold * T) / T ** (power + 1)


def fit(mean, noise=1e-4, kernel="laplace", grid=COARSE, errors=True, **options):
    data = latrecon.Data(T, np.random.default_rng(0).normal(mean, noise * mean), noise * mean)
    return latrecon.reconstruct(data, kernel, {"name": "model", **options}, grid, errors)


def assert_recovers(result, true):
    found = result.sel(parameter=list(true))
    assert result.status == "ok"
    assert (abs(found.parameter_value - list(true.values())) < 3 * found.parameter_error).all()
    assert (found.parameter_error < 0.05).all()


def test_the_default_finds_a_pole_between_grid_points_and_a_continuum():
    result = fit(POLE + continuum(1.5))
    true = {"pole.position": 0.503, "continuum.threshold": 1.2, "continuum.power": 1.5}
    assert_recovers(result, true)
    listed, own = derived.peaks(result).squeeze(), result.sel(parameter="pole.position")
    assert (listed.position, listed.position_error) == (own.parameter_value, own.parameter_error)


def test_values_errors_and_correlation_are_those_of_scipy():
    result = fit(POLE + 2 * np.exp(-T), pieces=["pole", "pole"])

    def model(t, a, e, b, f):
        return a * np.exp(-e * t) + b * np.exp(-f * t)

    best, cov = curve_fit(model, T, result["mean"], [1, 0.5, 2, 1], result.error, True)
    error = np.sqrt(np.diag(cov))
    np.testing.assert_allclose(result.parameter_value, best, atol=0.01 * error.min())
    np.testing.assert_allclose(result.parameter_error, error, rtol=0.03)
    np.testing.assert_allclose(
        result.parameter_correlation, cov / error / error[:, None], atol=0.03
    )
    assert result.dof == pytest.approx(12)


def test_a_spare_pole_does_not_take_the_name_of_the_ground_state():
    result = fit(POLE + np.exp(-T), pieces=["pole"] * 3)
    ground = result.parameter_value.sel(parameter=[f"pole{n}.position" for n in (1, 2, 3)])
    assert_recovers(result.assign(status="ok"), {abs(ground - 0.503).idxmin().item(): 0.503})


SHAPES = {
    "gaussian": lambda x, w: np.exp2(-(((x - 0.7) / w) ** 2)),
    "lorentzian": lambda x, w: (abs(x - 0.7) < 4 * w) / (1 + ((x - 0.7) / w) ** 2),
    "transport": lambda x, w: 1 / (1 + (x / w) ** 2),
}


@pytest.mark.parametrize("width", [1e-4, 0.5])
@pytest.mark.parametrize("kernel", ["laplace", {"name": "bosonic", "extent": 32}])
@pytest.mark.parametrize("piece", SHAPES)
def test_integrals_are_exact(piece, kernel, width):
    def integrand(x):
        return np.append(load_kernel(kernel)(T, np.array([x])), 1) * SHAPES[piece](x, width)

    marks = [0.7 + n * width for n in (-9, -4, 0, 4, 9)] + [width, 30 * width]
    *rows, area = quad_vec(integrand, 0, 60, epsrel=1e-12, points=marks)[0]
    fixed = {"height": 1} if piece == "transport" else {"weight": area, "position": 0.7}
    fixed = {f"{piece}.{name}": value for name, value in (fixed | {"width": width}).items()}
    result = fit(np.array(rows), kernel=kernel, errors=False, pieces=piece, fixed=fixed)
    np.testing.assert_allclose(result.predicted, rows, rtol=1e-8)


@pytest.mark.parametrize(
    ("function", "rows"),
    [
        (lambda x, m=0.617: 2 * np.sqrt(x) * (x > 2 * m), continuum(0.5, 1.234)),
        (
            lambda x, m=0.617: np.exp(-(((x - m) / 1e-4) ** 2)) / 1e-4,
            np.sqrt(np.pi) * np.exp(-0.617 * T + (1e-4 * T / 2) ** 2),
        ),
    ],
)
def test_steps_and_narrow_peaks_of_a_function_are_integrated_exactly(function, rows):
    result = fit(rows, errors=False, pieces=function, fixed={"m": 0.617})
    np.testing.assert_allclose(result.predicted, rows, rtol=1e-8)


def test_a_function_needs_no_start_in_any_units():
    result = fit(1e-15 * continuum(0), pieces=lambda x, a, m: a * (x > m), resamples=20)
    assert_recovers(result, {"a": 2e-15, "m": 1.2})


def test_the_command_takes_a_file_and_settings(tmp_path, capsys):
    mean = POLE + continuum(2)
    np.savetxt(tmp_path / "c.txt", np.column_stack([T, mean, 1e-4 * mean]))
    (tmp_path / "mine.py").write_text("def tail(x, a, m, n):\n    return a * x**n * (x > m)")
    method = (
        f"model:pieces=[pole,{tmp_path}/mine.py:tail],fixed=[n=2],bounds=[m=1:inf],"
        "prior=[pole.weight=1:0.1],start=[pole.position=0.4],resamples=20"
    )
    assert not main(["reconstruct", str(tmp_path / "c.txt"), "--kernel", "laplace", "-m", method])
    printed = capsys.readouterr().out
    assert "pole.position = 0.5030" in printed and "m = 1.200" in printed


def test_a_prior_is_combined_with_the_data():
    options = {"pieces": "pole", "fixed": {"pole.position": 0.503}}
    alone = fit(POLE, 0.04, **options).sel(parameter="pole.weight")
    both = fit(POLE, 0.04, prior={"pole.weight": (1.02, 0.01)}, **options).isel(parameter=0)
    assert both.parameter_value == pytest.approx((float(alone.parameter_value) + 1.02) / 2)
    assert both.parameter_error == pytest.approx(0.01 / np.sqrt(2))


def test_a_bound_and_a_wrong_model_are_poor_fits():
    bound = fit(POLE, 0.1, pieces="pole", bounds={"pole.weight": (0, 0.9)})
    assert bound.status == "poor_fit" and bound.p_value > 0.01
    assert "bound, at pole.weight = 0.9" in bound.reason
    assert fit(POLE + continuum(2), pieces="pole").status == "poor_fit"


def test_degenerate_parameters_have_no_finite_error():
    result = fit(continuum(0), pieces=lambda x, a, b, m=1: a * b * (x > m), resamples=20)
    assert np.isinf(result.parameter_error.sel(parameter=["a", "b"])).all()
    assert result.parameter_value.sel(parameter=["a", "b"]).prod() == pytest.approx(2, rel=1e-3)
    assert_recovers(result, {"m": 1.2})


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"pieces": lambda x, a=1, m=0.5: a * np.sqrt(x - m)}, "nan at x = .* a = 1, m = 0.5"),
        ({"pieces": lambda x, a, m=0.5: a * (x > m) + 0 * np.sqrt(1 - m)}, "nan at x = .* m = 1"),
        ({"pieces": lambda x, a: a * float(x)}, "must take an array of x"),
        ({"pieces": ["gausian"]}, "did you mean 'gaussian'"),
        ({"fixed": {"pole.postion": 1}}, "did you mean 'pole.position'"),
        ({"start": {"pole.position": -1}}, "outside its range"),
    ],
)
def test_faults_get_one_message(options, message):
    with pytest.raises(latrecon.LatreconError, match=message):
        fit(continuum(0), **options)


def test_a_study_scores_the_bias_of_a_wrong_model():
    scenario = {"name": "peaks", "peaks": [{"position": 0.6, "width": 0.05}]}
    truth = load_scenario(scenario).truth()
    problem = Problem(latrecon.mock(scenario, T, 1e-3), truth.kernel, truth.grid)
    right, wrong = (
        Scorer(truth, problem.grid)(load_method({"name": "model", "pieces": p})(problem), problem)
        for p in ("gaussian", "pole")
    )
    assert right["position_pull"] < 3 < 30 < wrong["position_pull"]
