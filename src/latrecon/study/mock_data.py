"""The job that integrates a truth to exact data."""

from pathlib import Path

from latrecon.scenarios import load_scenario
from latrecon.scenarios.exact_data import exact_data
from latrecon.study.store import save_cases
from latrecon.study.task import Task, refuse_edits, run


def main(task: Task, output: Path) -> None:
    exact = {}
    for scenario in task["scenarios"]:
        truth = load_scenario(scenario["spec"]).truth()
        for case in scenario["cases"]:
            points = truth.points(case["n_points"], case["nu_max"])
            exact[case["exact_key"]] = exact_data(truth, points)
    refuse_edits(task)
    save_cases(output, exact)


if __name__ == "__main__":
    run(main)
