"""The package as users install it. Its dependencies are borrowed, so nothing is downloaded."""

import os
import shutil
import site
import subprocess
import sys
import venv
from pathlib import Path

import pytest
import xarray as xr

ROOT = Path(__file__).resolve().parents[2]
PARTS = ("src", "workflow", "profiles", "envs")
FILES = ("pyproject.toml", "README.md", "LICENSE", "Snakefile", "config.yaml", ".gitignore")
STUDY = """studies:
  s: {scenarios: [pdf_b], methods: [br], nu_max: [10], n_points: [8], noise: [1e-2],
      realisations: 1, grid: 50}
"""


def run(*words, cwd):
    env = {key: value for key, value in os.environ.items() if key != "PYTHONPATH"}
    done = subprocess.run(list(map(str, words)), cwd=cwd, env=env, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_an_installed_package_runs_a_study_and_a_reconstruction(tmp_path, source):
    copy, home, work = tmp_path / "source", tmp_path / "venv", tmp_path / "my work"
    for name in PARTS:
        shutil.copytree(ROOT / name, copy / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in FILES:
        shutil.copy(ROOT / name, copy)
    if source == "wheel":
        run(sys.executable, "-m", "build", "--wheel", "--no-isolation", cwd=copy)
        (target,) = copy.glob("dist/*.whl")
    else:
        author = ("-c", "user.name=test", "-c", "user.email=test@example.org")
        for step in (("init",), ("add", "."), (*author, "commit", "--no-gpg-sign", "-m", "Test")):
            run("git", *step, cwd=copy)
        target = f"git+{copy.as_uri()}"
    venv.create(home, symlinks=True)
    (packages,) = home.glob("lib/*/site-packages")
    (packages / "borrowed.pth").write_text("\n".join(site.getsitepackages()))
    python, latrecon = home / "bin/python", home / "bin/latrecon"
    offline = ("--no-deps", "--no-index", "--no-build-isolation", "--ignore-installed")
    run(python, "-m", "pip", "install", *offline, "--no-compile", target, cwd=tmp_path)
    shutil.rmtree(copy)
    where = run(python, "-c", "import latrecon; print(latrecon.__file__)", cwd=tmp_path)
    assert where.startswith(str(packages))

    run(latrecon, "init", work, cwd=tmp_path)
    assert (work / "profiles/slurm/config.yaml").is_file()
    (work / "config.yaml").write_text(STUDY)
    # One of the two draws the report, which takes most of the time.
    goal = "results/report.html" if source == "wheel" else "results/s/summary.nc"
    run(latrecon, "run", goal, cwd=work)
    assert (work / goal).is_file()
    assert xr.load_dataset(work / "results/s/summary.nc")["rms_error"].item() < 0.3
    itd = ROOT / "examples/itd.csv"
    assert "status ok" in run(latrecon, "reconstruct", itd, "--kernel", "cosine", cwd=work)
    if source == "git":
        assert "Removed" in run(latrecon, "prune", cwd=work)
