"""The job that draws noisy realisations of exact data."""

from pathlib import Path

from latrecon.scenarios.noise_models import load_noise_model
from latrecon.scenarios.noisy_data import add_noise, seed_from_name
from latrecon.study.store import Cases, save_cases, stacked
from latrecon.study.task import Task, refuse_edits, run


def main(task: Task, output: Path) -> None:
    model, source = load_noise_model(task["noise_model"]), Cases(task["exact"])
    draws = range(*task["draws"])
    noisy = {}
    for case in (case for scenario in task["scenarios"] for case in scenario["cases"]):
        exact = source[case["exact_key"]]
        seeds = (seed_from_name(*case["seed_name"], draw) for draw in draws)
        data = (add_noise(exact, model, case["noise"], seed) for seed in seeds)
        noisy[case["key"]] = {**stacked(data, draws.start), "exact": exact["mean"]}
    refuse_edits(task)
    save_cases(output, noisy)


if __name__ == "__main__":
    run(main)
