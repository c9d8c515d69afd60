"""A short pass through each door. `make test-lowest` runs it on the oldest libraries allowed."""

import numpy as np
import xarray as xr
from project import ROOT, Project

from latrecon import derived


def test_the_smoke_study(tmp_path):
    project = Project(tmp_path)
    project.python(
        "latrecon", "run", "--cores", 2, "--configfile", ROOT / "workflow/studies/smoke.yaml"
    )
    errors = project.summary("smoke").rms_error.sel(scenario="pdf_b")
    assert (errors < 0.2).all()
    assert "three_deltas" in (tmp_path / "results/report.html").read_text(encoding="utf-8")


def test_the_command_finds_the_states_of_the_example(tmp_path):
    options = "--samples raw --layout rows --kernel periodic --extent 32 --t-min 1 -o result.nc"
    example = ROOT / "examples/correlator.txt"
    Project(tmp_path).python("latrecon", "reconstruct", example, *options.split())
    peaks = derived.peaks(xr.load_dataset(tmp_path / "result.nc"))
    np.testing.assert_allclose(peaks.position, [0.35, 0.9], rtol=0.05)
