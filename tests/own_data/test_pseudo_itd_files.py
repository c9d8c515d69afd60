"""From tables of a pseudo-ITD to the summary, the figure and the tables for other codes."""

import os
import re
import shlex
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import xarray as xr

import latrecon
from latrecon.cli import main
from latrecon.figures.ioffe_time import fitted_curve
from latrecon.figures.reference import load_reference
from latrecon.problem.kernels import load_kernel
from latrecon.readers import read_for

ROOT = Path(__file__).parents[2]
MATCHED = load_kernel("pseudo_pdf")


@pytest.fixture
def command(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    for seed, (name, a) in enumerate({"coarse": 0.1, "fine": 0.06}.items()):
        spec = {"name": "pseudo_itd", "pdf": "beta", "a": a, "separations": 4}
        data = latrecon.mock(spec, noise=0.004, seed=seed)
        columns = {"n": (data.labels["z"] / a).round(), "nu": data.points, "mean": data.mean}
        pd.DataFrame(columns | {"error": data.error}).to_csv(f"{name}.csv", index=False)

    def run(line, fails=False):
        assert bool(main(["reconstruct", *shlex.split(line)])) == fails
        return "".join(capsys.readouterr())

    return run


def test_two_ensembles_in_one_fit(command):
    printed = command(
        "coarse.csv fine.csv --set-labels a=0.1,0.06 --set-labels z=n*a --sum-rule 0=1 "
        "-k pseudo_pdf:mu_gev=2,alpha_s=0.3 -o out.nc --no-plot --replicas draws.csv"
    )
    assert re.search(r"MS-bar PDF at 2 GeV.*alpha_s = 0.3\n.*noise +prior +artef", printed, re.S)
    result = xr.load_dataset("out.nc")
    for number, a in enumerate((0.1, 0.06)):
        assert np.unique(result["z"][result["set"] == number]) == pytest.approx(a * np.r_[1:5])
    first = latrecon.derived.moments(result, [1])
    assert abs(first["value"] - 3 / 19) < 3 * first["error"]
    assert np.allclose(pd.read_csv("draws.csv").filter(like="draw_").T, result["draws"])


@pytest.mark.parametrize(
    "line, message",
    [
        ("coarse.csv", "needs the label z"),
        ("coarse.csv --labels z=n", "must be in fm"),
        ("coarse.csv --set-labels z=n*a", "a to be a number or a label"),
        ("coarse.csv fine.csv --set-labels a=1,2,3", "3 values for 2 file"),
        ("coarse.csv coarse.csv", "given twice"),
        ("coarse.csv fine.csv --cov-file c.txt", "its own covariance"),
        ("coarse.csv fine.csv --set-labels z=n*0.1 --set-labels part=re,im", "--no-antiquarks"),
        ("coarse.csv --reference fine.csv --plot a.png", "columns x, q"),
    ],
)
def test_mistakes(command, line, message):
    assert message in command(f"{line} -k pseudo_pdf", fails=True)


@pytest.mark.parametrize(
    "head, labels",
    [("z,a,T", {"z", "a"}), ("z [fm],A,T", {"z"}), ("z,z_fm,a", {"a"}), ("z/a,b,p", set())],
)
def test_labels_are_found_only_where_the_heading_is_clear(tmp_path, head, labels):
    (tmp_path / "a.csv").write_text(f"nu,mean,error,{head}\n1,.9,.1,.2,.1,4\n2,.8,.1,.3,.1,4\n")
    assert set(read_for(MATCHED, tmp_path / "a.csv").labels) == labels


def test_an_unmatched_curve_is_not_called_a_pdf(command):
    printed = command("coarse.csv -k cosine --set-labels z=n*0.1")
    assert "unmatched" in printed and "pseudo_pdf" in printed and "PDF" not in printed


def test_the_tutorial_in_python(tmp_path, monkeypatch):
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    monkeypatch.chdir(tmp_path)
    scope = {}
    exec(
        re.findall(r"```python\n(.*?)```", (ROOT / "docs/tutorial.md").read_text(), re.S)[1], scope
    )
    result, table = scope["result"], pd.read_csv("pdf.csv")
    assert Path("pdf.pdf").stat().st_size > 10_000
    assert (set(table["scheme"]), set(table["mu_gev"])) == ({"MS-bar"}, {2})
    assert np.allclose(table["x_upper_95"], table["x"] * table["upper_95"])
    total = np.hypot(table["stat"], table["syst"])
    assert np.allclose(np.linalg.norm(table.filter(like="error_"), axis=1), total)
    rows = np.flatnonzero(result["z"] == result["z"].max())
    times, curve = fitted_curve(result, MATCHED.for_labels(scope["data"].labels), rows)
    assert np.allclose(np.interp(result["point"][rows], times, curve), result["predicted"][rows])
    assert (times[0], curve[0]) == (0, pytest.approx(1, abs=0.02))


def test_an_lhapdf_set_as_the_reference(reference_data, monkeypatch):
    if not (python := os.environ.get("LATRECON_TEST_LHAPDF_PYTHON")):
        pytest.skip("needs LATRECON_TEST_LHAPDF_PYTHON")
    monkeypatch.setenv("LHAPDF_DATA_PATH", str(reference_data / "lhapdf"))
    curve = load_reference("NNPDF31_nnlo_as_0118", MATCHED, python)
    assert np.trapezoid(curve.value, curve.x) == pytest.approx(1, abs=0.02)
    with pytest.raises(latrecon.LatreconError, match="no file, and as an LHAPDF set"):
        load_reference("absent.csv", MATCHED, python)


def test_each_method_states_its_own_grid_and_covariance(command):
    t, overlaps = np.arange(1.0, 13), np.array([[1.0, 0.5], [0.6, -0.9]])
    exact = np.einsum("in,jn,tn->tij", overlaps, overlaps, np.exp(-np.outer(t, [0.3, 0.8])))
    noise = np.random.default_rng(0).standard_normal((60, *exact.shape))
    np.save("matrix.npy", exact + 0.003 * np.exp(-0.3 * t)[:, None, None] * noise)
    printed = command(
        "matrix.npy --samples raw --layout rows --points 1:12 -k laplace -m poles -m br --no-errors"
    )
    assert "kernel laplace" in printed[printed.index("\npoles:") : printed.index("\nbr:")]
