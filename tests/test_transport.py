"""The transport coefficient, what hlt keeps, and how the command prints both."""

import re

import numpy as np
import pytest

import latrecon
from latrecon import Data, LatreconError, derived
from latrecon.cli import main
from latrecon.problem.kernels import load_kernel

T = np.arange(1.0, 17.0)
BOSONIC = {"name": "bosonic", "extent": 32}
PEAKS = [{"position": 0, "width": 0.1}, {"position": 1.0, "width": 0.2}]
# A Gaussian at 0 has all its unit weight at x > 0.
SIGMA = 0.1 / np.sqrt(2 * np.log(2))
HEIGHT = 2 / (np.sqrt(2 * np.pi) * SIGMA)


@pytest.fixture(scope="module")
def data():
    return latrecon.mock({"name": "peaks", "kernel": BOSONIC, "peaks": PEAKS}, T, 1e-4)


@pytest.mark.parametrize("method", [{"name": "mixture"}, {"name": "bounds", "width": 0.125}])
def test_the_interval_holds_the_closed_form(data, method):
    width = method.get("width", 0.0)
    found = derived.transport(latrecon.reconstruct(data, BOSONIC, method, [0.0] if width else None))
    true = HEIGHT * SIGMA / np.hypot(SIGMA, width)
    assert found["smearing_width"] == width
    assert found["lower"][1] < true < found["upper"][1]
    # The posterior's median is only as good as its 68% interval, which spans a factor of three.
    assert found["value"] == pytest.approx(true, rel=0.02 if width else 1)


def test_other_results_have_no_transport_coefficient(data):
    for kernel, grid, cause in [("laplace", [0.0], "bosonic"), (BOSONIC, [0.3, 1.0], "at 0")]:
        result = latrecon.reconstruct(data, kernel, {"name": "hlt", "positive": False}, grid)
        with pytest.raises(LatreconError, match=cause):
            derived.transport(result)


@pytest.mark.parametrize("name", ["periodic", "antiperiodic"])
def test_hlt_keeps_what_it_applied_to_the_data(name):
    kernel, t = load_kernel({"name": name, "extent": 32}), np.arange(1.0, 32.0)
    mean = kernel(t, [0.4, 0.9]).sum(axis=1)
    data = Data(t, mean, cov=1e-8 * 0.5 ** np.abs(t - t[:, None]))
    result = latrecon.reconstruct(data, kernel, {"name": "hlt", "width": 0.4}, [0.5, 0.8])
    g = result["coefficients"].values
    np.testing.assert_allclose(g @ mean, result["value"], rtol=1e-6)
    np.testing.assert_allclose(np.sqrt(np.diag(g @ data.cov @ g.T)), result["stat"], rtol=1e-6)
    achieved = result["achieved_smearing"]
    np.testing.assert_allclose(g @ kernel(t, result["energy"].values), achieved, atol=1e-8)
    assert abs(achieved - result["target_smearing"]).sel(energy=slice(0.3, 1)).max() < 0.1


def test_the_command_prints_what_was_asked_for(data, tmp_path, capsys):
    np.savetxt(tmp_path / "g.txt", np.c_[T, data.mean, data.error])
    words = f"reconstruct {tmp_path}/g.txt -k bosonic --extent 32 -m hlt --at 0.37,0"
    assert main(words.split()) == 0
    printed = capsys.readouterr().out
    assert "smeared f at 0.37 = " in printed
    low, high = re.search(r"positivity alone.* by 0.125.*95% in \[(.*), (.*)\]", printed).groups()
    assert float(low) < HEIGHT * SIGMA / np.hypot(SIGMA, 0.125) < float(high)
