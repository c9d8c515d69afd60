"""The logic of the verdicts on made-up numbers, and the papers' study in miniature."""

import importlib
from contextlib import chdir
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from project import ROOT, Project
from scipy.stats import beta

from latrecon.analysis.finished_study import FinishedStudy
from latrecon.base.errors import LatreconError
from latrecon.papers import findings, layout, matrices, mean_runs, measures
from latrecon.papers.experiments import BG_20, Experiment, on
from latrecon.papers.pdf_claims import PDF_CLAIMS
from latrecon.papers.runs import Draws, Mean, Runs
from latrecon.papers.schedule import schedule_papers
from latrecon.papers.verdicts import FAILS, HOLDS, INCOMPARABLE, Check, Claim, judge
from latrecon.study.config import parse_config
from latrecon.study.config_files import load_config
from latrecon.study.schedule import schedule

CONFIG = ROOT / "workflow/studies/papers.yaml"
NAN = np.nan


def found(*checks, **options):
    return judge(Claim("", "", "", [lambda _, one=one: one for one in checks], **options), None)


@pytest.mark.parametrize(
    ("values", "verdict", "reason"),
    [
        ([0] * 9 + [2], HOLDS, "Every limit is met"),
        ([0] * 6 + [2] * 4, HOLDS, "Met narrowly for A"),
        ([0] * 5 + [2] * 5, FAILS, "Every limit is missed, narrowly"),
        ([2] * 10, FAILS, "Every limit is missed"),
        # Failed draws count against the claim, although the rest would carry it.
        ([0] * 4 + [2] * 2 + [NAN] * 4, FAILS, "Every limit is missed, narrowly"),
        ([0] * 5 + [NAN] * 5, INCOMPARABLE, "Half the runs or more failed for A"),
    ],
)
def test_a_claim_needs_most_draws(values, verdict, reason):
    assert found(Check("A", values, most=1))[1:] == (verdict, reason)


def test_every_limit_counts_and_nothing_else():
    good, bad, aside = Check("A", [1, 2, NAN], 0, 3), Check("B", 5, most=3), Check("C", 7)
    assert found(good, aside) == (
        "A: 1.5 (0 to 3, 2/3, 1 failed); C: 7",
        HOLDS,
        "Met narrowly for A",
    )
    assert found(good, bad, aside)[1:] == (FAILS, "Missed for B")
    assert found(bad, obstacle="Why")[1:] == (INCOMPARABLE, "Why")


def made_up(*offsets, half_width=0.0):
    """Estimates that miss a truth of 2 by a constant in each draw."""
    x = np.linspace(0.005, 0.995, 100)
    value = 2 + np.array(offsets)[:, None] + 0 * x
    half = half_width * np.array([[0.5], [1.0]])
    data = np.ones((len(offsets), 3))
    bands = value[:, None] - half, value[:, None] + half
    return Runs(x, np.full(100, 0.01), np.full(100, 2.0), data[0], value, *bands, *[data] * 3, {})


def test_measures_against_closed_forms():
    runs = made_up(0.1, -0.4, NAN, half_width=0.2)
    np.testing.assert_allclose(measures.error(runs), [0.05, 0.2, NAN])
    np.testing.assert_allclose(measures.agreement(runs), [1, 0, NAN])
    np.testing.assert_allclose(measures.band(runs), [0.2, 0.2, NAN])
    np.testing.assert_allclose(measures.difference(runs, made_up(0.3)), [0.1])


def test_artificial_peaks_count_at_any_height_but_slopes_do_not():
    runs = made_up(0.0)
    bump = lambda centre: np.exp(-(((runs.x - centre) / 0.02) ** 2))  # noqa: E731
    clean = bump(0.3) + bump(1.1)
    values = np.array([clean, clean + 1e-12 * bump(0.6), NAN * clean])
    np.testing.assert_equal(measures.extra_maxima(replace(runs, value=values), 1), [0, 1, NAN])


@pytest.mark.parametrize(
    ("mem", "br", "verdict"), [(0.1, 0.2, HOLDS), (0.2, -0.1, FAILS), (0.1, 0.1, FAILS)]
)
def test_a_comparison_follows_the_numbers(mem, br, verdict):
    (claim,) = (claim for claim in PDF_CLAIMS if claim.text.startswith("MEM beats BR"))
    source = lambda which: made_up({"MEM": mem, "BR": br}[which.method])  # noqa: E731
    assert judge(claim, source).verdict == verdict


def test_the_full_zone_is_a_discrete_cosine_transform():
    # Its square is 1/(2 (N - 1)) times the identity.
    np.testing.assert_allclose(matrices.eigenvalues("direct", matrices.FULL_ZONE), 80**-0.5)


def test_the_improved_rule_is_exact_for_a_straight_line():
    assert np.median(matrices.rule_error("improved", 1.0, 0.0)) < 1e-10
    assert np.median(matrices.rule_error("trapezoid", 1.0, 0.0)) > 1


def miniature_config(table):
    """papers.yaml with two draws, coarse grids, short training and made-up replicas."""
    config = load_config([CONFIG], {})[0].model_dump(exclude_unset=True)
    small = {
        "pdf_a": {"table": table},
        "pdf_b": {"table": table},
        "neural_network": {"networks": 4, "generations": 1, "steps": 30, "replicas": 2},
        "positive_sampling": {"points": 20, "chains": 2, "warmup": 10, "draws": 10},
        **{name: {"resamples": 2} for name in ("br", "mem", "quadratic", "generalized_br")},
    }

    def shrunk(value):
        if isinstance(value, list):
            return [shrunk(item) for item in value]
        if not isinstance(value, dict):
            return value
        draws = {"realisations": 1} if "realisations" in value else {}
        return {k: shrunk(v) for k, v in value.items()} | small.get(value.get("name"), {}) | draws

    config = shrunk(config)
    studies = config["studies"]
    studies[layout.DIRECT] |= {"realisations": 2, "grid": 100}
    studies[layout.REPLICAS]["grid"] = 100
    studies[layout.CENTRAL] = studies[layout.REPLICAS]
    return config


def specs_of(values):
    config = parse_config(values)
    specs = schedule(config)
    schedule_papers(config, specs)
    return specs


@pytest.fixture(scope="module")
def miniature(tmp_path_factory):
    """A folder in which every job has run, in this process."""
    folder = tmp_path_factory.mktemp("papers")
    x = np.r_[np.geomspace(1e-9, 0.1, 40), np.linspace(0.1, 1, 31)[1:]]
    a, b = np.random.default_rng(0).normal([0.8, 4.0], [0.03, 0.2], (30, 2)).T[..., None]
    np.savez(
        folder / "table.npz",
        **{"x": x, "xq": x * beta.pdf(x, a, b), "members": np.arange(1, 31), "set_size": 31},
        **{"set": "made_up", "scale_gev": 2**0.5, "extrapolated": 0, "error_type": "replicas"},
    )
    with chdir(folder):
        specs = specs_of(miniature_config("table.npz"))
        specs.write()
        for stem, spec in specs.planned.items():
            rule, name = Path(stem).parts[2], Path(stem).name
            outputs = [Path(f"{stem}.npz")]
            if rule == "aggregate":
                outputs = [Path(f"results/{name}/{file}.nc") for file in ("summary", "curves")]
                # Outside the workflow, no job leaves a record of its libraries.
                spec["inputs"] = []
            if rule in ("mock_data", "reconstruct", "aggregate"):
                importlib.import_module(f"latrecon.study.jobs.{rule}").run(spec, *outputs)
            elif rule == "papers_mean_run":
                mean_runs.run(spec, Path(layout.MEAN_RUN.format(run=name)))
        files = ("claims.md", "claims.csv", "figures/index.txt")
        findings.run({}, *(Path("results/papers", file) for file in files))
    return folder


def test_the_miniature_gives_every_figure_and_verdict(miniature):
    results = miniature / "results/papers"
    names = [f"spectral-0{n}" for n in (1, 2, 3)] + [f"pdf-{n:02d}" for n in (1, 2, *range(4, 21))]
    for name in names:
        assert {f.suffix for f in results.glob(f"figures/{name}.*")} == {
            ".pdf",
            ".png",
            ".csv",
            ".txt",
        }
    source = "made_up, members 1-30, at Q² = 2 GeV²; the integral of A is 1.000"
    assert source in (results / "figures/pdf-14.txt").read_text(encoding="utf-8")
    assert source in (results / "claims.md").read_text(encoding="utf-8")
    table = pd.read_csv(results / "claims.csv")
    assert set(table["verdict"]) == {HOLDS, FAILS, INCOMPARABLE}
    assert table[["figure", "reason"]].notna().all().all()
    # The docs hold a copy of the table, which must at least list today's claims.
    docs = (ROOT / "docs/papers.md").read_text(encoding="utf-8")
    assert [claim for claim in table["claim"] if claim not in docs] == []


def test_cells_are_read_as_the_study_scored_them(miniature):
    with chdir(miniature), FinishedStudy("results/papers_replicas") as study:
        runs, on_mean = Draws(study)(on("B", BG_20)), Mean(study)(on("B", BG_20))
        size = np.sqrt(measures.average(runs, runs.truth**2))
        np.testing.assert_allclose(measures.error(runs) * size, runs.more["rms_error"])
        exact = study.curves(1)["exact"].sel(nu_max=20, n_points=23)[:23]
        np.testing.assert_allclose(on_mean.mean[0], exact)
        np.testing.assert_allclose(on_mean.error, runs.error)
        with pytest.raises(LatreconError, match="restore that cell"):
            Draws(study)(Experiment("BG", "B", nu_max=20))


def test_an_option_renews_only_its_own_runs_on_the_mean(miniature):
    with chdir(miniature):
        config = miniature_config("table.npz")
        assert not specs_of(config).changed
        config["studies"][layout.REPLICAS]["cells"][0]["methods"][0]["rho"] = 1e-6
        renewed = {Path(stem).name for stem in specs_of(config).changed if "mean_run" in stem}
    assert renewed == {"A_BG_plain", "B_BG_plain"}


def test_the_rules_plan_a_run_on_any_replicas(tmp_path):
    project = Project(tmp_path)
    project.env["LHAPDF_DATA_PATH"] = str(tmp_path)
    assert "add --config" in project.run("-n", "--configfile", CONFIG, fails=True)
    pdf = "pdf={set: NNPDF31_nnlo_as_0118, members: replicas, scale_gev: 1.41421356}"
    pending = project.pending("--configfile", CONFIG, "--config", pdf)
    assert {"papers/claims.md", "papers/mean/A_sampling.npz"} <= set(pending)
