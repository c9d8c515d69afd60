"""A user's kernel, named by its file, through every door."""

import numpy as np
import pytest
import xarray as xr
import yaml
from project import SUMMARY

import latrecon

DECAY = """
import numpy as np

SUPPORT = (0, 4)


def kernel(t, x):
    return np.exp(-t * x**2)
"""
TIMES = np.arange(1.0, 17.0)


@pytest.fixture
def data(project):
    project.write("decay.py", DECAY)
    mean = np.exp(-TIMES * 0.6**2)
    np.savetxt(project.folder / "data.txt", np.column_stack([TIMES, mean, 1e-4 * mean]))
    return latrecon.read(project.folder / "data.txt")


def test_python_and_the_command_find_the_same_pole(project, data):
    file = str(project.folder / "decay.py")
    result = latrecon.reconstruct(data, {"file": file}, "br")
    assert latrecon.derived.peaks(result).position[0] == pytest.approx(0.6, abs=1e-3)
    assert latrecon.reconstruct(data, f"{file}:kernel", "br").identical(result)
    words = "latrecon reconstruct data.txt -k decay.py -m br -o f.nc --no-plot"
    project.python(*words.split())
    np.testing.assert_allclose(xr.load_dataset(project.folder / "f.nc").value, result.value)


def test_a_study_and_a_closure_test_use_it_and_follow_its_edits(project, data):
    poles = {"name": "peaks", "peaks": [{"position": 0.6}], "kernel": "decay.py:kernel"}
    common = {"methods": ["br"], "realisations": 1, "errors": False}
    studies = {
        "s": {"scenarios": [poles], "n_points": 16, "noise": 1e-4, **common},
        "mine": {"data": {"path": "data.txt", "kernel": {"file": "decay.py"}}, "truths": 2}
        | common,
    }
    project.write("config.yaml", yaml.safe_dump({"studies": studies}))
    targets = SUMMARY, "results/mine/summary.nc", "results/mine/reconstructions.nc"
    project.run(*targets)
    assert project.summary().peak_position_error.item() < 0.01
    assert (project.summary("mine").status == "ok").all()
    assert xr.load_dataset(project.folder / targets[2]).status.item() == "ok"
    assert project.pending(*targets) == []
    project.edit("decay.py", "x**2", "x**2 * 1.01")
    assert {"reconstruct/peaks/br", "reconstruct/closure/br"} <= set(project.pending(*targets))
