"""The job that runs a method on the second paper's own input: the replicas' mean and covariance.

It keeps what that paper's figures show and a study does not store, such as the parts of a band.
"""

from pathlib import Path

import numpy as np

from latrecon.data import Data
from latrecon.errors import LatreconError
from latrecon.methods import Method

# Under its own name, the loader would tie this job's fingerprint to every method.
from latrecon.methods import load_method as load_planned
from latrecon.papers.layout import setting_name
from latrecon.problem import Problem
from latrecon.scenarios.exact_data import exact_data
from latrecon.scenarios.noisy_data import add_noise
from latrecon.study.staging import staged
from latrecon.study.store import Arrays, save_cases
from latrecon.study.task import Task, refuse_edits, run


def main(task: Task, output: Path) -> None:
    method = load_planned(task["method"])
    truth, grid = staged(task["scenario"], task)
    cases = {}
    for nu_max, n_points in task["settings"]:
        exact = exact_data(truth, truth.points(n_points, nu_max))
        data = Data(exact["points"], exact["mean"], cov=add_noise(exact, "replicas", 1.0, 0).cov)
        cases[setting_name(nu_max, n_points)] = {
            "x": grid.x,
            "weight": grid.weight,
            "truth": truth.density(grid),
            "points": data.points,
            "mean": data.mean,
            "error": data.error,
            **_solved(method, Problem(data, truth.kernel, truth.grid)),
        }
    refuse_edits(task)
    save_cases(output, cases)


def _solved(method: Method, problem: Problem) -> Arrays:
    try:
        estimate = method(problem)
    except LatreconError as error:
        return {"status": "failed", "reason": str(error)}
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


if __name__ == "__main__":
    run(main)
