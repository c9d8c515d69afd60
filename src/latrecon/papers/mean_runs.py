"""The job that runs a method on the second paper's own input: the replicas' mean and covariance.

It keeps what that paper's figures show and a study does not store, such as the parts of a band.
"""

from pathlib import Path
from typing import Any

import numpy as np

from latrecon.base.attempt import attempt
from latrecon.methods import Method, load_method
from latrecon.papers.layout import setting_name
from latrecon.problem.data import Data
from latrecon.problem.problem import Problem
from latrecon.scenarios.exact_data import exact_data
from latrecon.scenarios.noisy_data import add_noise
from latrecon.study.formats.batch_file import Arrays, save_cases
from latrecon.study.jobs.staging import staged


def run(spec: dict[str, Any], output: Path) -> None:
    method = load_method(spec["method"])
    truth, grid = staged(spec["scenario"], spec)
    cases = {}
    for setting in spec["settings"]:
        exact = exact_data(truth, truth.points(setting["n_points"], setting["nu_max"]))
        data = Data(exact["points"], exact["mean"], cov=add_noise(exact, "replicas", 1.0, 0).cov)
        cases[setting_name(setting)] = {
            "x": grid.x,
            "weight": grid.weight,
            "truth": truth.density(grid),
            "points": data.points,
            "mean": data.mean,
            "error": data.error,
            **_solved(method, Problem(data, truth.kernel, truth.grid)),
        }
    save_cases(output, cases)


def _solved(method: Method, problem: Problem) -> Arrays:
    estimate = attempt(lambda: method(problem))
    if isinstance(estimate, str):
        return {"status": "failed", "reason": estimate}
    assert estimate.predicted is not None
    kept = ("value", "lower", "upper", "stat", "syst", "variants", "status")
    arrays = {
        **estimate.diagnostics,
        **{name: values for name, (_, values) in estimate.extras.items()},
        **{name: getattr(estimate, name) for name in kept},
        "predicted": estimate.predicted[problem.row_of_point],
        "chi2": problem.chi2(estimate.predicted),
    }
    return {name: np.asarray(values) for name, values in arrays.items() if values is not None}
