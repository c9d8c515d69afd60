import numpy as np
import pytest
from scipy.integrate import quad
from scipy.special import beta

import latrecon
from latrecon.methods import load_method
from latrecon.problem.grids import midpoints
from latrecon.problem.problem import Problem
from latrecon.solvers.beta_shape import shape_on

NU = np.linspace(0, 10, 6)
A, B = -0.35, 2.0


def integral(function, power):
    weighted = quad(function, 0, 1, weight="alg", wvar=(power * A, power * B))[0]
    return weighted / beta(A + 1, B + 1) ** power


@pytest.mark.parametrize("regularisation", ["svd", "tikhonov", "covariance"])
def test_agrees_with_the_formulas_as_written(regularisation):
    cov = 1e-5 * 0.6 ** np.abs(np.subtract.outer(NU, NU))
    data = latrecon.Data(NU, latrecon.mock("beta", NU, noise=0).mean, cov=cov)
    rho = 1.0 if regularisation == "covariance" else 1e-4
    method = {"regularisation": regularisation, "rho": rho, "preconditioner": [A, B]}
    result = latrecon.reconstruct(data, "cosine", {"name": "backus_gilbert", **method})
    y, p = float(result.x[120]), shape_on(Problem(data, "cosine").grid, A, B)[120]
    u = np.array([integral(lambda x, n=n: np.cos(n * x), 1) for n in NU])
    m = np.vectorize(
        lambda n, k: integral(lambda x: (x - y) ** 2 * np.cos(n * x) * np.cos(k * x), 2)
    )(NU[:, None], NU)
    inverse = {
        "svd": np.linalg.pinv(m, rcond=rho / np.linalg.norm(m, 2)),
        "tikhonov": np.linalg.inv(m + rho * np.eye(6)),
        "covariance": np.linalg.inv(m + rho * cov),
    }[regularisation]
    a = inverse @ u / (u @ inverse @ u)
    found = [result[name][120] for name in ("value", "stat", "width")]
    np.testing.assert_allclose(
        found, [p * a @ data.mean, p * (a @ cov @ a) ** 0.5, a @ m @ a], 1e-5
    )


def test_the_preconditioner_itself_is_recovered_and_its_variations_give_the_band():
    data = latrecon.mock({"name": "beta", "a": 0.3, "b": 2}, NU, noise=0)
    method = {"name": "backus_gilbert", "regularisation": "svd", "preconditioner": [0.3, 2]}
    result = latrecon.reconstruct(data, "cosine", method | {"variations": [[0.2, 3]]})
    other = latrecon.reconstruct(data, "cosine", method | {"preconditioner": [0.2, 3]})
    truth = shape_on(Problem(data, "cosine").grid, 0.3, 2)
    np.testing.assert_allclose(result.value, truth, rtol=1e-8)
    np.testing.assert_allclose(result.syst, np.abs(other.value - result.value), atol=1e-12)
    areas = result.resolution.mean("abscissa")
    np.testing.assert_allclose(areas, 1, atol=0.02)


@pytest.mark.parametrize(("unit", "size"), [(1, 1), (1000, 1e-18)])
def test_a_pole_gives_the_resolution_function(unit, size):
    t = np.arange(1.0, 17) / unit
    mean = size * np.exp(-t * 0.6 * unit)
    problem = Problem(latrecon.Data(t, mean, 1e-4 * mean), "laplace", unit * midpoints(0, 4, 300))
    estimate = load_method("backus_gilbert")(problem)
    x = problem.grid.x
    pole = estimate.smearing(x[:, None], np.array([[0.6 * unit]]))[:, 0]
    np.testing.assert_allclose(estimate.value / size, pole, atol=1e-4 * pole.max())
    assert x[estimate.value.argmax()] / unit == pytest.approx(0.6, abs=0.15)


def test_divergent_integrals_are_refused():
    method = {"name": "backus_gilbert", "preconditioner": [-0.5, 2]}
    with pytest.raises(latrecon.LatreconError, match="diverge"):
        latrecon.reconstruct(latrecon.mock("beta", NU), "cosine", method)


def test_a_precise_point_near_a_zero_does_not_mislead_the_preconditioner():
    nu, x = np.linspace(0, 10, 12), midpoints(0, 1, 20_000)
    mean = np.cos(np.outer(nu, x)) @ (x**-0.1 * (1 - x) ** 0.9 * (1 + x**2)) / x.size
    result = latrecon.reconstruct(
        latrecon.Data(nu, mean, 1e-3 * np.abs(mean)), "cosine", "backus_gilbert"
    )
    assert -0.3 < result.preconditioner_a < 0.1
    assert 0.3 < result.preconditioner_b < 1.2
