"""The closure test of a user's data, as an ordinary study."""

from typing import Any

import numpy as np

from latrecon.base.errors import LatreconError
from latrecon.problem.problem import Problem
from latrecon.study.choices import plain
from latrecon.study.config import StudyConfig
from latrecon.study.jobs.read_data import file_names, measure
from latrecon.study.jobs.staging import check_window, chosen_grid

METHODS = {"pdf": ["gp", "br", "mem", "ansatz"], "spectrum": ["mixture", "br", "mem", "hlt"]}
REALISATIONS = 2
# The exact data of every truth are stored with their covariance.
MAX_COVARIANCE_FLOATS = 50_000_000


def closure_study(study: StudyConfig) -> StudyConfig:
    """Reads the file, so that a fault in it shows before any job starts."""
    assert study.data is not None
    settings = plain(study.data, exclude_unset=True)
    measurement = measure(settings)
    data, kernel = measurement.problem.data, measurement.problem.kernel
    if not (np.abs(data.mean) > 2 * data.error).any():
        raise LatreconError(
            f"{file_names(settings)}: no point is two errors away from zero, so there is no signal "
            "to scale mock truths to; check the columns of the means and the errors"
        )
    grid = chosen_grid(measurement.grid, kernel, plain(study.grid))
    # This refuses a grid that is too large.
    Problem(data, kernel, grid)
    if study.window:
        check_window(grid, study.window)
    if data.correlation is not None and study.truths * len(data) ** 2 > MAX_COVARIANCE_FLOATS:
        raise LatreconError(
            f"truths times the square of the {len(data)} correlated points exceed the limit of "
            f"{MAX_COVARIANCE_FLOATS:,}; lower one of the two"
        )
    truths = {"index": {"from": 0, "to": study.truths - 1}}
    closure: dict[str, Any] = {
        "scenarios": [{"name": "closure", "family": kernel.family, "sweep": truths}],
        "methods": study.methods or METHODS[kernel.family],
        "nu_max": [float(np.abs(data.points).max())],
        "n_points": [len(data)],
        "noise": [1.0],
        "noise_model": "measured",
    }
    if "realisations" not in study.model_fields_set:
        closure["realisations"] = REALISATIONS
    return study.model_copy(update=closure)
