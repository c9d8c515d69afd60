"""Files written by the first release still work. Numbers here are those that it gave."""

import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import xarray as xr

import latrecon
from latrecon import calibration, derived
from latrecon.analysis.finished_study import FinishedStudy
from latrecon.analysis.pools import pools
from latrecon.figures.study import draw_study
from latrecon.plan import plan
from latrecon.report.page import write_report

FIXTURES = Path(__file__).parent / "fixtures" / "format_1"
# (file, group): the first moment and its total error.
MOMENTS = {
    ("spectrum.nc", None): (2.190958, 0.03054645),
    ("pdf.nc", None): (0.1610066, 0.00098449675),
    ("methods.nc", "mem"): (0.16099647, 0.0038928592),
    ("methods.nc", "ansatz"): (0.16099647, 0.00060846094),
}


def stored(name, group=None):
    return xr.load_dataset(FIXTURES / name, group=group)


@pytest.fixture(scope="module")
def studies(tmp_path_factory):
    """Copies of the study of mock data and of the study of a correlator."""
    folder = tmp_path_factory.mktemp("results")
    shutil.copytree(FIXTURES / "study", folder / "mock")
    shutil.unpack_archive(FIXTURES / "data_study.zip", folder / "data")
    return folder / "mock", folder / "data"


@pytest.mark.parametrize("source", MOMENTS)
def test_moments_and_smearing(source):
    result = stored(*source)
    assert result.format_version == 1
    first = derived.moments(result, [1])
    np.testing.assert_allclose([first.value.item(), first.error.item()], MOMENTS[source], rtol=1e-6)
    gaussian = np.exp(-0.5 * ((result.x - 0.5) / 0.1) ** 2) / (0.1 * np.sqrt(2 * np.pi))
    smeared = derived.smear(result, 0.1, [0.5])
    expected = (gaussian * result.weight * result.value).sum().item()
    assert smeared.value.item() == pytest.approx(expected, rel=1e-5)
    assert smeared.error.item() > 0


def test_peaks():
    peaks = derived.peaks(stored("spectrum.nc"))
    np.testing.assert_allclose(peaks.position, [0.34350852, 0.90203777], rtol=1e-6)
    np.testing.assert_allclose(peaks.weight, [1.0006592, 2.0150699], rtol=1e-6)
    np.testing.assert_allclose(peaks.weight_error, [0.0028169307, 0.017922659], rtol=1e-6)


@pytest.mark.parametrize(
    ("name", "groups"),
    [("spectrum.nc", [None]), ("pdf.nc", [None]), ("methods.nc", ["ansatz", "mem"])],
)
def test_plots_show_the_stored_curves(name, groups):
    results = [stored(name, group) for group in groups]
    lines = [line.get_ydata() for axes in latrecon.plot(results).axes for line in axes.lines]
    for result in results:
        assert any(np.array_equal(line, result.value) for line in lines)


def test_plans(studies):
    mock, data = studies
    scores = stored("study/summary.nc").rms_error.sel(
        {"scenario": "pdf_b", "noise": 1e-2, "method": "gp"}
    )
    (choice,) = plan(mock, below=0.05, scenarios=["pdf_b"]).advice[0].choices
    assert (choice.noise, choice.method, choice.others) == (1e-2, "gp", ("br",))
    assert choice.median == pytest.approx(scores.median().item())
    (choice,) = plan(mock, below=0.05, x_range=(0.2, 0.8), scenarios=["pdf_b"]).advice[0].choices
    assert choice.median == pytest.approx(0.015220238)
    (choice,) = plan(data, "relative_error", below=0.5).advice[0].choices
    assert choice.median == pytest.approx(0.0367, abs=5e-5)


def test_populations_are_found_and_tabulated(studies):
    expected = ["pdf_b", "peaks", "pdf_population (2 truths)"], ["closure (2 truths)"]
    for folder, labels in zip(studies, expected, strict=True):
        with FinishedStudy(folder) as study:
            assert [pool.label for pool in pools(study)] == labels
            assert f"### {labels[-1]}" in "\n".join(calibration.tables(study))


def test_figures_and_report(studies, tmp_path):
    mock, data = studies
    kinds = {name.split("-")[0] for folder in studies for name in draw_study(folder)}
    assert kinds == {"data", "curves", "trend", "map", "coverage", "cost"}
    with FinishedStudy(data) as study:
        drawn = pd.read_csv(data / "figures" / "data-00.csv")
        value = study.reconstructions["br"].value
        np.testing.assert_allclose(drawn["value"][: value.size], value, rtol=1e-5)
    write_report([data, mock], tmp_path / "report.html")
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    errors = stored("study/summary.nc").rms_error.sel(scenario="pdf_b", noise=1e-3)
    for median in errors.median("realisation").values.ravel():
        assert f"{median:.2g} (" in page or f"{median:.3g} (" in page
    assert "pdf_population (2 truths)" in page
    assert "correlator.txt" in page
