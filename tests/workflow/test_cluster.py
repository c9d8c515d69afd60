"""The shipped cluster profiles give the results of a local run."""

import os
import re

import pytest
from project import ROOT, SUMMARY, Project, assert_same

SMOKE = ["--configfile", ROOT / "workflow/studies/smoke.yaml"]

# Stands in for PBS: notes what was asked for, and runs the job at once.
QSUB = """#!/bin/sh
echo "$@" >> submitted.txt
for script; do :; done
sh "$script" >> jobs.log 2>&1
echo $$
"""


def test_the_smoke_study_on_slurm(tmp_path):
    if not os.environ.get("LATRECON_TEST_SLURM"):
        pytest.skip("`make test-slurm` starts the Slurm that this needs")
    cluster, local = Project(tmp_path / "cluster"), Project(tmp_path / "local")
    # The test's Slurm has no accounting database.
    site = ["--slurm-status-command", "squeue", "--slurm-no-account"]
    haste = ["--slurm-init-seconds-before-status-checks", 1, "--seconds-between-status-checks", 1]
    profile = ["--profile", ROOT / "profiles/slurm", "--retries", 0]
    output = cluster.run(*SMOKE, *profile, *site, *haste, cores=None)
    assert 4 <= len(set(re.findall(r"SLURM jobid (\d+)", output))) < 10
    assert (cluster.folder / "results/report.html").exists()
    local.run("results/smoke/summary.nc", *SMOKE)
    assert_same(cluster.summary("smoke"), local.summary("smoke"))


def test_the_generic_profile_groups_jobs_and_retries_with_more(tmp_path):
    project = Project(tmp_path)
    project.configure(noise=[0.1, 0.01], seconds_per_cell=15)
    crash = '    if os.path.exists("crash" + "ing"):\n        os.remove("crash" + "ing")\n'
    project.edit(
        "ridge.py", "    a = problem", f"{crash}        raise MemoryError\n    a = problem"
    )
    project.write("crashing", "")
    project.write("bin/qsub", QSUB)
    (tmp_path / "bin/qsub").chmod(0o755)
    project.env["PATH"] = f"{tmp_path / 'bin'}:{os.environ['PATH']}"
    profile = ["--profile", ROOT / "profiles/cluster-generic"]
    project.run(SUMMARY, *profile, "--seconds-between-status-checks", 1, cores=None)
    assert (project.summary().status == "ok").all()
    asked = re.findall(
        r"mem=(\d+)mb -l walltime=(\d+):00", (tmp_path / "submitted.txt").read_text()
    )
    _data, first, retry, _summary = (tuple(map(int, pair)) for pair in asked)
    assert retry[1] == 4 * first[1]
    assert retry[0] >= first[0]
