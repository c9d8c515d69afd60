"""The reference values come from a separate implementation of the same formulas."""

import numpy as np
import pytest

import latrecon
from latrecon.base.quadrature import gauss_rule
from latrecon.problem.grids import make_grid
from latrecon.scenarios import load_scenario
from latrecon.scenarios.htl.gluons import longitudinal_average, transverse_average

BETA = 1 / 0.6291
# fmt: off
CORRELATORS = {
    "htl_line": [1, 1.081581627, 1.187370611, 1.317794606, 1.476095486, 1.667930015, 1.902157580,
                 2.193055369, 2.566376641],
    "htl_loop": [1, 5.404165909e-3, 2.257581397e-3, 1.919071963e-3, 2.017760716e-3, 2.428965571e-3,
                 3.616626121e-3, 1.095768896e-2, 2.566376641],
}
SPECTRA = {
    "htl_line": {
        -8: 3.8941601e-9, -4: 3.3038291e-5, -2: 7.2853184e-3, -1: 1.5912021e-1, -0.75: 8.3300248e-1,
        -0.6: 2.2087180, -0.45: 1.1737177, 0: 1.7874289e-1, 0.5: 1.0266417e-1, 1: 5.3739373e-2,
        2: 1.7036448e-2, 4: 2.6421692e-3, 8: 2.8320483e-4, 12: 4.7064453e-5,
    },
    "htl_loop": {
        -126: 2.9406279e-90, -20: 1.6060086e-16, -2: 2.7172629e-5, -1: 1.8058774e-4,
        -0.75: 7.9278427e-4, -0.6: 1.9846080e-3, -0.45: 1.1077533e-3, 0: 2.3621737e-4,
        1: 2.6515514e-4, 5: 6.7632212e-4, 15: 2.9584199e-3, 30: 8.6746688e-3, 55: 1.5578818e-2,
        100: 4.7013455e-3, 150: 1.6657511e-4, 189: 4.5835490e-6,
    },
}
# fmt: on
OTHER_SETTINGS = [
    {"g": 1.2, "T": 0.3, "r_fm": 0.15, "cutoff": 8.0},
    {"g": 2.4, "T": 0.9, "r_fm": 0.6, "cutoff": 12.0, "shift": 1.5},
]


@pytest.mark.parametrize("name", CORRELATORS)
def test_reference_values(name):
    truth = load_scenario(name).truth()
    assert truth.potential == pytest.approx(-0.5929236276 - 0.1347227167j, abs=1e-9)
    np.testing.assert_allclose(truth.exact(np.linspace(0, BETA, 9)), CORRELATORS[name], rtol=1e-8)
    at = np.array(list(SPECTRA[name]))
    narrow_bins = make_grid((at[:, None] + [-1e-5, 0, 1e-5]).ravel())
    np.testing.assert_allclose(
        truth.density(narrow_bins)[1::3], list(SPECTRA[name].values()), rtol=1e-6
    )


@pytest.mark.parametrize("settings", OTHER_SETTINGS)
def test_correlators_agree_with_matsubara_sums(settings):
    """The sums use no spectral function, and so share no step with the scenario."""
    line, loop = (load_scenario({"name": name, **settings}) for name in CORRELATORS)
    options = line.options
    T, m, r = options.T, options.mass, options.r
    tau = np.array([0.2, 0.5]) / T
    p, dp = gauss_rule(np.linspace(0, options.cutoff, 41), 8)
    w = 2 * np.pi * T * np.arange(1, 1501)[:, None]
    y = w / p
    electric = m**2 * np.where(
        y > 100, 1 / (3 * y**2) - 1 / (5 * y**4) + 1 / (7 * y**6), 1 - y * np.arctan(1 / y)
    )
    magnetic = (m**2 - (1 + y**2) * electric) / 2
    waves = 1 - np.cos(w * tau).T
    static = np.outer(tau * (1 - tau * T), m**2 / (p**2 + m**2))
    exchange = static - 4 * T * waves @ (electric / (w**2 * (p**2 + electric)))
    factor = 2 * options.coupling / np.pi
    log_line = -tau * options.re_v - factor * exchange @ (longitudinal_average(p * r) * dp)
    # A massive propagator is subtracted and summed exactly, which speeds up the convergence.
    E = np.sqrt(p**2 + m**2 / 3)
    massive = (np.cosh(E / (2 * T)) - np.cosh(E * (1 / (2 * T) - tau[:, None]))) / (
        2 * E * np.sinh(E / (2 * T))
    )
    spatial = massive + 2 * T * waves @ (1 / (w**2 + p**2 + magnetic) - 1 / (w**2 + E**2))
    log_loop = log_line - 2 * factor * spatial @ (transverse_average(p * r) * dp)
    np.testing.assert_allclose(np.log(line.truth().exact(tau)), log_line, atol=1e-8)
    np.testing.assert_allclose(np.log(loop.truth().exact(tau)), log_loop, atol=1e-8)


@pytest.mark.parametrize("name", CORRELATORS)
@pytest.mark.parametrize("settings", [*OTHER_SETTINGS, {"r_fm": 1.5}])
def test_the_spectrum_transforms_back_to_the_correlator(name, settings):
    truth = load_scenario({"name": name, **settings}).truth()
    x, masses = truth.masses(np.linspace(-200, 300, 2001))
    tau = truth.points(8, None)
    transform = np.exp(np.log(masses[masses > 0]) - np.outer(tau, x[masses > 0])).sum(axis=1)
    np.testing.assert_allclose(transform, truth.exact(tau), rtol=1e-6)


def test_times_beyond_the_inverse_temperature_are_refused():
    with pytest.raises(latrecon.LatreconError, match="exists only on"):
        latrecon.mock("htl_line", np.arange(32))
