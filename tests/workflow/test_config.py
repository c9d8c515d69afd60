"""Configs as people write them, and the plans made from them."""

import json
import re

import pytest
from project import ROOT

from latrecon import LatreconError
from latrecon.study import packing
from latrecon.study.config import schema
from latrecon.study.config_files import config_files, load_config, read_yaml
from latrecon.study.entries import Axis
from latrecon.study.schedule import schedule

CLEAN = """\
seed: 3
studies:
  s:
    scenarios: [pdf_a]
    nu_max: [10]
    n_points: [12]
    noise: [0.01, 0.001]
    methods: [br]
"""


@pytest.fixture
def plan(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def make(text, encoding="utf-8"):
        (tmp_path / "mine.yaml").write_bytes(text.encode(encoding))
        return schedule(load_config(config_files(["mine.yaml"]), {})[0]).planned

    return make


def recipes(specs):
    return {stem: (spec.get("recipe"), spec.get("cases")) for stem, spec in specs.items()}


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (CLEAN.replace("\n", "\r\n"), "utf-8-sig"),
        (CLEAN, "utf-16"),
        (f"---\n# \u03bd\n\n{CLEAN}\n\n", "utf-8"),
        (CLEAN.replace("0.01, 0.001", "1e-2, '1.0E-3'"), "utf-8"),
        (CLEAN.replace("[10]", "10.0").replace("[12]", "12").replace("[br]", "BR"), "utf-8"),
        (CLEAN.replace("[br]", "\n    - name: br"), "utf-8"),
    ],
)
def test_other_spellings_give_the_same_jobs(plan, text, encoding):
    assert recipes(plan(text, encoding)) == recipes(plan(CLEAN))


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("seed", "sead", "unknown key 'sead'; did you mean 'seed'"),
        ("n_points", "npoints", "study s: unknown key 'npoints'; did you mean 'n_points'"),
        ("[br]", "[br]\n    realizations: 2", "did you mean 'realisations'"),
        ("pdf_a", "pdfa", "unknown scenario 'pdfa'; did you mean 'pdf_a'"),
        ("[br]", "[{name: mem, alfa: bryan}]", "did you mean 'alpha'"),
        ("[br]", "[{name: mem, sweep: {alpha: bryan}}]", "give a list of values"),
        ("[br]", "[{name: mem, alpha: 1, sweep: {alpha: [2]}}]", "both set and swept"),
        ("[br]", "[{name: mem, label: br}, br]", "two methods are called 'br'"),
        ("[br]", "[{file: absent.py}]", "'absent.py' is not an existing .py file"),
        ("[br]", "[]", "methods = []"),
        ("[br]", "[br", "mine.yaml, line 9"),
        ("    methods: [br]", "", "methods is required"),
        ("    methods", "\tmethods", "line 8, '\\tmethods: [br]'"),
        ("[br]", "[br]\n    noise: 0.1", "the key 'noise' appears twice"),
        ("[br]", "[br]\n    grid: {sise: 9}", "did you mean 'size'"),
        ("[br]", "[br]\n    grid: {from: 2, to: 1}", "'from' should be below 'to'"),
        ("[br]", "[br]\n    window: [1, 0]", "low below high"),
        ("[br]", "[br]\n    cells: [{nois: 1}]", "cell 1: unknown key 'nois'"),
        ("[br]", "[br]\n    noise_model: relativ", "did you mean 'relative'"),
        ("[br]", "[br]\n    pdf: {members: 3}", "the embedded fit has only member 0"),
        ("0.01, 0.001", "0,01", "not a comma"),
        ("0.01, 0.001", "1%", "noise = '1%'"),
        ("0.01, 0.001", "-0.1", "noise = -0.1"),
        ("0.01, 0.001", ".nan", "noise = nan"),
        ("0.01, 0.001", "0.01, 1e-2", "twice"),
        ("[12]", "[12.5]", "n_points = 12.5"),
        ("[10]", "[yes]", "nu_max = True"),
        ("  s:", "  ../s:", "becomes a folder"),
        ("  s:", "  $(x):", "becomes a folder"),
        ("[12]", "[1e9]", "20000"),
        ("[12]", "[8, 9, 10]\n    realisations: 1000000", "limit of 5,000,000"),
        ("[pdf_a]", "[{name: beta, sweep: {b: {to: 1000000000}}}]", "limit of 2,000 scenarios"),
        ("[br]", "[br]\n    realisations: 900000\n    seconds_per_cell: 99", "100,000 jobs"),
        ("seed: 3", "seed: &a [*a]", "nests too deeply"),
    ],
)
def test_faults_are_named(plan, old, new, message):
    with pytest.raises(LatreconError, match=re.escape(message)):
        plan(CLEAN.replace(old, new))


def test_a_users_studies_replace_the_default_ones(plan):
    assert plan(CLEAN)["results/_work/report"]["studies"] == ["results/s"]
    default = plan("seed: 5")
    assert default["results/_work/aggregate/ioffe"]["seed"] == 5
    named = {path.split("/")[3] for path in default if "/mock_data/" in path}
    assert named >= {"pdf_a", "pdf_b", "three_deltas", "htl_line", "htl_loop"}


def test_a_bare_range_is_text_and_not_a_number_in_base_60(tmp_path):
    (tmp_path / "a.yaml").write_text("points: 1:23")
    assert read_yaml(tmp_path / "a.yaml") == {"points": "1:23"}


def test_labels():
    entries = [
        "mem",
        {"name": "mem", "alpha": "bryan"},
        {"name": "br", "alpha": 2},
        {"file": "a/mine.py", "label": "x", "sweep": {"k": [1, 2], "size": [[3, 4]]}},
    ]
    variants = Axis("method", entries).values
    labels = ["mem", "mem alpha=bryan", "br", "x k=1 size=[3, 4]", "x k=2 size=[3, 4]"]
    assert [variant.label for variant in variants] == labels
    assert variants[-1].spec == {"name": "mine", "file": "a/mine.py", "k": 2, "size": [3, 4]}


@pytest.mark.parametrize("cells", [1, 4, 7, 30, 100, 1000])
def test_packs_hold_every_cell_once_and_stay_within_their_size(cells):
    cases = [(a, b, c) for a in range(5) for b in range(a + 1) for c in range(3)]
    packs = list(packing.packs({range(7): cases}, cells))
    held = [(case, draw) for group, draws in packs for case in group for draw in draws]
    assert sorted(held) == [(case, draw) for case in cases for draw in range(7)]
    assert max(len(group) * len(draws) for group, draws in packs) <= cells
    assert len(packs) <= 2 * len(held) / cells + 1


def test_a_million_cells_make_few_jobs_of_modest_memory(plan):
    axes = "[8, 12, 16, 24, 32]\n    realisations: 1000"
    text = CLEAN.replace("[12]", axes).replace("[10]", str(list(range(5, 55))))
    jobs = plan(text.replace("[br]", "[ansatz, quadratic]"))
    assert len(jobs) < 10_000
    assert max(job["mem_mb"] for job in jobs.values()) <= 2000


def test_the_schema_file_is_current():
    stored = (ROOT / "workflow/schemas/config.schema.json").read_text()
    assert json.loads(stored) == json.loads(schema()), "run `make schema`"
