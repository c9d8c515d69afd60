"""The manual agrees with the code."""

import re
from pathlib import Path

import pytest

from latrecon.cli import main
from latrecon.methods import NAMES

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]


def anchors(page):
    titles = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w\- ]", "", title).lower().replace(" ", "-") for title in titles}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#\s]*)#?([^)\s]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists()
        assert not anchor or anchor in anchors(target)


def test_the_options_page_is_current(capsys):
    main(["methods", *NAMES])
    assert capsys.readouterr().out in (ROOT / "docs/methods/options.md").read_text()


@pytest.mark.parametrize("page", sorted(ROOT.glob("docs/questions/*.md")), ids=lambda p: p.name)
def test_the_worked_example_of_each_question_runs(page, tmp_path, monkeypatch, capsys):
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    monkeypatch.chdir(tmp_path)
    exec(re.search(r"```python\n(.*?)```", page.read_text(), re.DOTALL)[1], {})
    assert capsys.readouterr().out


@pytest.mark.parametrize("page", ["README.md", "docs/python.md"])
def test_the_python_example_runs(page, tmp_path, monkeypatch):
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    monkeypatch.chdir(tmp_path)
    names = {}
    exec(re.search(r"```python\n(.*?)```", (ROOT / page).read_text(), re.DOTALL)[1], names)
    assert names["result"].status == "ok"
    assert list(tmp_path.glob("*.png"))


def test_the_command_draws_the_stability_analysis(tmp_path):
    command = f"reconstruct {ROOT}/examples/correlator.txt --samples raw --layout rows -m hlt"
    kernel = ["--kernel", "periodic", "--extent", "32"]
    assert not main([*command.split(), *kernel, "--stability", str(tmp_path / "scan.png")])
    assert (tmp_path / "scan.png").stat().st_size > 0
