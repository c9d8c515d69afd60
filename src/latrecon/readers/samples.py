"""Data from samples, in the order of the simulation. `wide` finds those in rows or columns."""

import numpy as np

from latrecon.base.arrays import Array
from latrecon.base.errors import LatreconError
from latrecon.problem.data import INDICES, Data
from latrecon.problem.labels import Labels, labels_at, subdivided
from latrecon.problem.samples import SampleKind
from latrecon.readers.cells import is_whole
from latrecon.readers.columns import find_columns, free_columns, named_column
from latrecon.readers.options import ReadOptions, option, refuse_unused
from latrecon.readers.selection import in_range, simulation_order
from latrecon.readers.table import Table
from latrecon.readers.wide import in_rows_or_columns

_USED = {
    "rows": ("points", "sample_column"),
    "columns": ("points", "point_column"),
    "long": ("point_column", "value_column", "sample_column", "labels"),
}


def sample_kind(options: ReadOptions) -> SampleKind:
    if options.samples is None:
        raise LatreconError(
            f"say whether the samples are raw, jackknife or bootstrap with {option('samples')}; "
            "their errors differ by large factors"
        )
    return options.samples


def with_origin(data: Data, options: ReadOptions, count: int) -> Data:
    """`data`, after it is told what the options say about its `count` samples."""
    if options.n_samples is not None:
        data.n_samples = min(options.n_samples, data.n_samples or count)
    data.attrs["samples"] = sample_kind(options)
    return data


def data_of_samples(table: Table, options: ReadOptions) -> Data:
    kind = sample_kind(options)
    table = table.take(table.matching(options.where)) if options.where else table
    layout = options.layout or _layout(table, options)
    refuse_unused(options, f"the {layout} layout of samples", "samples", "bin_size", *_USED[layout])
    point_labels: Labels = {}
    if layout == "long":
        (points, values, labels, point_labels), indexed = _long(table, options), False
    else:
        points, values, labels, indexed = in_rows_or_columns(table, layout == "rows", options)
    if labels is not None and len(set(labels)) == len(labels):
        values = values[simulation_order(labels)]
    data = Data.from_samples(points, values, kind, options.bin_size, labels=point_labels)
    data.attrs |= INDICES if indexed else {}
    return with_origin(data, options, len(values))


def _layout(table: Table, options: ReadOptions) -> str:
    if isinstance(options.points, tuple):
        fits = [len(options.points) == size for size in table.cells.shape]
        if sum(fits) == 1:
            return "columns" if fits[0] else "rows"
    raise LatreconError(
        f"it has {len(table.cells)} rows and {table.width} columns; say with {option('layout')} "
        "whether the samples are its rows, its columns, or long (a line for each value)"
    )


def _long(table: Table, options: ReadOptions) -> tuple[Array, Array, np.ndarray | None, Labels]:
    """The points, the array of (sample, point), the samples' labels, and those of the points."""
    label = named_column(table, "sample", options)
    columns = find_columns(table, ["point", "value"], options, label)
    used = [columns["point"], columns["value"]]
    table = table.take(in_range(table.numbers(used[:1])[:, 0], options))
    at, values = table.numbers(used).T
    labels = table.labels(options)
    point = subdivided(np.unique(at, return_inverse=True)[1], labels)
    counts = np.bincount(point)
    line = np.empty(counts.size, int)
    line[point] = np.arange(point.size)
    points = at[line]
    if np.ptp(counts):
        raise LatreconError(
            f"the point {points[counts.argmin()]:g} has {counts.min()} samples, but "
            f"{points[counts.argmax()]:g} has {counts.max()}; every sample needs every point"
        )
    if label is None:
        _require_order(table, point, points.size)
        rows = np.argsort(point, kind="stable").reshape(points.size, -1)
        label = _counter(table, rows, [i for i in free_columns(table, options) if i not in used])
    else:
        sample = table.codes(label)
        rows = np.lexsort((sample, point)).reshape(points.size, -1)
        if (wrong := sample[rows] != np.arange(counts[0])).any():
            raise LatreconError(
                f"{table.place(rows[wrong][0], label)}: each sample must have each point "
                f"once; if the file holds several correlators, pick one with {option('where')}"
            )
    table.leave_out_all_but([*used, label], options)
    names = None if label is None else table.cells[rows[0], label]
    return points, values[rows].T, names, labels_at(labels, line)


def _counter(table: Table, rows: np.ndarray, columns: list[int]) -> int | None:
    """The one of `columns` that numbers the samples, whose `rows` are given as (point, sample)."""
    groups = {}
    for column in columns:
        codes, values = table.codes(column)[rows], table.numbers([column], np.array(False))
        if (codes == codes[0]).all() and is_whole(np.nan_to_num(values)):
            groups[column] = codes.max() + 1
    counter = next((column for column, size in groups.items() if size == rows.shape[1]), None)
    if counter is None and (mixed := [column for column, size in groups.items() if size > 1]):
        raise LatreconError(
            f"{table.title(mixed[0])} divides the samples into groups; pick one with "
            f"{option('where')}, or merge them with {option('skip_columns')}"
        )
    return counter


def _require_order(table: Table, point: np.ndarray, size: int) -> None:
    """Without labels, only the order of the lines tells which values belong to one sample."""
    by_sample = point != np.tile(point[:size], point.size // size)
    if by_sample.any() and np.count_nonzero(np.diff(point)) >= size:
        raise LatreconError(
            f"{table.unit} {table.lines[by_sample.argmax()]}: the points do not repeat in one "
            f"order, so name the column that labels the samples with {option('sample_column')}"
        )
