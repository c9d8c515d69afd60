"""Data from a table of points and means, with errors or a covariance."""

import numpy as np

from latrecon.base.arrays import Array
from latrecon.base.errors import LatreconError
from latrecon.problem.data import Data, split_covariance
from latrecon.readers.cells import is_whole, value_and_error
from latrecon.readers.columns import find_columns, free_columns
from latrecon.readers.options import ReadOptions, option, refuse_unused
from latrecon.readers.selection import in_range
from latrecon.readers.table import Table


def data_of_means(table: Table, options: ReadOptions, cov: Table | None = None) -> Data:
    """`cov` has a row and a column for each row of `table`."""
    used = ("point_column", "value_column", "error_column", "error", "cov_columns", "cov_file")
    refuse_unused(options, "a table of means", "labels", *used)
    sources = [options.error_column, options.error, options.cov_columns, cov]
    if sum(source is not None for source in sources) > 1:
        raise LatreconError("give only one of error_column, error, cov_columns and a covariance")
    cov_columns = table.indices(options.cov_columns)
    needs_errors = all(source is None for source in sources[1:])
    bracketed = [i for i, cell in enumerate(table.cells[-1]) if value_and_error(cell)]
    own_column = needs_errors and (not bracketed or options.error_column is not None)
    roles = ["point", "value", "error"][: 2 + own_column]
    columns = find_columns(table, roles, options)
    error_columns = table.indices(options.error_column) or [columns[role] for role in roles[2:]]
    spare = [i for i in free_columns(table, options) if i not in columns.values()]
    if all(s is None for s in sources) and (
        more := [i for i in spare if table.roles[i] == "error"]
    ):
        raise LatreconError(
            f"{table.title(more[0])} holds further errors; list all that count with "
            f"{option('error_column')}, or leave it out with {option('skip_columns')}"
        )
    table.leave_out_all_but([*columns.values(), *error_columns, *cov_columns], options)

    keep = table.matching(options.where)
    points = table.numbers([columns["point"]], keep[:, None])[:, 0]
    if options.layout is None and options.labels is None:
        _refuse_other_layouts(table.take(keep), points[keep], list(columns.values()))
    keep[keep] = in_range(points[keep], options)
    chosen, error, matrix = table.take(keep), None, None
    if needs_errors and not own_column:
        mean, error = _split_brackets(chosen, columns["value"])
    else:
        mean = chosen.numbers([columns["value"]])[:, 0]
    if own_column:
        error = np.hypot.reduce([_errors(chosen, column) for column in error_columns])
        unnamed = options.error_column is None and table.roles[error_columns[0]] is None
        if unnamed and mean.size > 3 and (mean >= 0).all() and np.mean(error > mean) > 0.7:
            raise LatreconError(
                f"most errors exceed their means, as if the two were swapped; name "
                f"{option('value_column')} and {option('error_column')}"
            )
    elif options.error is not None:
        error = np.full(mean.size, options.error)
    elif cov is not None:
        matrix = _covariance(cov, list(range(cov.width)), keep)
    elif cov_columns:
        matrix = _covariance(table, cov_columns, keep)
    labels = chosen.labels(options)
    return Data(points[keep], mean, error, matrix, n_samples=options.n_samples, labels=labels)


def _refuse_other_layouts(table: Table, points: Array, columns: list[int]) -> None:
    values = table.numbers(columns, np.array(False))
    apart = points.size > 2 and (points[0] == points.size - 1 or points[0] > points[1] < points[2])
    if apart and points[0] > 0 and is_whole(values[0]) and not is_whole(values[1:]):
        raise LatreconError(
            f"{table.unit} {table.lines[0]} seems to hold sizes; drop it with "
            f"{option('skip_rows', table.lines[0])}, or keep it with {option('layout', 'table')}"
        )
    if np.unique(points, return_counts=True)[1].min() > 1:
        raise LatreconError(
            f"every point occurs several times. For samples, pass {option('layout', 'long')} and "
            f"{option('samples')}; for means, select rows with {option('where')}, tell them "
            f"apart with {option('labels')}, or keep them all with {option('layout', 'table')}"
        )


def _errors(table: Table, column: int) -> Array:
    error = table.numbers([column])[:, 0]
    if (error < 0).any():
        row = int(np.argmax(error < 0))
        raise LatreconError(
            f"{table.place(row, column)}: the error {error[row]:g} is negative. If this column "
            f"holds no errors, pass {option('error_column')}, or {option('value_column')} and one "
            f"{option('error')} for all points"
        )
    return error


def _split_brackets(table: Table, column: int) -> Array:
    pairs = [value_and_error(cell) for cell in table.cells[:, column]]
    if None in pairs:
        row = pairs.index(None)
        raise LatreconError(
            f"{table.place(row, column)}: {table.cells[row, column]!r:.40} is not of the form "
            "1.23(4); write an exact value as 1(0)"
        )
    return np.array(pairs).T


def _covariance(table: Table, columns: list[int], keep: np.ndarray) -> Array:
    if not len(table.cells) == len(columns) == keep.size:
        raise LatreconError(
            f"the covariance has {len(table.cells)} rows and {len(columns)} columns, but the "
            f"table has {keep.size} rows"
        )
    rows, columns = table.take(keep), np.array(columns)[keep].tolist()
    matrix = rows.numbers(columns)
    split_covariance(matrix, lambda i, j: f"the covariance at {rows.place(i, columns[j])}")
    return matrix
