"""The intermediate files: .npz archives of exact data, noisy data and solved cells."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from latrecon.arrays import Array
from latrecon.data import Data
from latrecon.files import atomic

Arrays = dict[str, Any]


def save_cases(path: Path, cases: Mapping[str, Arrays]) -> None:
    _save(path, {f"{key}/{name}": a for key, arrays in cases.items() for name, a in arrays.items()})


def _save(path: Path, arrays: Arrays) -> None:
    with atomic(path) as scratch:
        np.savez(scratch, allow_pickle=False, **arrays)


class Cases:
    """Reads what `save_cases` wrote, one case at a time."""

    def __init__(self, path: str) -> None:
        self.archive = np.load(path)
        self.names = defaultdict(list)
        for member in self.archive.files:
            key, _, name = member.partition("/")
            self.names[key].append(name)

    def __getitem__(self, key: str) -> Arrays:
        return {name: self.archive[f"{key}/{name}"] for name in self.names[key]}


def stacked(draws: Iterable[Data], first: int) -> Arrays:
    """Realisations of one case, which share their points.

    They share their correlation too, unless it is estimated from samples.
    """
    arrays: Arrays = {"first": first}
    rows = defaultdict(list)
    for draw in draws:
        for prefix, data in (("", draw), ("slope_", draw.slope)):
            if data is not None:
                for name in ("points", "correlation", "n_samples"):
                    arrays[prefix + name] = getattr(data, name)
                rows[f"{prefix}mean"].append(data.mean)
                rows[f"{prefix}error"].append(data.error)
                if data.n_samples and data.correlation is not None:
                    rows[f"{prefix}correlation"].append(data.correlation)
    return {name: array for name, array in (arrays | rows).items() if array is not None}


def unstacked(arrays: Arrays, realisation: int, prefix: str = "") -> Data:
    row = realisation - int(arrays["first"])
    data = Data(
        arrays[f"{prefix}points"],
        arrays[f"{prefix}mean"][row],
        arrays[f"{prefix}error"][row],
        n_samples=int(arrays.get(f"{prefix}n_samples", 0)) or None,
    )
    data.correlation = arrays.get(f"{prefix}correlation")
    if data.correlation is not None and data.correlation.ndim == 3:
        data.correlation = data.correlation[row]
    if not prefix and "slope_mean" in arrays:
        data.slope = unstacked(arrays, realisation, "slope_")
    return data


class Cell(NamedTuple):
    status: str
    reason: str
    seconds: float
    # In the order of the table of scores.
    scores: Array
    # Value, lower bands, upper bands, reference and prediction, end to end. Empty if not kept.
    curves: Array


def cell_name(case_key: str, realisation: int) -> str:
    return f"{case_key}/{realisation}"


def save_cells(path: Path, cells: Mapping[str, Cell]) -> None:
    columns = dict(zip(Cell._fields, zip(*cells.values(), strict=True), strict=True))
    curves = columns.pop("curves")
    ends = np.cumsum([curve.size for curve in curves])
    _save(path, {"names": list(cells), **columns, "curves": np.concatenate(curves), "ends": ends})


def cell_names(path: str | Path) -> list[str]:
    with np.load(path) as archive:
        return archive["names"].tolist()


def load_cells(path: str | Path) -> dict[str, Cell]:
    with np.load(path) as archive:
        texts = [archive[name].tolist() for name in ("status", "reason", "seconds")]
        curves = np.split(archive["curves"], archive["ends"][:-1])
        cells = map(Cell, *texts, archive["scores"], curves)
        return dict(zip(archive["names"].tolist(), cells, strict=True))
