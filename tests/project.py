"""A folder in which tests run the workflow as a user would."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import xarray as xr
import yaml

import latrecon

ROOT = Path(__file__).resolve().parents[1]
SUMMARY = "results/s/summary.nc"

# Notes each call in calls.txt. Its stop file lets a test hold a sweep at a known place.
RIDGE = '''
import os
import time

import numpy as np

from latrecon.estimate import Estimate
from latrecon.options import BaseOptions


class Options(BaseOptions):
    strength: float = 1.0


def solve(problem, options, errors):
    """Least squares with a penalty."""
    with open("calls" + ".txt", "a") as calls:
        print(len(problem.data), file=calls)
    while os.path.exists(f"hold-{len(problem.data)}"):
        time.sleep(0.05)
    a = problem.white_matrix
    gain = np.linalg.solve(a @ a.T + options.strength * np.eye(len(a)), a).T
    return Estimate(gain @ problem.white_mean, stat=np.linalg.norm(gain, axis=1))
'''


class Project:
    def __init__(self, folder):
        self.folder = Path(folder)
        self.folder.mkdir(exist_ok=True)
        self.env = {}
        self.write("ridge.py", RIDGE)

    def write(self, name, text):
        (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
        (self.folder / name).write_text(text)

    def edit(self, name, old, new):
        text = (self.folder / name).read_text()
        assert old in text
        self.write(name, text.replace(old, new))

    def configure(self, top=None, **keys):
        """A config.yaml with the one study `s`."""
        study = {
            "scenarios": ["pdf_b"],
            "methods": [{"file": "ridge.py"}],
            "n_points": [8],
            "noise": [0.01],
            "realisations": 2,
            "grid": 50,
            **keys,
        }
        self.write("config.yaml", yaml.safe_dump({"studies": {"s": study}, **(top or {})}))

    def copy_package(self):
        """From now on, runs import a copy of latrecon that the test may edit."""
        shutil.copytree(Path(latrecon.__file__).parent, self.folder / "src/latrecon")
        self.env["PYTHONPATH"] = "src"

    def start(self, *arguments, **options):
        environment = {**os.environ, **self.env}
        return subprocess.Popen(
            [sys.executable, "-m", *map(str, arguments)],
            cwd=self.folder,
            env=environment,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            **options,
        )

    def python(self, *arguments, fails=False):
        with self.start(*arguments) as process:
            output = process.communicate()[0]
        assert bool(process.returncode) == fails, output
        return output

    def command(self, *arguments, cores=1):
        cores = ["--cores", cores] if cores else []
        return ["snakemake", *arguments, "--snakefile", ROOT / "Snakefile", *cores]

    def run(self, *arguments, cores=1, fails=False):
        return self.python(*self.command(*arguments, cores=cores), fails=fails)

    def pending(self, *arguments):
        """The first output of each job that would run, less the number of its batch."""
        outputs = re.findall(r"^ +output: results/([^,\n]+)", self.run(*arguments, "-n"), re.M)
        return sorted(re.sub(r"^_work/|/batch-\d+\.npz|/index\.txt.*", "", o) for o in outputs)

    def batches(self, pattern="*"):
        """The finished batches of cells, for methods whose names match."""
        return sorted(self.folder.glob(f"results/_work/reconstruct/*/{pattern}/batch-*.npz"))

    def calls(self):
        """How many cells ridge.py has solved since the last look."""
        path = self.folder / "calls.txt"
        count = len(path.read_text().split()) if path.exists() else 0
        path.unlink(missing_ok=True)
        return count

    def summary(self, study="s"):
        return xr.load_dataset(self.folder / "results" / study / "summary.nc")

    def curves(self, scenario=0, study="s"):
        path = self.folder / "results" / study / "curves.nc"
        return xr.load_dataset(path, group=f"scenario_{scenario}")


def assert_same(first, second):
    xr.testing.assert_identical(first.drop_vars("seconds"), second.drop_vars("seconds"))
