"""A method's own table of peaks replaces the one that is measured on its curve."""

import numpy as np
import xarray as xr

import latrecon
from latrecon import derived

METHOD = """
from latrecon.estimate import Estimate, ListedPeak

def solve(problem, options, errors):
    estimate = Estimate(problem.grid.x * 0 + 1)
    estimate.list_peaks([ListedPeak(0.5, 0.0, 2.0, 0.01, 0.0, 0.1, 0.0, 20.0)])
    return estimate
"""


def test_it_is_listed_from_a_stored_result(tmp_path):
    (tmp_path / "mine.py").write_text(METHOD)
    t = np.arange(1.0, 9.0)
    data = latrecon.Data(t, np.exp(-t), 1e-3 * np.exp(-t))
    method = {"name": "mine", "file": tmp_path / "mine.py"}
    latrecon.reconstruct(data, "laplace", method).to_netcdf(tmp_path / "result.nc")
    table = derived.peaks(xr.load_dataset(tmp_path / "result.nc"))
    assert list(table.position) == [0.5] and list(table.weight_error) == [0.1]
    assert not table.resolved.any()
