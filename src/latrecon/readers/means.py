"""Data from a table of points and means, with errors or a covariance."""

import re
from fnmatch import fnmatchcase

import numpy as np

from latrecon.arrays import Array
from latrecon.data import Data, split_covariance
from latrecon.errors import LatreconError
from latrecon.readers.cells import value_and_error
from latrecon.readers.columns import find_columns
from latrecon.readers.options import ReadOptions, option
from latrecon.readers.selection import in_range
from latrecon.readers.table import Table


def data_of_means(table: Table, options: ReadOptions, cov: Table | None = None) -> Data:
    """`cov` has a row and a column for each row of `table`."""
    sources = [options.error_column, options.error, options.cov_columns, cov]
    if sum(source is not None for source in sources) > 1:
        raise LatreconError("give only one of error_column, error, cov_columns and a covariance")
    if options.bin_size > 1:
        raise LatreconError("bin_size needs samples, but this is a table of means")
    cov_columns = _cov_columns(table, options.cov_columns)
    needs_errors = all(source is None for source in sources[1:])
    bracketed = [i for i, cell in enumerate(table.cells[-1]) if value_and_error(cell)]
    own_column = needs_errors and (not bracketed or options.error_column is not None)
    roles = ["point", "value", "error"][: 2 + own_column]
    columns = find_columns(table, roles, options, cov_columns)

    keep = table.matching(options.where)
    points = table.numbers([columns["point"]], keep[:, None])[:, 0]
    _refuse_samples(points[keep], options)
    keep[keep] = in_range(points[keep], options)
    chosen, error, matrix = table.take(keep), None, None
    if needs_errors and not own_column:
        mean, error = _split_brackets(chosen, columns["value"])
    else:
        mean = chosen.numbers([columns["value"]])[:, 0]
    if own_column:
        error = _errors(chosen, columns["error"])
    elif options.error is not None:
        error = np.full(mean.size, options.error)
    elif cov is not None:
        matrix = _covariance(cov, list(range(cov.width)), keep)
    elif cov_columns:
        matrix = _covariance(table, cov_columns, keep)
    return Data(points[keep], mean, error, matrix, n_samples=options.n_samples)


def _refuse_samples(points: Array, options: ReadOptions) -> None:
    counts = np.unique(points, return_counts=True)[1]
    if options.layout is None and counts.min() > 1:
        raise LatreconError(
            f"every point occurs several times. For samples, pass {option('layout', 'long')} and "
            f"{option('samples')}; for means, select rows with {option('where')} or keep them "
            f"all with {option('layout', 'table')}"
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


def _cov_columns(table: Table, pattern: str | None) -> list[int]:
    if pattern is None:
        return []
    if span := re.fullmatch(r"(\d+)[-:](\d+)", pattern):
        columns = list(range(table.index(span[1]), table.index(span[2]) + 1))
    else:
        columns = [i for i, name in enumerate(table.names) if fnmatchcase(name, pattern)]
    if not columns:
        raise LatreconError(f"no column matches {pattern!r}; give a pattern or a range, as 4-15")
    return columns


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
