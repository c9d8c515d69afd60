"""The layout of summary.nc."""

import json
from typing import Any

import numpy as np
from netCDF4 import Dataset, Variable

from latrecon.scores import SCORES
from latrecon.study.store import Cell
from latrecon.study.task import Task

SETTINGS = ("nu_max", "n_points", "noise")
DIMS = ("scenario", *SETTINGS, "method", "realisation")
AXIS_ATTRS = {
    "nu_max": {"long_name": "largest Ioffe time", "units": "1"},
    "n_points": {"long_name": "number of data points", "units": "1"},
    "noise": {"long_name": "size of the noise"},
}

# The place of a case along SETTINGS. A spectrum takes up the whole of nu_max.
Place = tuple[int | slice, int, int]


class Definitions:
    """Variables whose values wait for `write`.

    The first write after a definition visits every group, so alternating them is quadratic.
    """

    def __init__(self, file: Dataset) -> None:
        self.file = file
        self.waiting: list[tuple[Variable, np.ndarray]] = []

    def variable(self, name: str, dims: tuple[str, ...], values: Any, **attrs: Any) -> None:
        values = np.asarray(values)
        text = values.dtype.kind == "U"
        variable = self.file.createVariable(name, str if text else values.dtype, dims)
        variable.setncatts(attrs)
        self.waiting.append((variable, values.astype(object) if text else values))

    def axis(self, name: str, values: Any, **attrs: Any) -> None:
        self.file.createDimension(name, len(values))
        self.variable(name, (name,), values, **AXIS_ATTRS.get(name, {}), **attrs)

    def write(self) -> None:
        while self.waiting:
            variable, values = self.waiting.pop()
            variable[:] = values


def start_summary(file: Dataset, task: Task) -> None:
    defined = Definitions(file)
    for name, values in {**task["axes"], "realisation": np.arange(task["realisations"])}.items():
        defined.axis(name, values)
    for kind in ("scenario", "method"):
        chosen = task[f"{kind}s"]
        defined.variable(f"{kind}_name", (kind,), [one["name"] for one in chosen])
        defined.variable(f"{kind}_spec", (kind,), [json.dumps(one["spec"]) for one in chosen])
    defined.variable("family", ("scenario",), [one["family"] for one in task["scenarios"]])
    for name in ("window_low", "window_high"):
        file.createVariable(name, float, ("scenario",))
    described = {**SCORES, "seconds": ("CPU time of the reconstruction", "s")}
    for name, (long_name, units) in described.items():
        variable = file.createVariable(name, float, DIMS, fill_value=np.nan)
        variable.setncatts({"long_name": long_name, "units": units})
    file.createVariable("status", str, DIMS).long_name = "how the reconstruction ended"
    file.createVariable("reason", str, DIMS).long_name = "why the status is not ok"
    defined.write()


class ScenarioSummary:
    """One scenario's slab of the file."""

    def __init__(self, task: Task, number: int, window: tuple[float, float]) -> None:
        self.number, self.window = number, window
        shape = (*(len(task["axes"][name]) for name in DIMS[1:-1]), task["realisations"])
        self.numbers = np.full((*shape, len(SCORES) + 1), np.nan)
        self.status = np.full(shape, "not_run", dtype=object)
        self.reason = np.full(shape, "", dtype=object)
        family = task["scenarios"][number]["family"]
        for place, method in enumerate(task["methods"]):
            if family not in method["families"]:
                self.status[..., place, :] = "not_applicable"
                self.reason[..., place, :] = f"{method['name']} does not reconstruct a {family}"

    def add(self, place: Place, method: int, draws: range, cells: list[Cell]) -> None:
        where = (*place, method, slice(draws.start, draws.stop))
        status, reason, seconds, scores, _ = zip(*cells, strict=True)
        self.numbers[where] = np.column_stack([scores, seconds])
        self.status[where], self.reason[where] = status, reason

    def write(self, file: Dataset) -> None:
        for column, name in enumerate([*SCORES, "seconds"]):
            file[name][self.number] = self.numbers[..., column]
        file["status"][self.number], file["reason"][self.number] = self.status, self.reason
        file["window_low"][self.number], file["window_high"][self.number] = self.window
