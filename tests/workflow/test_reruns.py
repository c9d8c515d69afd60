"""Each kind of edit, and exactly the jobs that it starts."""

import importlib.metadata
import shutil

import pytest
from project import SUMMARY, Project

METHODS = ["ansatz", "quadratic", {"file": "ridge.py"}]
STUDY = {"scenarios": ["pdf_b", {"name": "table", "path": "f.txt", "kernel": "cosine"}]}
FINAL = ["report.html", "s/figures", "s/summary.nc"]
CASE = "n8_nu10_noise0.01"


def solves(methods, scenarios=("pdf_b", "table"), case=CASE):
    return [f"reconstructions/{m}/{s}/{case}" for m in methods for s in scenarios]


def all_for(scenario):
    data = [f"exact/{scenario}/n8_nu10", f"noisy/{scenario}/{CASE}"]
    return data + solves(["ansatz", "quadratic", "ridge"], [scenario])


def configure(project, **keys):
    project.configure(**{**STUDY, "methods": METHODS, **keys})


def expect(project, jobs):
    assert project.pending() == sorted([*jobs, *FINAL])


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("finished"))
    project.copy_package()
    project.write("f.txt", "0 1\n0.5 2\n1 0\n")
    project.write("helper.py", "SCALE = 1\n")
    project.write("libs/site-packages/numlib.py", "")
    project.write("libs/site-packages/numlib-1.dist-info/METADATA", "Name: numlib\nVersion: 1\n")
    project.edit("ridge.py", "import os\n", "import os, helper, numlib\n")
    project.env["PYTHONPATH"] += ":libs/site-packages"
    configure(project)
    project.run()
    project.calls()
    return project


@pytest.fixture
def project(finished, tmp_path):
    """A copy without .snakemake, so that every test also shows that none of it is needed."""
    copy = Project(tmp_path)
    skip = shutil.ignore_patterns(".snakemake")
    shutil.copytree(finished.folder, tmp_path, dirs_exist_ok=True, ignore=skip)
    copy.env = dict(finished.env)
    return copy


def test_a_finished_run_has_nothing_to_do(finished):
    assert finished.pending() == []


def test_edits_that_change_no_result_start_nothing(project):
    project.edit("ridge.py", "Least squares", "Regression")
    project.edit("ridge.py", "    a = problem", "    # The whitened kernel.\n\n    a = problem")
    project.edit("src/latrecon/problem.py", "MAX_MATRIX =", "# A limit.\nMAX_MATRIX =")
    project.edit("src/latrecon/methods/__init__.py", "NAMES = (", 'NAMES = ("new",')
    project.edit("src/latrecon/methods/br.py", "\ndef solve", "\nUNUSED = 1\ndef solve")
    project.edit("config.yaml", "0.01", "1e-2  # one per cent")
    (project.folder / "f.txt").touch()
    assert project.pending() == []


@pytest.mark.parametrize(
    ("file", "old", "new", "methods"),
    [
        ("ridge.py", "axis=1)", "axis=1) * 2", ["ridge"]),
        ("helper.py", "1", "2", ["ridge"]),
        ("libs/site-packages/numlib-1.dist-info/METADATA", ": 1", ": 2", ["ridge"]),
        ("src/latrecon/methods/quadratic.py", "\ndef solve", "\nA = 1\ndef solve", ["quadratic"]),
        (
            "src/latrecon/solvers/newton.py",
            "\nimport numpy",
            "\nA = 1\nimport numpy",
            ["quadratic"],
        ),
        ("config.yaml", "file: ridge.py", "{file: ridge.py, strength: 2}", ["ridge"]),
    ],
    ids=["plugin", "its import", "its library", "built-in", "its solver", "option"],
)
def test_a_change_to_a_method_reruns_that_method(project, file, old, new, methods):
    project.edit(file, old, new)
    expect(project, solves(methods))


def test_a_new_method_reuses_the_data(project):
    configure(project, methods=[*METHODS, "br"])
    expect(project, solves(["br"]))


def test_a_new_noise_reuses_the_exact_data(project):
    configure(project, noise=[0.1, 0.01])
    case = "n8_nu10_noise0.1"
    noisy = [f"noisy/{scenario}/{case}" for scenario in ("pdf_b", "table")]
    expect(project, noisy + solves(["ansatz", "quadratic", "ridge"], case=case))


def test_a_new_scenario_and_an_edited_data_file(project):
    configure(project, scenarios=["pdf_a", *STUDY["scenarios"]])
    project.edit("f.txt", "2", "3")
    expect(project, all_for("pdf_a") + all_for("table"))


def test_an_upgraded_numerical_library_reruns_everything(project):
    version = importlib.metadata.version("numpy")
    project.write("src/numpy-0.dist-info/METADATA", f"Name: numpy\nVersion: {version}.post1\n")
    expect(project, all_for("pdf_b") + all_for("table"))


def test_labels_and_removals_need_only_a_new_summary(project):
    configure(project, methods=["ansatz", {"file": "ridge.py", "label": "mine", "strength": 1}])
    expect(project, [])


def test_a_change_to_the_figures_or_the_report_reruns_only_those(project):
    project.write("src/latrecon/report/templates/more.css", "")
    assert project.pending() == ["report.html"]
    project.edit("src/latrecon/figures/style.py", "\nimport ", "\nA = 1\nimport ")
    assert project.pending() == ["report.html", "s/figures"]


def test_an_undone_edit_gets_its_old_results_back_until_they_are_pruned(project):
    before = project.summary()
    project.edit("ridge.py", "= 1.0", "= 9.0")
    project.run(SUMMARY)
    assert project.calls() == 4
    assert not project.summary().rms_error.equals(before.rms_error)

    project.edit("ridge.py", "= 9.0", "= 1.0")
    project.run(SUMMARY)
    assert project.calls() == 0
    assert project.summary().identical(before)

    folders = project.folder / "results/_work/reconstructions"
    assert len(list(folders.glob("ridge-*"))) == 2
    assert "Removed 4 files" in project.python("latrecon.study.prune")
    assert len(list(folders.glob("ridge-*"))) == 1
    (project.folder / SUMMARY).unlink()
    expect(project, [])


def test_lost_data_are_remade_without_redoing_what_was_made_from_them(project):
    shutil.rmtree(project.folder / "results/_work/noisy")
    (project.folder / SUMMARY).unlink()
    expect(project, [f"noisy/{scenario}/{CASE}" for scenario in ("pdf_b", "table")])
