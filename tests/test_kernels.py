"""What kernels say about themselves, and a user's own."""

import numpy as np
import pytest
from scipy.integrate import quad

import latrecon
from latrecon import Data, LatreconError, derived
from latrecon.problem import kernels
from latrecon.problem.kernels import load_kernel, stored_kernel
from latrecon.problem.problem import Problem
from latrecon.scenarios import load_scenario

T = np.arange(1.0, 17.0)
BOSONIC = {"name": "bosonic", "extent": 32}


def decay(t, x):
    return np.exp(-t * x)


def poles(function, points, positions, weights):
    mean = function(points[:, None], np.array(positions)) @ weights
    return Data(points, mean, 1e-4 * mean)


def own(function, **options):
    return {"name": "custom", "function": function, **options}


def test_a_new_kernel_is_one_new_file(tmp_path, monkeypatch):
    (tmp_path / "squared_decay.py").write_text(
        "import numpy as np\n"
        "from latrecon.problem.kernels import Kernel\n\n"
        "class SquaredDecay(Kernel):\n"
        "    def formula(self, t, x):\n"
        "        return np.exp(-t * x**2)\n"
    )
    monkeypatch.setattr(kernels, "__path__", [*kernels.__path__, str(tmp_path)])
    result = latrecon.reconstruct(poles(decay, T, [0.25], [1]), "squared_decay", errors=False)
    assert derived.peaks(result)["position"].values == pytest.approx([0.5], abs=1e-3)
    assert stored_kernel(result.attrs).name == "squared_decay"
    with pytest.raises(LatreconError, match="squared_decay"):
        load_kernel("squared_decoy")


@pytest.mark.parametrize("name", ["cosine", "sine"])
def test_slopes_and_mirror_images_match_the_formula(name):
    kernel, t, x = load_kernel(name), np.array([-3.0, 0.5, 7.0]), np.array([0.1, 0.8])
    differences = (kernel(t + 1e-6, x) - kernel(t - 1e-6, x)) / 2e-6
    np.testing.assert_allclose(kernel.slope(t, x), differences, atol=1e-8)
    image, sign = kernel.mirror(t)
    np.testing.assert_allclose(sign[:, None] * kernel(image, x), kernel(t, x))


@pytest.mark.parametrize("kernel", [decay, own(decay), own(decay, of="spectrum")])
def test_a_function_without_a_grid_asks_for_the_support(kernel):
    with pytest.raises(LatreconError, match="--support"):
        latrecon.reconstruct(poles(decay, T, [1.6], [1]), kernel)


@pytest.mark.parametrize(
    ("function", "support", "positions"),
    [
        (decay, [0, np.inf], [1.6]),
        (decay, [1, 3], [1.6]),
        (decay, [-1, None], [-0.3]),
        (lambda t, x: np.exp(-t * x) / (1 + np.exp(-17 * x)), [-np.inf, np.inf], [-0.9, 0.5]),
        (lambda t, x: 1 / (t**2 + x**2), [0, np.inf], [25.0]),
    ],
)
def test_the_support_sets_the_grid(function, support, positions):
    data = poles(function, T, positions, np.ones(len(positions)))
    result = latrecon.reconstruct(data, own(function, support=support), errors=False)
    found = derived.peaks(result)
    assert found["position"].values[: len(positions)] == pytest.approx(positions, rel=0.02)
    assert stored_kernel(result.attrs).x_range[0] == support[0]


def test_a_grid_or_the_family_settles_the_support():
    data = poles(decay, T, [0.5], [1])
    assert Problem(data, decay, [0.2, 0.7]).kernel.family == "pdf"
    assert Problem(data, decay, [0.2, 1.7]).kernel.family == "spectrum"
    assert Problem(data, own(decay, of="pdf")).grid.edges[[0, -1]] == pytest.approx([0, 1])
    for options, grid, message in [
        ({"support": [2, 1]}, None, "low < high"),
        ({"support": "wide"}, None, "two numbers"),
        ({"support": [0, 2], "of": "pdf"}, None, "PDF lives on"),
        ({"support": [0, 2]}, [1.0, 3.0], "beyond the kernel's support"),
    ]:
        with pytest.raises(LatreconError, match=message):
            Problem(data, own(decay, **options), grid)


def test_kernel_options_of_format_1_still_load():
    assert stored_kernel({"kernel": "bosonic", "kernel_options": '{"extent":8.0}'}).even
    old = {"kernel": "custom", "kernel_options": '{"function":"mine","of":"spectrum"}'}
    assert stored_kernel(old).x_range == (0, np.inf)


@pytest.fixture(scope="module")
def flat():
    kernel = load_kernel(BOSONIC)
    mean = np.array([0.01 * quad(lambda x, t=t: kernel([t], [x]).item(), 0, np.inf)[0] for t in T])
    return Data(T, mean, 1e-5 * mean)


@pytest.mark.parametrize("method", ["hlt", "bounds"])
def test_a_flat_even_function_stays_flat_when_smeared_at_zero(flat, method):
    result = latrecon.reconstruct(flat, BOSONIC, {"name": method, "width": 0.3}, [0.0, 0.2])
    np.testing.assert_allclose(result.value, 0.01, rtol=0.02)


def test_figures_name_rho_over_omega(flat):
    name = "\N{GREEK SMALL LETTER RHO}(ω)/ω"
    result = latrecon.reconstruct(flat, BOSONIC, "hlt", [0.0, 0.2])
    for figure in (latrecon.plot(result), latrecon.plot_stability(result, [0.0])):
        assert name in figure.axes[0].get_ylabel()
    truth = load_scenario({"name": "peaks", "kernel": BOSONIC, "peaks": [{"position": 1}]}).truth()
    assert stored_kernel(truth.attrs).symbols.f == name
