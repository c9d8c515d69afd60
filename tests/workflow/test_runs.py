"""What a run writes, and how it survives faults."""

import json
import os
import signal
import time

import numpy as np
import pytest
from project import RIDGE, SUMMARY, Project, assert_same

import latrecon
from latrecon.scenarios import load_scenario
from latrecon.scores import SCORES

DIMS = ("scenario", "nu_max", "n_points", "noise", "method", "realisation")
LABEL = "<b>x $(touch made) `touch made` ../{y}'\""
FRAGILE = RIDGE.replace("    a = problem", "    1 // (len(problem.data) - 6)\n    a = problem")


@pytest.fixture(scope="module")
def mixed(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("mixed"))
    project.write("fragile.py", FRAGILE)
    fragile = {"file": "fragile.py", "name": LABEL}
    pdf = {"name": "pdf_b", "label": LABEL}
    project.configure(
        realisations=3,
        keep_curves=2,
        scenarios=[pdf],
        cells=[
            {"scenarios": [pdf, "three_deltas"], "methods": ["br", "ansatz"]},
            {"method": fragile, "n_points": [6, 8], "nu_max": 5},
        ],
    )
    project.run()
    return project


def test_the_summary_has_every_axis_score_and_its_provenance(mixed):
    summary = mixed.summary()
    assert dict(summary.status.sizes) == dict(zip(DIMS, (2, 2, 2, 1, 3, 3), strict=True))
    for name in [*SCORES, "seconds"]:
        assert summary[name].dims == DIMS
        assert {"long_name", "units"} <= summary[name].attrs.keys()
    assert list(summary.family) == ["pdf", "spectrum"]
    assert "fit" in summary.pdf_set
    assert summary.latrecon_version == latrecon.__version__
    assert json.loads(summary.config)["studies"]["s"]["keep_curves"] == 2
    assert json.loads(summary.libraries)["numpy"] == np.__version__
    assert str(mixed.folder) not in str(summary.attrs)


def test_cells_without_a_result_say_why(mixed):
    summary = mixed.summary().isel(noise=0, realisation=0)
    fragile = summary.sel({"method": LABEL, "scenario": LABEL})
    assert fragile.status.sel(nu_max=5, n_points=8) == "ok"
    assert fragile.status.sel(nu_max=10, n_points=8) == "not_run"
    failed = fragile.sel(nu_max=5, n_points=6)
    assert failed.status == "failed"
    assert "ZeroDivisionError" in failed.reason.item()
    assert np.isnan(failed.rms_error)
    assert (
        summary.status.sel({"scenario": "three_deltas", "method": "ansatz"}) == "not_applicable"
    ).all()
    assert "ZeroDivisionError" in (mixed.folder / "results/report.html").read_text()


def test_a_spectrum_is_repeated_along_nu_max(mixed):
    for values in (mixed.summary().chi2.isel(scenario=1), mixed.curves(1)["mean"]):
        assert values.notnull().any()
        np.testing.assert_array_equal(values.isel(nu_max=0), values.isel(nu_max=1))


def test_stored_curves_are_what_the_python_interface_gives_on_the_stored_data(mixed):
    cell = {"nu_max": 10, "n_points": 8, "noise": 0.01, "method": "br", "realisation": 1}
    curves = mixed.curves()
    assert curves.sizes["realisation"] == 2
    stored = curves.sel(cell)
    data = latrecon.Data(stored["points"].values, stored["mean"].values, stored["error"].values)
    result = latrecon.reconstruct(data, "cosine", "br", stored.x.values)
    for name in ("value", "lower", "upper", "predicted", "weight"):
        np.testing.assert_allclose(stored[name], result[name], rtol=1e-9)
    np.testing.assert_allclose(stored["exact"], load_scenario("pdf_b").truth().exact(data.points))
    inside = (stored.value - stored.truth).sel(x=slice(0.1, 0.9))
    score = mixed.summary().rms_error.isel(scenario=0).sel(cell)
    assert score.item() == pytest.approx(np.sqrt((inside**2).mean()).item())
    assert curves["points"].sel(nu_max=5, n_points=6).isnull().sum() == 2


def test_labels_stay_text(mixed):
    assert LABEL in mixed.summary().method.values
    paths = [str(path.relative_to(mixed.folder)) for path in mixed.folder.rglob("*")]
    assert not [path for path in paths if path.endswith("/made") or path == "made"]
    assert not [path for path in paths if set(path) & set("<>$`{'\"")]
    assert "<b>x" not in (mixed.folder / "results/report.html").read_text()


def test_snakemakes_own_report(mixed):
    mixed.run("--report", "workflow.html")
    assert "curves-" in (mixed.folder / "workflow.html").read_text()


def test_a_population_shares_jobs_and_grows_by_its_new_cells_only(project):
    def configure(last, realisations):
        family = {"name": "beta", "sweep": {"b": {"from": 1, "to": last}}}
        project.configure(scenarios=[family], realisations=realisations)

    configure(40, 2)
    assert len(project.pending(SUMMARY)) == 4
    project.run(SUMMARY)
    assert project.calls() == 80
    before = project.summary()
    configure(41, 3)
    project.run(SUMMARY)
    assert project.calls() == 41 * 3 - 80
    after = project.summary()
    assert after.scenario[-1] == "beta b=41"
    assert after.rms_error[:40, ..., :2].equals(before.rms_error)
    assert project.curves(39).value.notnull().all()


def test_noise_follows_from_the_cell_alone(project):
    project.configure(methods=[{"file": "ridge.py", "label": name} for name in "ab"])
    project.run(SUMMARY)
    alone = project.summary().chi2
    np.testing.assert_array_equal(alone.isel(method=0), alone.isel(method=1))
    assert alone[..., 0].values.ravel()[0] != alone[..., 1].values.ravel()[0]

    packed = Project(project.folder.with_name("packed"))
    packed.configure(n_points=[6, 7, 8], noise=[0.3, 0.2, 0.1, 0.01, 0.02, 0.03])
    packed.run(SUMMARY)
    assert packed.summary().chi2.sel(n_points=8, noise=0.01).values.ravel().tolist() == (
        alone.isel(method=0).values.ravel().tolist()
    )
    project.run(SUMMARY, "--config", "seed=2")
    assert (project.summary().chi2 != alone).all()


def wait_for_call(project, process, n_points):
    calls = project.folder / "calls.txt"
    while not (calls.exists() and str(n_points) in calls.read_text().split()):
        assert process.poll() is None, process.communicate()[0]
        time.sleep(0.05)


def test_a_killed_run_resumes_on_other_cores_to_the_same_summary(project):
    project.configure(n_points=[6, 7, 8])
    project.write("hold-7", "")
    with project.start(*project.command(SUMMARY, cores=2), start_new_session=True) as process:
        try:
            wait_for_call(project, process, 7)
            while len(list(project.folder.glob("results/_work/recon*/*/*/n*.npz"))) < 2:
                assert process.poll() is None
                time.sleep(0.05)
            assert "another run" in project.run(SUMMARY, fails=True)
            assert "another run" in project.python("latrecon.study.prune", fails=True)
        finally:
            os.killpg(process.pid, signal.SIGKILL)
    assert not (project.folder / SUMMARY).exists()
    (project.folder / "hold-7").unlink()
    project.calls()
    project.run(SUMMARY, cores=2)
    assert project.calls() == 2

    whole = Project(project.folder.with_name("whole"))
    whole.configure(n_points=[6, 7, 8])
    whole.run(SUMMARY, cores=1)
    assert_same(project.summary(), whole.summary())
    assert project.curves().identical(whole.curves())


def test_code_edited_during_a_run_is_not_filed_under_the_old_fingerprint(project):
    project.configure()
    project.write("hold-8", "")
    with project.start(*project.command(SUMMARY)) as process:
        wait_for_call(project, process, 8)
        project.edit("ridge.py", "= 1.0", "= 9.0")
        (project.folder / "hold-8").unlink()
        assert "edited during the run" in process.communicate()[0]
    assert not list(project.folder.glob("results/_work/reconstructions/*/*/*.npz"))


def test_a_bad_config_is_one_message_before_any_job(project):
    project.configure(methods=["memm"])
    output = project.run(fails=True)
    assert "study s: unknown method 'memm'; did you mean 'mem'?" in output
    assert "Traceback" not in output
    assert not (project.folder / "results").exists()


def test_included_rules_join_the_default_target(project):
    project.configure(top={"include": "more.smk"})
    project.write(
        "more.smk",
        'TARGETS.append("results/s/copy.nc")\n'
        f'rule copy:\n  input: "{SUMMARY}"\n  output: "results/s/copy.nc"\n'
        '  shell: "cp {input} {output}"\n',
    )
    assert "s/copy.nc" in project.pending()
