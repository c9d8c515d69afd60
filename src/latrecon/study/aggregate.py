"""The job that streams a study's cells into summary.nc and curves.nc, a scenario at a time."""

from collections import defaultdict
from functools import lru_cache
from pathlib import Path

from netCDF4 import Dataset

from latrecon.files import atomic
from latrecon.study import store
from latrecon.study.curves_file import ScenarioCurves
from latrecon.study.staging import staged
from latrecon.study.summary_file import Place, ScenarioSummary, start_summary
from latrecon.study.task import Task, run
from latrecon.version import FORMAT_VERSION, __version__

OPEN_FILES = 12


def main(task: Task, output: Path) -> None:
    data, solves = _by_scenario(task, "data"), _by_scenario(task, "solves")
    # A file may hold several scenarios, so the last few stay open.
    open_data = lru_cache(1)(store.Cases)
    open_cells = lru_cache(min(len(task["methods"]), OPEN_FILES))(store.load_cells)
    pdf_sets = []
    with (
        atomic(output) as summary_path,
        atomic(output.with_name("curves.nc")) as curves_path,
        Dataset(summary_path, "w") as summary_file,
        Dataset(curves_path, "w") as curves_file,
    ):
        start_summary(summary_file, task)
        # Every group is defined before any is written.
        groups = []
        for number, scenario in enumerate(task["scenarios"]):
            truth, grid = staged(scenario["spec"], task)
            pdf_sets.append(str(truth.attrs.get("pdf_set", "")))
            groups.append((ScenarioCurves(curves_file, task, number, truth, grid), truth.window))
        for number, (curves, window) in enumerate(groups):
            summary = ScenarioSummary(task, number, window)
            for part, case, place in data[number]:
                if part["draws"][0] < max(1, task["keep_curves"]):
                    curves.add_data(place, open_data(part["path"])[case["key"]])
            for part, case, place in solves[number]:
                draws = range(*part["draws"])
                solved = open_cells(part["path"])
                cells = [solved[store.cell_name(case["key"], draw)] for draw in draws]
                summary.add(place, part["method"], draws, cells)
                curves.add_cells(place, part["method"], draws, cells)
            summary.write(summary_file)
            curves.finish()
        for file in (summary_file, curves_file):
            file.setncatts(task["attrs"])
            file.pdf_set = "; ".join(dict.fromkeys(filter(None, pdf_sets)))
            file.latrecon_version = __version__
            file.format_version = FORMAT_VERSION


def _by_scenario(task: Task, stage: str) -> dict[int, list[tuple[Task, Task, Place]]]:
    found = defaultdict(list)
    for part in task[stage]:
        for case in (task["cases"][number] for number in part["cases"]):
            found[case["scenario"]].append((part, case, _place(case, task["axes"])))
    return found


def _place(case: Task, axes: Task) -> Place:
    nu_max = slice(None) if case["nu_max"] is None else axes["nu_max"].index(case["nu_max"])
    return nu_max, axes["n_points"].index(case["n_points"]), axes["noise"].index(case["noise"])


if __name__ == "__main__":
    run(main)
