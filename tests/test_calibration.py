import numpy as np
import pytest
import yaml
from project import ROOT
from synthetic_study import fail, make_summary

from latrecon.analysis.finished_study import FinishedStudy
from latrecon.analysis.verdict import ratio
from latrecon.calibration import tables
from latrecon.methods import NAMES
from latrecon.study.config import parse_config


@pytest.fixture
def summary():
    made = make_summary(methods=("a|b", "mem"), nu_max=(10,), noise=(1e-2,), realisations=200)
    made["interval_score"] = made.rms_error**2
    made["relative_half_width_95"] = made.rms_error
    return made


def rows(summary):
    _, table = tables(FinishedStudy(summary))
    names, _, *lines = (line[2:-2].split(" | ") for line in table.splitlines())
    return [dict(zip(names, line, strict=True)) for line in lines]


def number(text):
    return float(text.partition("(")[0])


def test_the_table_gives_the_law_that_made_the_scores(summary):
    first, second = rows(summary)
    assert (first["Method"], first["Runs"], first["Bands"]) == (r"a\|b", "200", "calibrated")
    assert number(first["Error"]) == pytest.approx(0.1, rel=0.02)
    assert first["Error"][-3:] in ("(3)", "(4)")  # 0.1 x 5% / sqrt(200)
    assert number(first["Error / mem"]) == pytest.approx(0.5, rel=0.02)
    assert number(first["Gain on mem"]) == pytest.approx(4, rel=0.04)
    assert number(second["68% covers"]) == pytest.approx(68, abs=1)


def test_poor_fits_are_scored_and_failures_counted(summary):
    summary.status.values[..., 0, :50] = "poor_fit"
    summary.coverage_68.values[..., 0, :50] = 0
    fail(summary, method="mem", realisation=0)
    first, second = rows(summary)
    assert (first["Flagged"], first["Bands"], second["Flagged"]) == ("50", "fails too often", "1")
    assert number(first["68% covers"]) == pytest.approx(51, abs=1)


def test_the_error_of_a_ratio_matches_its_scatter():
    rng = np.random.default_rng(0)
    shared = rng.lognormal(0, 0.5, (500, 100, 1))
    above, below = shared * rng.lognormal(0, 0.2, (2, *shared.shape))
    found = np.array([ratio(*pair)[:3] for pair in zip(above, below, strict=True)])
    assert np.mean(found[:, 2] - found[:, 0]) == pytest.approx(found[:, 0].std(), rel=0.1)


def test_the_study_is_valid_and_the_page_lists_every_method():
    studies = ROOT / "workflow/studies"
    for path in studies.glob("calibration*.yaml"):
        assert parse_config(yaml.safe_load(path.read_text())).studies
    config, page = (studies / "calibration.yaml").read_text(), (ROOT / "docs/calibration.md")
    assert [name for name in NAMES if name not in config] == []
    assert [name for name in NAMES if f"\n| {name} " not in page.read_text()] == []
