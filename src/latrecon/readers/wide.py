"""Samples in rows or in columns, among the points, counters and averages that surround them."""

import re

import numpy as np

from latrecon.base.arrays import Array
from latrecon.base.errors import LatreconError
from latrecon.readers.cells import is_whole
from latrecon.readers.columns import free_columns, named_column
from latrecon.readers.options import ReadOptions, option
from latrecon.readers.roles import role_of
from latrecon.readers.selection import error_of_mean, in_range
from latrecon.readers.table import Table

_NUMBER = re.compile(r"(?:(?<![^\W_])-)?\d+(?:[.,]\d+)?(?:e[-+]\d+)?")
# From here on, a measurement that is printed with six digits is a whole number too.
_LARGE = 1e5


def in_rows_or_columns(
    table: Table, in_rows: bool, options: ReadOptions
) -> tuple[Array, Array, np.ndarray | None, bool]:
    """The points, the array of (sample, point), its labels, and whether the points are indices."""
    if options.point_column is not None and options.points is not None:
        raise LatreconError(f"give only one of {option('points')} and {option('point_column')}")
    side = named_column(table, "sample" if in_rows else "point", options)
    columns = _measured_columns(table, side, options)
    if side is None and columns and table.names:
        # Before numbered headings, an unnamed column labels the rows, and any name may be a point.
        before = [i for i in _candidates(table, options) if i < columns[0]]
        before = [i for i in before if not (in_rows and table.names[i])]
        side = next((i for i in before[::-1] if table.roles[i] not in ("value", "error")), None)
    # From here on both layouts are alike: a sample to a row.
    body = table.part(columns, transposed=not in_rows)
    names = np.array([table.names[i] for i in columns]) if table.names else None
    if in_rows:
        labels = None if side is None else table.cells[:, side]
        points = None if names is None else _points_of_headings(names, table, options)
    else:
        labels, points = names, None
    values = body.numbers(range(body.width), np.array(False))
    rows, kept = np.arange(len(values)), np.arange(body.width)
    if points is None and (counter := _counter(body, values, labels is None, options)) is not None:
        labels, kept = body.cells[:, counter], np.delete(kept, counter)
        table.left_out.append(f"{body.title(counter)}, which labels the samples")
    if not kept.size or not rows.size:
        raise LatreconError("it holds no samples")
    if not in_rows and side is not None:
        points = table.take(kept).numbers([side])[:, 0]
    elif points is None and (options.points == "first" or _starts_with_points(values[:, kept])):
        points, rows = body.take(slice(1)).numbers(kept.tolist())[0], rows[1:]
    if options.points not in (None, "first") and points is not None:
        table.left_out.append("the file's own points, in favour of those given")
        points = None
    indexed = points is None and not isinstance(options.points, tuple)
    if points is None:
        points = np.arange(float(kept.size)) if indexed else np.array(options.points)
    if points.size != kept.size:
        raise LatreconError(f"{points.size} points are given, but a sample has {kept.size} values")
    keep = in_range(points, options)
    body = body.take(rows)
    values = body.numbers(kept[keep].tolist())
    real = _without_averages(body, values, options)
    table.leave_out_all_but([*columns, side], options)
    return points[keep], values[real], None if labels is None else labels[rows][real], indexed


def _candidates(table: Table, options: ReadOptions) -> list[int]:
    return sorted(set(free_columns(table, options)) - set(map(table.index, options.where)))


def _measured_columns(table: Table, side: int | None, options: ReadOptions) -> list[int]:
    """Among numbered headings, as jack_1 or t3, those without a number hold something else."""
    columns = [i for i in _candidates(table, options) if i != side]
    if not table.names:
        return columns
    numbered = [i for i in columns if _NUMBER.search(table.names[i].replace("Unnamed: 0", ""))]
    columns = numbered if 2 * len(numbered) > len(columns) else columns
    stems = {i: _NUMBER.sub("", table.names[i]).strip("_ =") for i in columns}
    roles = {stem: role_of(stem) for stem in set(stems.values())}
    return [i for i in columns if roles[stems[i]] not in ("error", "other")] or columns


def _points_of_headings(names: np.ndarray, table: Table, options: ReadOptions) -> Array | None:
    """The number that varies among headings such as t3, C(3) or "nu = 0.5"."""
    forms = {_NUMBER.sub("#", name).casefold().replace(" ", "") for name in names}
    numbered = any("#" in form for form in forms)
    if numbered and len(forms) == 1:
        found = np.array([_NUMBER.findall(name.replace(",", ".")) for name in names], float)
        varying = found[:, np.ptp(found, axis=0) > 0]
        # Programs call their columns V1, V2 or col1, col2, whatever the times are.
        plain = re.fullmatch(r"#|(.*[\W_])?(t|tau|nu|time)_?#|.*[(\[=]#.*", forms.pop())
        if varying.shape[1] == 1 and (plain or varying[0, 0] not in (1, 2)):
            return varying[:, 0]
    if numbered and options.points is None:
        raise LatreconError(
            f"cannot tell the points from the headings {', '.join(names):.60}; give them with "
            f"{option('points')}, and leave out other columns with {option('skip_columns')}"
        )
    table.left_out.append(f"the headings {', '.join(names):.60}")
    return None


def _counter(body: Table, values: Array, wanted: bool, options: ReadOptions) -> int | None:
    """Measurements are not whole numbers, but for a normalisation to 1 or an exact 0."""
    # The first sample may be the points, with anything in its corner.
    rest = values[1:]
    if len(rest) < 2 or (isinstance(options.points, tuple) and len(options.points) == body.width):
        return None
    whole, words = (rest == np.round(rest)).all(axis=0), np.isnan(rest[:, 0]).all()
    first, steps = rest[:, 0], np.diff(np.sort(rest[:, 0]))
    # The time of the simulation need not be whole.
    whole[0] |= steps.size > 3 and np.ptp(steps) < 1e-9 * steps[0]
    counts = np.abs(rest).min(axis=0) < _LARGE
    counts[0] |= (np.diff(first) > 0).all() or first.min() > 1e3 * np.abs(rest[:, 1:2]).max(
        initial=0
    )
    trivial = (rest == 0).all(axis=0) | (rest == 1).all(axis=0)
    found = np.flatnonzero(whole & counts & ~trivial).tolist() if not whole.all() else []
    if wanted and words and len(set(body.cells[:, 0])) > 1:
        found.insert(0, 0)
    counter = None
    if wanted and found and found[0] in (0, body.width - 1):
        counter = found.pop(0) if len(set(body.cells[1:, found[0]])) == len(rest) else None
    if found:
        raise LatreconError(
            f"{body.title(found[0])} holds labels or whole numbers, unlike the rest. Pass "
            f"{option('sample_column')}, {option('where')}, {option('skip_columns')} or "
            f"{option('skip_rows')}; if they are measured, list all {option('points')}"
        )
    return counter


def _starts_with_points(samples: Array) -> bool:
    """A first sample that is all whole, or evenly spaced and astray, is no measurement."""
    if len(samples) < 3 or samples.shape[1] < 2:
        return False
    steps = np.diff(np.sort(samples[0]))
    if steps.size > 1 and np.ptp(steps) < 1e-4 * steps[0] and _astray(samples, 0).any():
        return True
    return bool(steps.all()) and is_whole(samples[0]) and not is_whole(samples[1:4])


def _astray(samples: Array, row: int) -> np.ndarray:
    """The points at which a sample lies further from the others than any measurement would."""
    others = np.delete(samples[:1000], row, axis=0) if row >= 0 else samples[-1000:-1]
    return np.abs(samples[row] - others.mean(axis=0)) > 20 * others.std(axis=0)


def _without_averages(body: Table, values: Array, options: ReadOptions) -> slice:
    """Many files give the mean, or the mean and its error, before or after the samples."""
    size = len(values)
    for mean, count in ((0, 2), (size - 2, 2), (0, 1), (size - 1, 1)) if size > 4 else ():
        real = slice(count, None) if mean == 0 else slice(mean)
        error = error_of_mean(values[real], options)
        gap, slack = np.abs(values[mean] - values[real].mean(axis=0)), 1e-12 * np.abs(values[mean])
        if count == 2:
            found = (gap <= error + slack) & (abs(values[mean + 1] - error) <= 0.3 * error + slack)
        else:
            found = gap <= 0.01 * values[real].std(axis=0) + slack
        if found.all() and np.count_nonzero(error > slack) > 2:
            places = " and ".join(f"{body.unit} {n}" for n in body.lines[mean : mean + count])
            body.left_out.append(f"{places}, the samples' mean{' and error' * (count - 1)}")
            return real
    for row in (0, 1, -1) if options.points in (None, "first") and size > 2 else ():
        rising = row == 0 and (np.diff(values[0]) > 0).all()
        if (size > 5 or rising) and _astray(values, row).mean() > 0.5:
            raise LatreconError(
                f"{body.unit} {body.lines[row]} is unlike the other samples. If it lists the "
                f"points, pass {option('points', 'first')}; if it is a sample, give their values "
                f"or {option('points', 'index')}; else remove it, or use {option('skip_columns')}"
            )
    return slice(None)
