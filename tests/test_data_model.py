"""Labels, complex data, joined sets and linear unknowns."""

import numpy as np
import pytest
import xarray as xr
from scipy.linalg import block_diag

import latrecon
from latrecon import Data, LatreconError, derived
from latrecon.cli import main, summary
from latrecon.methods import NAMES
from latrecon.problem.grids import midpoints
from latrecon.problem.kernels import Kernel, Periodic, stored_kernel
from latrecon.problem.kernels._base import IoffeTime
from latrecon.problem.measurement import Measurement
from latrecon.problem.problem import Problem
from latrecon.scenarios.closure import closure_truth
from latrecon.scenarios.exact_data import exact_data
from latrecon.scenarios.noisy_data import add_noise
from latrecon.scenarios.populations.members import MemberOptions

X = midpoints(0, 1, 2000)
PDF = 20 * X * (1 - X) ** 3
NU, Z = np.tile(np.arange(1.0, 7.0), 2), np.repeat([0.2, 0.4], 6)
T = np.arange(1.0, 16.0)
PERIODIC = {"name": "periodic", "extent": 16}


class Matsubara(Kernel):
    bounded_below = True

    @property
    def x_range(self):
        return -np.inf, np.inf

    def formula(self, t, x):
        return 1 / (1j * t - x)


class Evolving(IoffeTime):
    """Like a matching kernel: complex, with z, and with an artefact."""

    parity = 1.0

    def formula(self, t, x, z):
        return np.exp(1j * t * x) * (1 + z * x)

    def unknowns(self, data):
        return {"twist": (lambda t, z, part: z**2 * t * (part == "re"), 0.1)}


class Thermal(Periodic):
    def unknowns(self, data):
        return {"constant": (1.0, data.mean.min())}


def evolving(t, x, z):
    return np.cos(t * x) * (1 + z * x)


def noisy(mean, error, seed=0):
    return mean + error * np.random.default_rng(seed).standard_normal(np.shape(mean))


def labelled():
    mean = evolving(NU[:, None], X, Z[:, None]) @ PDF / X.size
    return Data(NU, noisy(mean, 1e-3), 1e-3, labels={"z": Z, "ensemble": "fine"})


def complex_with_artefact():
    mean = Evolving().formula(NU[:, None], X, Z[:, None]) @ PDF / X.size + 0.05 * Z**2 * NU
    return Data(NU, noisy(mean.real, 1e-3) + 1j * noisy(mean.imag, 1e-3, 1), 1e-3, labels={"z": Z})


def joined_pdf():
    real, imag = (wave(NU[:6, None] * X) @ PDF / X.size for wave in (np.cos, np.sin))
    samples = noisy(np.tile(real, (40, 1)), 5e-3)
    return Data.join([Data.from_samples(NU[:6], samples), Data(NU[:6], noisy(imag, 1e-3), 1e-3)])


def cosh(mass=0.5):
    return np.exp(-mass * T) + np.exp(-mass * (16 - T))


def test_labels_follow_their_rows():
    data = labelled()
    part = data.take([7, 0]).scaled(2.0)
    assert part.labels["z"].tolist() == [0.4, 0.2]
    assert part.labels["ensemble"].tolist() == ["fine", "fine"]
    assert Data(T, T, 1, attrs={"t_min": 2}).scaled(1, 0.5).attrs["t_min"] == 1
    for labels, fault in (
        ({"z": [1, 2]}, "2 values"),
        ({"z": np.nan}, "nan"),
        ({"z/a": 1}, "name"),
    ):
        with pytest.raises(LatreconError, match=fault):
            Data(T, T, 1, labels=labels)


def test_only_rows_with_equal_labels_are_folded():
    data = Data(np.tile(T, 2), np.tile(cosh(), 2), 1e-3, labels={"a": np.repeat([1, 2], 15)})
    problem = Problem(data, PERIODIC, [0.5, 1.0])
    assert np.bincount(problem.data.labels["a"].astype(int)).tolist() == [0, 8, 8]
    np.testing.assert_array_equal(problem.data.labels["a"][problem.row_of_point], data.labels["a"])


def test_a_function_gets_the_labels_that_it_names():
    problem = Problem(labelled(), evolving, X)
    np.testing.assert_allclose(problem.kernel_at(X), evolving(NU[:, None], X, Z[:, None]))
    with pytest.raises(LatreconError, match="needs the label z"):
        latrecon.reconstruct(Data(NU, NU, 1.0), evolving, grid=X)


def test_a_semicircle_from_complex_data(tmp_path):
    t = (2 * np.arange(30) + 1) * np.pi / 20
    green = 2j * (t - np.sqrt(t**2 + 1))
    data = Data(t, noisy(green.real, 1e-4) + 1j * noisy(green.imag, 1e-4, 1), error=1e-4)
    result = latrecon.reconstruct(data, Matsubara(), "mem", errors=False)
    truth = 2 / np.pi * np.sqrt(np.clip(1 - result.x**2, 0, None))
    assert (abs(result.value - truth) * result.weight).sum() < 0.15
    result.to_netcdf(tmp_path / "result.nc")
    stored = xr.load_dataset(tmp_path / "result.nc")
    np.testing.assert_allclose(stored.predicted[stored.part == "im"], green.imag, atol=3e-4)
    latrecon.plot(stored)
    assert latrecon.reconstruct(data, Matsubara(), "gp", errors=False).status == "ok"
    own = {"name": "custom", "function": Matsubara().formula, "support": [None, None]}
    grid = Problem(data, own).grid.x
    assert -20 < grid[0] < -1 < 1 < grid[-1] < 20
    mock = closure_truth(Measurement(data, own, {}, grid), MemberOptions(index=0))
    np.testing.assert_allclose(mock.exact(np.tile(t, 2))[30:], green.imag, rtol=0.2)
    with pytest.raises(LatreconError, match=r"data are complex.*mean\.real"):
        latrecon.reconstruct(data, "laplace")
    with pytest.raises(LatreconError, match="kernel is complex"):
        latrecon.reconstruct(Data(t, green.imag, 1e-4), Matsubara())


def test_complex_samples_keep_the_correlation_of_their_parts():
    real = noisy(np.zeros((400, 3)), 1.0)
    imag = real + noisy(0 * real, 1.0, 1)
    data = Data.from_samples([1, 2, 3], real + 1j * imag, bin_size=1, labels={"z": [4, 5, 6]})
    np.testing.assert_allclose(data.cov, np.cov(np.hstack([real, imag]).T) / 400)
    assert data.labels["z"].tolist() == [4, 5, 6] * 2


def test_each_set_has_its_own_kernel_folding_and_covariance(tmp_path):
    few = Data.from_samples(T, noisy(np.tile(cosh(), (12, 1)), 1e-3 * cosh()))
    many = Data.from_samples(T, noisy(np.tile(np.exp(-T / 2), (300, 1)), 1e-4, 1))
    kernels, grid = [PERIODIC, "laplace"], np.linspace(0, 2, 50)
    alone = [Problem(data, k, grid) for data, k in zip((few, many), kernels, strict=True)]
    shuffled = Data.join([few, many]).take(np.random.default_rng(0).permutation(30))
    problem = Problem(shuffled, kernels, grid)
    f = np.random.default_rng(1).random(50)
    assert len(problem.data) == 8 + 15
    assert problem.chi2(problem.matrix @ f) == pytest.approx(
        sum(p.chi2(p.matrix @ f) for p in alone)
    )
    result = latrecon.reconstruct(shuffled, kernels, errors=False)
    assert derived.peaks(result).position[0] == pytest.approx(0.5, abs=2e-3)
    assert (abs(result.predicted - result["mean"]) < 5 * result.error).all()
    assert stored_kernel(result.attrs).kernels[0].extent == 16
    for wrong, fault in ((["laplace", "cosine"], "families"), (["laplace"] * 3, "3 kernels")):
        with pytest.raises(LatreconError, match=fault):
            latrecon.reconstruct(shuffled, wrong)
    with pytest.raises(LatreconError, match=r"set 1.*disagree"):
        latrecon.reconstruct(shuffled, PERIODIC)


def test_the_default_grid_holds_what_every_set_sees():
    sets = []
    for t in (T / 20, T + 10):
        mean = np.exp(-0.2 * t) + np.exp(-10 * t)
        sets.append(Data(t, noisy(mean, 1e-5 * mean), 1e-5 * mean))
    result = latrecon.reconstruct(Data.join(sets[::-1]), "laplace", errors=False)
    np.testing.assert_allclose(derived.peaks(result).position, [0.2, 10], rtol=0.02)


def test_unknowns_against_the_joint_gaussian_posterior():
    data, grid = labelled(), midpoints(0, 1, 40)
    columns, widths = np.column_stack([np.ones(12), Z**2 * NU]), np.array([0.01, 0.1])
    unknowns = {"offset": (1, 0.01), "twist": (lambda t, z: z**2 * t, 0.1)}

    def prior(x, y):
        return np.exp(-abs(x - y))

    method = {"name": "gp", "covariance": prior, "mean": np.zeros(40), "amplitude": 1.0}
    result = latrecon.reconstruct(data, evolving, method, grid, unknowns=unknowns)
    design = np.hstack([Problem(data, evolving, grid).matrix, columns])
    before = block_diag(prior(grid[:, None], grid), np.diag(widths**2))
    after = np.linalg.inv(np.linalg.inv(before) + design.T @ design / 1e-6)
    best = after @ design.T @ data.mean / 1e-6
    error = np.sqrt(np.diag(after))[40:]
    assert (abs(result.unknown_value - best[40:]) < 0.02 * error).all()
    np.testing.assert_allclose(result.unknown_error, error, rtol=0.15)
    np.testing.assert_allclose(result.predicted, design @ best, atol=2e-5)
    misses = np.append((design @ best - data.mean) / 1e-3, best[40:] / widths)
    assert result.chi2 == pytest.approx(misses @ misses, rel=0.02)


def test_a_kernel_brings_a_constant_for_each_set():
    means = [cosh() + constant for constant in (0.01, 0.03)]
    sets = [Data(T, noisy(mean, 1e-5, seed), 1e-5) for seed, mean in enumerate(means)]
    result = latrecon.reconstruct(
        Data.join(sets), [Thermal(extent=16)] * 2, grid=midpoints(0.3, 1, 200)
    )
    assert result.status == "ok"
    assert (abs(result.unknown_value - [0.01, 0.03]) < 4 * result.unknown_error).all()
    assert (result.unknown_error < 1e-3).all()


QUICK = {
    "neural_network": {"replicas": 2},
    "positive_sampling": {
        "points": 12,
        "chains": 2,
        "warmup": 200,
        "draws": 200,
        "target_accept": 0.97,
    },
}


@pytest.mark.parametrize("name", sorted(set(NAMES) - {"hlt", "mixture", "model", "poles"}))
@pytest.mark.parametrize(
    ("make", "kernel"), [(complex_with_artefact, Evolving()), (joined_pdf, ["cosine", "sine"])]
)
def test_every_method(name, make, kernel):
    method = {"name": name, **QUICK.get(name, {})}
    result = latrecon.reconstruct(make(), kernel, method, midpoints(0, 1, 40), errors=False)
    assert result.value.sel(x=0.41, method="nearest") == pytest.approx(1.68, rel=0.25)
    assert "chi^2" in summary.of_result(name, result)


def test_a_closure_test_runs_on_the_saved_labels(tmp_path):
    file = tmp_path / "k.py"
    file.write_text(
        "import numpy as np\nFAMILY = 'pdf'\nkernel = lambda t, x, z: np.cos(t * x * z)"
    )
    data = Data.join([labelled(), Data(NU, NU, cov=np.eye(12) + 1, n_samples=500, labels={"z": 1})])
    Measurement(data, str(file), {}, X).save(tmp_path / "data.npz")
    loaded = Measurement.load(tmp_path / "data.npz")
    np.testing.assert_equal((loaded.data.labels, loaded.data.cov), (data.labels, data.cov))
    truth = closure_truth(loaded, MemberOptions(index=0))
    mock = add_noise(exact_data(truth, truth.points(24, None)), "measured", 0.0, 0)
    assert mock.sets == data.sets
    x, masses = truth.masses(X)
    np.testing.assert_allclose(
        mock.mean, np.cos(np.outer(data.points * data.labels["z"], x)) @ masses
    )


def test_labels_from_files(tmp_path):
    data, table = labelled(), tmp_path / "itd.csv"
    rows = (f"{z},{nu},fine,{mean},1e-3" for z, nu, mean in zip(Z, NU, data.mean, strict=True))
    table.write_text("\n".join(["z/a,nu,ensemble,mean,error", *rows]))
    (tmp_path / "k.py").write_text(
        "import numpy as np\nFAMILY = 'pdf'\nkernel = lambda t, x, z: np.cos(t * x) * (1 + z * x)"
    )
    flags = ["--labels", "z=z/a,ensemble", "-k", str(tmp_path / "k.py"), "--no-plot"]
    assert main(["reconstruct", str(table), *flags, "-o", str(tmp_path / "out.nc")]) == 0
    result = xr.load_dataset(tmp_path / "out.nc")
    assert set(result.ensemble.values) == {"fine"}
    np.testing.assert_allclose(result["mean"][result.z == 0.4], data.mean[6:])

    lines = (f"{n} {z} {t} {z + t + n % 2}" for n in range(4) for z in (2, 1) for t in (0, 5))
    table.write_text("\n".join(["config z t value", *lines]))
    data = latrecon.read(table, samples="raw", layout="long", labels=["z"])
    np.testing.assert_allclose(data.mean, data.points + data.labels["z"] + 0.5)
    assert len(data) == 4
