"""The job that runs one method on many cells and scores each estimate."""

import time
import traceback
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import numpy as np

from latrecon.data import Data
from latrecon.errors import LatreconError
from latrecon.methods import load_method
from latrecon.problem import Problem
from latrecon.scores import SCORES, Scorer
from latrecon.study import store
from latrecon.study.staging import staged
from latrecon.study.store import Cell
from latrecon.study.task import Task, refuse_edits, run

MAX_REASON = 500
NO_CURVES = np.empty(0)


def main(task: Task, output: Path) -> None:
    draws = range(*task["draws"])
    # Whether each cell's curves are kept.
    kept = {
        store.cell_name(case["key"], draw): draw < task["keep_curves"]
        for scenario in task["scenarios"]
        for case in scenario["cases"]
        for draw in draws
    }
    cells = _solved_before(output, kept)
    source = store.Cases(task["noisy"])
    for scenario in task["scenarios"]:
        solve = _solver(scenario["spec"], task)
        for case in scenario["cases"]:
            noisy = source[case["key"]]
            for draw in draws:
                if (name := store.cell_name(case["key"], draw)) not in cells:
                    cells[name] = solve(store.unstacked(noisy, draw), kept[name])
    refuse_edits(task)
    store.save_cells(output, {name: cells[name] for name in kept})


def _solved_before(output: Path, kept: dict[str, bool]) -> dict[str, Cell]:
    """A longer axis regroups cells into new jobs, which take over those solved already.

    The folder's name holds the method's fingerprint, and a cell's name that of its data.
    """
    found = {}
    for path in output.parent.glob("[!.]*.npz"):
        # Snakemake removes a file just before it starts that file's job.
        with suppress(FileNotFoundError):
            if kept.keys() & store.cell_names(path):
                for name, cell in store.load_cells(path).items():
                    if name in kept and not kept[name]:
                        found[name] = cell._replace(curves=NO_CURVES)
                    elif name in kept and (cell.curves.size or cell.status == "failed"):
                        found[name] = cell._replace(curves=cell.curves.copy())
    return found


def _solver(spec: dict, task: Task) -> Callable[[Data, bool], Cell]:
    method = load_method(task["method"])
    truth, grid = staged(spec, task)
    scorer = Scorer(truth, grid)

    def solve(data: Data, keep: bool) -> Cell:
        start = time.process_time()
        try:
            problem = Problem(data, truth.kernel, truth.grid, truth.sum_rules)
            estimate = method(problem, task["errors"])
            seconds = time.process_time() - start
            scores = scorer(estimate, problem)
            curves = NO_CURVES
            if keep:
                assert estimate.predicted is not None
                assert estimate.lower is not None and estimate.upper is not None
                reference = scorer.reference(estimate)
                rows = np.vstack([estimate.value, estimate.lower, estimate.upper, reference])
                curves = np.append(rows[:, grid.shown], estimate.predicted[problem.row_of_point])
        except MemoryError:
            # This says nothing about the method. The job fails, and its retry has more memory.
            raise
        except (Exception, SystemExit) as error:
            seconds, reason = time.process_time() - start, failure_reason(error)[:MAX_REASON]
            return Cell("failed", reason, seconds, np.full(len(SCORES), np.nan), NO_CURVES)
        row = np.array([scores.get(name, np.nan) for name in SCORES], dtype=float)
        if estimate.status == "ok":
            return Cell("ok", "", seconds, row, curves)
        assert estimate.predicted is not None
        fit = f"chi^2 = {problem.chi2(estimate.predicted):.3g} for {len(problem.data)} points"
        reason = fit if estimate.status == "poor_fit" else f"{estimate.status:.80}, {fit}"
        return Cell("poor_fit", reason, seconds, row, curves)

    return solve


def failure_reason(error: BaseException) -> str:
    if isinstance(error, LatreconError):
        return str(error)
    traceback.print_exception(error)
    return f"{type(error).__name__}: {error}"


if __name__ == "__main__":
    run(main)
