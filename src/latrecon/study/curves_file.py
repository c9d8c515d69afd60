"""The layout of curves.nc: a group for each scenario, as their grids differ."""

import numpy as np
from netCDF4 import Dataset

from latrecon.estimate import LEVELS
from latrecon.grids import Grid
from latrecon.scenarios.base import Truth
from latrecon.study.store import Arrays, Cell
from latrecon.study.summary_file import SETTINGS, Definitions, Place
from latrecon.study.task import Task

CELL = (*SETTINGS, "method", "realisation")
# The dimensions of each streamed variable, and the attribute of the truth that has its units.
STREAMED = {
    "reference": (("method", "x"), "f_units"),
    "run_reference": ((*CELL, "x"), "f_units"),
    "value": ((*CELL, "x"), "f_units"),
    "lower": ((*CELL, "level", "x"), "f_units"),
    "upper": ((*CELL, "level", "x"), "f_units"),
    "points": (("nu_max", "n_points", "point"), "point_units"),
    "exact": (("nu_max", "n_points", "point"), ""),
    "mean": ((*SETTINGS, "realisation", "point"), ""),
    "error": ((*SETTINGS, "realisation", "point"), ""),
    "predicted": ((*CELL, "point"), ""),
}


class ScenarioCurves:
    def __init__(self, file: Dataset, task: Task, number: int, truth: Truth, grid: Grid) -> None:
        self.group = group = file.createGroup(f"scenario_{number}")
        self.defined = defined = Definitions(group)
        self.kept, self.size = task["keep_curves"], truth.grid.size
        group.setncatts({**truth.attrs, "scenario": task["axes"]["scenario"][number]})
        units = {key: {"units": str(value)} for key, value in truth.attrs.items()}
        for name in (*SETTINGS, "method"):
            defined.axis(name, task["axes"][name])
        defined.axis("realisation", np.arange(self.kept))
        defined.axis("level", LEVELS)
        defined.axis("x", truth.grid, **units.get("x_units", {}))
        group.createDimension("point", max(task["axes"]["n_points"]))
        self.density = density = truth.density(grid)[grid.shown]
        defined.variable("weight", ("x",), grid.weight[grid.shown], **units.get("x_units", {}))
        defined.variable("truth", ("x",), density, **units.get("f_units", {}))
        for name, (dims, unit) in STREAMED.items():
            # A chunk for each case and method, so that those never written take no space.
            chunks = [1 if dim in CELL[:-1] else max(1, len(group.dimensions[dim])) for dim in dims]
            if "realisation" in dims:
                chunks[dims.index("realisation")] = min(max(1, self.kept), 20)
            variable = group.createVariable(
                name, float, dims, fill_value=np.nan, chunksizes=chunks, chunk_cache=1
            )
            variable.setncatts(units.get(unit, {}))
        self.references: dict[int, np.ndarray] = {}

    def add_data(self, place: Place, noisy: Arrays) -> None:
        points, first = slice(noisy["points"].size), int(noisy["first"])
        for name in ("points", "exact"):
            self._put(name, (*place[:2], points), noisy[name])
        for name in ("mean", "error"):
            if len(rows := noisy[name][: max(0, self.kept - first)]):
                self._put(name, (*place, slice(first, first + len(rows)), points), rows)

    def add_cells(self, place: Place, method: int, draws: range, cells: list[Cell]) -> None:
        cells = cells[: max(0, self.kept - draws.start)]
        width = max((cell.curves.size for cell in cells), default=0)
        if not width:
            return
        failed = np.full(width, np.nan)
        rows = np.array([cell.curves if cell.curves.size else failed for cell in cells])
        levels = len(LEVELS)
        curves, predicted = np.hsplit(rows, [(2 * levels + 2) * self.size])
        value, lower, upper, reference = np.split(
            curves.reshape(len(cells), -1, self.size), [1, 1 + levels, 1 + 2 * levels], axis=1
        )
        where = (*place, method, slice(draws.start, draws.start + len(cells)))
        self._put("value", where, value[:, 0])
        self._put("predicted", (*where, slice(predicted.shape[1])), predicted)
        if not np.isnan(lower).all():
            self._put("lower", where, lower)
            self._put("upper", where, upper)
        solved = np.isfinite(value[:, 0, 0])
        usual = self.references.setdefault(method, reference[solved.argmax(), 0].copy())
        differs = solved & (reference[:, 0] != usual).any(axis=1)
        if differs.any():
            self._put("run_reference", where, np.where(differs[:, None], reference[:, 0], np.nan))

    def finish(self) -> None:
        self.defined.write()
        variable = self.group["reference"]
        variable[:] = [self.references.pop(method, self.density) for method in range(len(variable))]

    def _put(self, name: str, where: tuple, values: np.ndarray) -> None:
        variable = self.group[name]
        every = range(variable.shape[0])
        for nu_max in every if isinstance(where[0], slice) else [where[0]]:
            variable[(nu_max, *where[1:])] = values
