"""Data from samples in rows, in columns or in the long layout."""

import re

import numpy as np

from latrecon.arrays import Array
from latrecon.data import INDICES, Data
from latrecon.errors import LatreconError
from latrecon.readers.cells import number
from latrecon.readers.columns import find_columns, named_column
from latrecon.readers.options import ReadOptions, option
from latrecon.readers.selection import in_range
from latrecon.readers.table import Table

_POINT_PREFIX = re.compile(r"^(t|tau|nu)[ _=]*", re.IGNORECASE)


def data_of_samples(table: Table, options: ReadOptions) -> Data:
    if options.samples is None:
        raise LatreconError(
            f"say whether the samples are raw, jackknife or bootstrap with {option('samples')}; "
            "their errors differ by large factors"
        )
    for name in ("error", "error_column", "cov_columns", "cov_file"):
        if getattr(options, name) is not None:
            raise LatreconError(f"samples give their own errors; leave out {option(name)}")
    table = table.take(table.matching(options.where)) if options.where else table
    layout = _long if options.layout == "long" else _wide
    points, values, indexed = layout(table, options)
    data = Data.from_samples(points, values, options.samples, options.bin_size)
    if options.n_samples is not None:
        data.n_samples = min(options.n_samples, len(values) // options.bin_size)
    data.attrs |= {"samples": options.samples} | (INDICES if indexed else {})
    return data


def _layout(table: Table, options: ReadOptions) -> str:
    if options.layout in ("rows", "columns"):
        return options.layout
    if isinstance(options.points, tuple):
        fits = [len(options.points) == size for size in table.cells.shape]
        if sum(fits) == 1:
            return "columns" if fits[0] else "rows"
    raise LatreconError(
        f"it has {len(table.cells)} rows and {table.width} columns; say with {option('layout')} "
        "whether the samples are its rows, its columns, or long (a line for each value)"
    )


def _wide(table: Table, options: ReadOptions) -> tuple[Array, Array, bool]:
    """The points, the array of (sample, point), and whether the points are mere indices."""
    in_rows = _layout(table, options) == "rows"
    label = named_column(table, "sample" if in_rows else "point", options)
    selectors = [table.index(column) for column in options.where]
    columns = [i for i in range(table.width) if i != label and i not in selectors]
    values = table.numbers(columns, np.array(False))
    points = np.array(options.points) if isinstance(options.points, tuple) else None
    if in_rows and label is None and _is_counter(values):
        columns, values = columns[1:], values[:, 1:]
    if not in_rows and _is_counter(values.T):
        table, values = table.take(slice(1, None)), values[1:]
    if not values.size:
        raise LatreconError("it holds no samples")

    if options.points in (None, "first"):
        if not in_rows and label is not None:
            points = table.numbers([label])[:, 0]
        elif in_rows and (named := _points_of_names(table, columns)) is not None:
            points = named
        elif options.points == "first" or _starts_with_points(values if in_rows else values.T):
            if in_rows:
                points = table.take(slice(1)).numbers(columns)[0]
                table, values = table.take(slice(1, None)), values[1:]
            else:
                points = table.numbers(columns[:1])[:, 0]
                columns, values = columns[1:], values[:, 1:]
    size = values.shape[in_rows]
    indexed = points is None
    points = np.arange(float(size)) if points is None else points
    if points.size != size:
        raise LatreconError(f"{points.size} points are given, but each sample has {size} values")
    keep = in_range(points, options)
    values = values[:, keep] if in_rows else values[keep].T
    if not np.isfinite(values).all():
        table.numbers(columns, keep if in_rows else keep[:, None])
    return points[keep], values, indexed


def _is_counter(samples: Array) -> bool:
    """The first value of each sample is its number, if those alone are whole and increase."""
    if len(samples) < 3 or samples.shape[1] < 2:
        return False
    first, rest = samples[1:, 0], samples[1:4, 1:]
    whole = (first == np.round(first)).all() and (rest != np.round(rest)).any()
    return bool(whole and (np.diff(first) > 0).all())


def _points_of_names(table: Table, columns: list[int]) -> Array | None:
    if not table.names:
        return None
    names = [_POINT_PREFIX.sub("", table.names[i]).replace(",", ".") for i in columns]
    points = [number(name) for name in names]
    return None if None in points else np.array(points)


def _starts_with_points(samples: Array) -> bool:
    """A first sample that is evenly spaced or all whole is no measurement, but the points."""
    if len(samples) < 3 or samples.shape[1] < 2:
        return False
    first, rest = samples[0], samples[1:]
    steps = np.diff(np.sort(first))
    even = first.size > 2 and np.ptp(steps) < 1e-4 * steps[0]
    whole = (first == np.round(first)).all() and (rest[:3] != np.round(rest[:3])).any()
    # No sample strays from the others by this much at most of its points.
    stray = np.abs(first - rest.mean(axis=0)) > 20 * rest.std(axis=0)
    if (even or whole) and (stray.any() or whole):
        return True
    if stray.mean() > 0.5 and (len(rest) > 4 or (np.diff(first) > 0).all()):
        raise LatreconError(
            f"the first sample is unlike the others. If it lists the points, pass "
            f"{option('points', 'first')}; if not, give their values or {option('points', 'index')}"
        )
    return False


def _long(table: Table, options: ReadOptions) -> tuple[Array, Array, bool]:
    label = named_column(table, "sample", options)
    columns = find_columns(table, ["point", "value"], options, [] if label is None else [label])
    table = table.take(in_range(table.numbers([columns["point"]])[:, 0], options))
    at, values = table.numbers([columns["point"], columns["value"]]).T
    points, point, counts = np.unique(at, return_inverse=True, return_counts=True)
    if np.ptp(counts):
        raise LatreconError(
            f"the point {points[counts.argmin()]:g} has {counts.min()} samples, but "
            f"{points[counts.argmax()]:g} has {counts.max()}; every sample needs every point"
        )
    if label is None:
        _require_order(table, point, points.size)
        order = np.argsort(point, kind="stable")
    else:
        labels = table.numbers([label], np.array(False))[:, 0]
        if np.isfinite(labels).all():
            sample = np.unique(labels, return_inverse=True)[1]
        else:
            # Names keep the order of the file, since binning needs that of the simulation.
            _, seen, sample = np.unique(
                table.cells[:, label].astype(str), return_index=True, return_inverse=True
            )
            sample = np.argsort(np.argsort(seen))[sample]
        order = np.lexsort((sample, point))
        wrong = sample[order] != np.tile(np.arange(counts[0]), points.size)
        if wrong.any():
            raise LatreconError(
                f"{table.place(order[wrong.argmax()], label)}: each sample must have each point "
                f"once; if the file holds several correlators, pick one with {option('where')}"
            )
    return points, values[order].reshape(points.size, -1).T, False


def _require_order(table: Table, point: np.ndarray, size: int) -> None:
    """Without labels, only the order of the lines tells which values belong to one sample."""
    by_sample = point != np.tile(point[:size], point.size // size)
    if by_sample.any() and np.count_nonzero(np.diff(point)) >= size:
        raise LatreconError(
            f"{table.unit} {table.lines[by_sample.argmax()]}: the points do not repeat in one "
            f"order, so name the column that labels the samples with {option('sample_column')}"
        )
