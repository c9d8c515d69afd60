"""Integrate truths to exact data."""

from functools import lru_cache
from pathlib import Path
from typing import Any

from latrecon.scenarios import load_scenario
from latrecon.scenarios.exact_data import exact_data
from latrecon.study.formats.batch_file import save_cases


def run(spec: dict[str, Any], output: Path) -> None:
    truth_of = lru_cache(1)(lambda key: load_scenario(spec["scenarios"][key]).truth())
    exact = {}
    for name, case in spec["cases"].items():
        truth, setting = truth_of(case["scenario"]), case["setting"]
        exact[name] = exact_data(truth, truth.points(setting["n_points"], setting["nu_max"]))
    save_cases(output, exact)
