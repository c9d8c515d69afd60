import numpy as np
import pytest
from scipy.integrate import quad

import latrecon
from latrecon import Data, LatreconError
from latrecon.problem.grids import make_grid, midpoints
from latrecon.problem.kernels import load_kernel, stored_kernel
from latrecon.problem.problem import Problem

ONE = np.ones(1)
GRID = make_grid(midpoints(0, 1, 400))
Q = 20 * GRID.x * (1 - GRID.x) ** 3
STEPS, MOMENTA = (one.ravel() for one in np.meshgrid(np.arange(1.0, 9), np.arange(1.0, 6)))
NU = 0.2 * STEPS * MOMENTA


def kernel(z, **options):
    return load_kernel({"name": "pseudo_pdf", **options}).for_labels({"z": np.atleast_1d(z)})


def log(z, mu=2.0):
    return np.log((z * mu / 0.1973269804) ** 2 * np.exp(2 * np.euler_gamma + 1) / 4)


def closed_forms(n):
    k, pair = np.arange(1.0, n + 1), 1 / ((n + 1) * (n + 2))
    g = pair - 0.5 - 2 * (1 / (k + 1)).sum()
    return g, 2 * ((1 / k).sum() ** 2 + (1 / k**2).sum() + 0.5 - pair)


def taylor_terms(**options):
    """The factors on the first four moments, read off K at small w."""
    w = np.polynomial.chebyshev.chebpts1(14)
    wave = sum(
        unit * one(ONE, w)[0]
        for unit, one in ((1, kernel(0.254, **options)), (1j, kernel(0.254, part="im", **options)))
    )
    return (np.polyfit(w, wave, 13)[::-1][1:5] / 1j ** np.arange(1, 5)).real * [1, 2, 6, 24]


def ensemble(a=0.08, discretisation=0.0, twist=0.0, part="re"):
    z, shape = a * STEPS, NU**2 / (9 + NU**2)
    mean = kernel(z, part=part).matrix(NU, GRID) @ Q
    mean += (discretisation * a / z + twist * (1.52 * z) ** 2) * shape
    return Data(NU, mean, np.full(NU.size, 1e-3), labels={"z": z, "a": a})


@pytest.mark.parametrize(
    ("part", "expected"),
    [("re", [0.602788, -0.949122, 0.708034]), ("im", [0.802919, 0.379420, -0.709431])],
)
def test_check_values(part, expected):
    found = kernel([0.254] * 3, part=part)(np.array([1.0, 3, 6]), ONE)[:, 0]
    assert found == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize("w", [0.3, -7.0, 30.0, 100.0])
@pytest.mark.parametrize(("part", "wave"), [("re", np.cos), ("im", np.sin)])
def test_adaptive_quadrature_agrees(w, part, wave):
    def integrand(u):
        weight = (log(0.6) * (1 + u**2) + 4 * np.log1p(-u)) / (1 - u) - 2 * (1 - u)
        return weight * (wave(u * w) - wave(w))

    expected = wave(w) - 0.303 * 2 / (3 * np.pi) * quad(integrand, 0, 1, limit=500, epsabs=1e-10)[0]
    assert kernel(0.6, part=part)(w * ONE, ONE).item() == pytest.approx(expected, abs=1e-8)


@pytest.mark.parametrize("factor", [0.5, 1.0, 2.0])
def test_moments_have_their_closed_forms_at_each_scale(factor):
    g, finite = np.transpose([closed_forms(n) for n in range(1, 5)])
    coupling = 1 / (1 / 0.303 + 25 / (6 * np.pi) * np.log(factor))
    expected = 1 - coupling * 2 / (3 * np.pi) * (log(0.254, 2 * factor) * g + finite)
    expected *= (0.303 / coupling) ** (8 / 25 * g)
    assert taylor_terms(scale_factor=factor) == pytest.approx(expected, abs=1e-7)


def test_scale_variations_are_of_second_order():
    def shifts(alpha_s):
        central = kernel(0.4, alpha_s=alpha_s)
        return np.ravel(
            [k(4 * ONE, ONE) - central(4 * ONE, ONE) for k in central.scale_variations()]
        )

    assert shifts(2e-3) / shifts(1e-3) == pytest.approx([4, 4], rel=0.01)


def test_the_coupling_follows_the_scale_and_survives_storage():
    low = kernel(0.3, mu_gev=1.0)
    assert low.alpha_s == pytest.approx(0.42, abs=1e-3)
    assert stored_kernel(low.attrs).alpha_s == low.alpha_s
    assert kernel(0.3, alpha_s=0.9).scale_variations()[0].scale_factor > 0.5


def test_without_a_coupling_it_is_the_cosine():
    plain = load_kernel("cosine").matrix(NU, GRID)
    assert kernel(0.08 * STEPS, alpha_s=0).matrix(NU, GRID) == pytest.approx(plain, abs=1e-13)


def test_rows_that_share_a_nu_are_kept_and_z_may_vanish_with_it():
    data = Data(
        [0, 1, 1, 1],
        [1, 0.9, 0.9, 0.9],
        [0, 0.01, 0.01, 0.01],
        labels={"z": [0, 0.1, 0.2, 0.3], "a": 0.1},
    )
    problem = Problem(data, "pseudo_pdf")
    assert len(problem.data) == 4
    assert problem.matrix[0] == pytest.approx(problem.grid.weight)
    assert problem.whiten.exact[0]


@pytest.mark.parametrize(("part", "sign"), [("re", 1), ("im", -1)])
def test_artefacts_have_the_parity_of_their_part(part, sign):
    data = Data([-2, 0, 2], np.ones(3), np.ones(3), labels={"z": 0.3, "a": 0.1, "part": part})
    columns = np.array([one.column for one in load_kernel("pseudo_pdf").unknowns(data).values()])
    assert columns[:, 2].all() and not columns[:, 1].any()
    assert columns[:, 0] == pytest.approx(sign * columns[:, 2])


def test_the_evidence_finds_which_artefact_is_large():
    clean, coarse, twisted = (
        np.array(list(Problem(data, "pseudo_pdf").artefact_sizes.values()))
        for data in (ensemble(), ensemble(discretisation=1.0), ensemble(twist=0.5))
    )
    assert (coarse / clean)[0] > 3 > (coarse / clean)[1]
    assert (twisted / clean)[1] > 3 > (twisted / clean)[0]


def test_ensembles_share_their_artefacts():
    data = Data.join([ensemble(a, 0.1, 0.1) for a in (0.06, 0.09)])
    single, listed = (latrecon.reconstruct(data, k) for k in ("pseudo_pdf", ["pseudo_pdf"] * 2))
    assert list(single["unknown"].values) == list(listed["unknown"].values)
    assert listed["upper"].values == pytest.approx(single["upper"].values, rel=1e-4, abs=1e-6)
    second = latrecon.derived.moments(single, [2])
    assert abs(second["value"].item() - 1 / 7) < 2 * second["stat"].item() < 0.01
    rigid = latrecon.reconstruct(data, {"name": "pseudo_pdf", "artefacts": False}, errors=False)
    assert (single["status"], rigid["status"]) == ("ok", "poor_fit")


def test_both_parts_need_the_users_word():
    real, imaginary = ensemble(), ensemble(part="im")
    both = Data(NU, real.mean + 1j * imaginary.mean, real.error * (1 + 1j), labels=real.labels)
    joined = Data.join([real, imaginary])

    def cases(**word):
        spec = {"name": "pseudo_pdf", **word}
        return (both, spec), (joined, [spec, spec | {"part": "im"}])

    for data, spec in cases():
        with pytest.raises(LatreconError, match="no_antiquarks"):
            latrecon.reconstruct(data, spec)
    for data, spec in cases(no_antiquarks=True):
        problem = Problem(data, spec)
        assert problem.chi2(problem.matrix @ Q) < 1e-10
    with pytest.raises(LatreconError, match="same mu_gev"):
        Problem(joined, ["pseudo_pdf", {"name": "pseudo_pdf", "mu_gev": 3}])


@pytest.mark.parametrize(
    ("labels", "message"),
    [
        ({}, "needs the label z"),
        ({"z": [1, 2, 3]}, "z must be in fm"),
        ({"z": [1, 1, 2]}, "whole numbers"),
        ({"z": [0, 0.1, 0.2]}, "z must be in fm"),
        ({"z": "far"}, "holds text"),
        ({"z": 0.3, "a": 1}, "a must be in fm"),
    ],
)
def test_bad_labels_are_refused(labels, message):
    with pytest.raises(LatreconError, match=message):
        Problem(Data([1, 2, 3], [0.9, 0.8, 0.6], [0.01] * 3, labels=labels), "pseudo_pdf")


def test_the_pion_needs_artefacts(reference_data):
    path = reference_data / "lattice/1001.xlsx"
    data = latrecon.read(path, point_column="nu", cov_columns="stat_*", labels=["z", "a"])
    result = latrecon.reconstruct(data, "pseudo_pdf", sum_rules={0: 1})
    assert result["p_value"] > 0.05
    assert latrecon.derived.moments(result, [2])["value"].item() == pytest.approx(0.1, abs=0.008)
    rigid = latrecon.reconstruct(data, {"name": "pseudo_pdf", "artefacts": False}, sum_rules={0: 1})
    assert rigid["chi2"] > 60
