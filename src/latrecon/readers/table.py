"""Rows of cells that remember their place in the file."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from fnmatch import fnmatchcase
from functools import cached_property
from typing import Any

import numpy as np

from latrecon.base.arrays import Array
from latrecon.base.errors import LatreconError, unknown_name
from latrecon.readers.cells import DECIMAL_COMMA, THOUSANDS, is_numeric, is_whole, number
from latrecon.readers.options import Column, ReadOptions, option
from latrecon.readers.roles import role_of, roles_of

# A line's number, and its cells.
Row = tuple[int, Sequence[Any]]


@dataclass(frozen=True)
class Table:
    """`cells` holds floats, or else objects, which are converted only in the columns used."""

    cells: np.ndarray
    lines: np.ndarray
    names: tuple[str, ...] = ()
    decimal_comma: bool = False
    unit: str = "line"
    # What the file holds and the data do not. Parts of a table share the list.
    left_out: list[str] = field(default_factory=list)
    # In a part: the unit and the numbers that its columns have in the file.
    across: tuple[str, np.ndarray] | None = None

    @classmethod
    def of_array(cls, values: np.ndarray, names: Sequence[str] = ()) -> "Table":
        cells = np.asarray(values, float if values.dtype.kind in "fiu" else object)
        return cls(cells, np.arange(len(cells)) + 1, tuple(names), unit="row")

    @property
    def width(self) -> int:
        return self.cells.shape[1]

    @cached_property
    def roles(self) -> Sequence[str | None]:
        return roles_of(self.names) or [None] * self.width

    def title(self, column: int) -> str:
        name = f" ({self.names[column]:.30})" if self.names and self.names[column] else ""
        unit, numbers = self.across or ("column", range(1, self.width + 1))
        return f"{unit} {numbers[column]}{name}"

    def place(self, row: int, column: int) -> str:
        return f"{self.unit} {self.lines[row]}, {self.title(column)}"

    def leave_out_all_but(self, used: Iterable[int | None], options: ReadOptions) -> None:
        unused = set(range(self.width)) - {*used, *map(self.index, options.where)}
        unused -= set(self.label_columns(options).values())
        self.left_out.extend(self.title(i) for i in sorted(unused) if any(self.cells[:, i] != ""))

    def indices(self, columns: Column | None) -> list[int]:
        """Of a list such as `err,4-6,sys_*`."""
        if columns is None or isinstance(columns, int) or columns in self.names:
            return [] if columns is None else [self.index(columns)]
        found: list[int] = []
        for item in map(str.strip, columns.split(",")):
            if span := re.fullmatch(r"(\d+)[-:](\d+)", item):
                more = list(range(self.index(int(span[1])), self.index(int(span[2])) + 1))
            else:
                more = [i for i, name in enumerate(self.names) if fnmatchcase(name, item)]
            found += more or [self.index(item)]
        return list(dict.fromkeys(found))

    def index(self, column: Column) -> int:
        text = str(column).strip()
        for names in (self.names, [name.casefold() for name in self.names]):
            key = text if names is self.names else text.casefold()
            if isinstance(column, str) and names.count(key) > 1:
                raise LatreconError(f"several columns are named {text!r}; give its number")
            if isinstance(column, str) and key in names:
                return names.index(key)
        if text.isdecimal() and 1 <= int(text) <= self.width:
            return int(text) - 1
        if self.names and not text.isdecimal():
            raise LatreconError(unknown_name("column", text, self.names))
        raise LatreconError(f"there is no column {text!r}; count them from 1 to {self.width}")

    def numbers(self, columns: Sequence[int], keep: np.ndarray | None = None) -> Array:
        """An array of (row, column), or an error with the place of the first fault.

        Where the mask `keep` is False, a cell may hold anything.
        """
        cells = self.cells[:, list(columns)]
        values = cells
        if cells.dtype == object:
            parsed = [number(cell, self.decimal_comma) for cell in cells.flat]
            values = np.array(parsed, float).reshape(cells.shape)
        faults = ~np.isfinite(values) if keep is None else ~np.isfinite(values) & keep
        if faults.any():
            row, column = np.argwhere(faults)[0]
            cell = str(cells[row, column])
            fault = f"{cell!r:.40} is not a finite number" if cell else "the cell is empty"
            if self.decimal_comma and "." in cell:
                fault += " in a file with decimal commas"
            raise LatreconError(
                f"{self.place(row, columns[column])}: {fault}; correct it or remove that row"
            )
        return values

    def label_columns(self, options: ReadOptions) -> dict[str, int]:
        """The column of each label. Its name is as given, with _ for any sign."""
        items = [] if options.labels is None else str(options.labels).split(",")
        pairs = ((item.split("=")[0].strip(), item.split("=")[-1]) for item in items)
        return {re.sub(r"\W+", "_", name).strip("_"): self.index(column) for name, column in pairs}

    def labels(self, options: ReadOptions) -> dict[str, np.ndarray]:
        """A label is text, unless all its cells that are filled hold numbers."""
        found = {}
        for name, column in self.label_columns(options).items():
            cells = self.cells[:, column]
            is_text = any(cell != "" and number(cell, self.decimal_comma) is None for cell in cells)
            found[name] = cells.astype(str) if is_text else self.numbers([column])[:, 0]
        return found

    def take(self, rows: np.ndarray | slice) -> "Table":
        return replace(self, cells=self.cells[rows], lines=self.lines[rows])

    def part(self, columns: list[int], transposed: bool) -> "Table":
        """Some columns, perhaps turned into rows. Messages still give places in the file."""
        cells, numbers = self.cells[:, columns], np.array(columns, int) + 1
        if transposed:
            across = (self.unit, self.lines)
            return replace(
                self, cells=cells.T, lines=numbers, names=(), unit="column", across=across
            )
        names = tuple(self.names[i] for i in columns if self.names)
        return replace(self, cells=cells, names=names, across=("column", numbers))

    def codes(self, column: int) -> np.ndarray:
        """For each row, the number of its cell among the distinct ones, by first appearance."""
        import pandas as pd

        return pd.factorize(self.cells[:, column], use_na_sentinel=False)[0]

    def matching(self, where: Mapping[Column, float | str | tuple[float, float]]) -> np.ndarray:
        keep = np.ones(len(self.cells), bool)
        for name, wanted in where.items():
            column = self.index(name)
            if isinstance(wanted, str) and number(wanted) is None:
                found = self.cells[:, column].astype(str)
                match = found == wanted
            else:
                found = self.numbers([column], keep[:, None])[:, 0]
                match = within(found, *np.broadcast_to(np.array(wanted, float), 2))
            if not (keep & match).any():
                present = ", ".join(map(str, np.unique(found[keep])[:12]))
                raise LatreconError(f"no row has {name} = {wanted}; there are {present}")
            keep &= match
        return keep


def within(values: Array, low: float, high: float) -> np.ndarray:
    """The limits count as inside, also after rounding to single precision."""
    return (values >= low - 1e-7 * abs(low)) & (values <= high + 1e-7 * abs(high))


def is_data(cells: Sequence[Any], width: int) -> bool:
    """Tells the first row of numbers from titles and headings, given the rows' usual width."""
    numeric = [is_numeric(cell) for cell in cells if cell != ""]
    if not numeric:
        return False
    if len(numeric) == width:
        return numeric[0] or sum(numeric) >= 2
    return 2 * sum(numeric) > len(numeric) and (numeric[0] or 2 * len(numeric) > width + 1)


def headed(table: Table, titles: Sequence[Row], comments: Sequence[Row]) -> Table:
    """Of the lines above the numbers, the one that names the columns best; the last of equals."""
    width, fitting = table.width, {}
    for line, cells in [*(row for row in comments if row[0] < table.lines[0]), *titles]:
        names = tuple(str(c).strip() for c in cells[: max(width, _used_length(cells))])
        # Headings such as t3 t4 t5 may give none to the samples' counter.
        if len(names) == width - 1 > 2 and all(re.fullmatch(r"\D+\d+\)?", n) for n in names):
            names = ("", *names)
        # "t: 3 4 5" may say what the headings are.
        if len(names) == width + 1 and all(map(is_numeric, names[1:])):
            names = names[role_of(names[0].rstrip(":")) == "point" :]
        if len(names) == width and 2 * sum(map(bool, names)) > width:
            fitting[line] = names
    best = max(reversed(fitting), key=lambda line: _telling(fitting[line]), default=0)
    unused = [f"{table.unit} {line} above the table" for line, _ in titles if line != best]
    return replace(table, names=fitting.get(best, ()), left_out=unused)


def _telling(names: Sequence[str]) -> int:
    return sum(bool(role_of(name) or re.search(r"\d", name)) for name in set(names[:50]))


def table_of_rows(rows: Sequence[Row], comments: Sequence[Row] = (), unit: str = "line") -> Table:
    """Drop empty rows, margins and titles, and check that the rest is rectangular."""
    rows = [row for row in rows if any(cell != "" for cell in row[1])]
    usual = sum(cell != "" for cell in rows[len(rows) * 2 // 3][1]) if rows else 0
    start = next((i for i, (_, cells) in enumerate(rows) if is_data(cells, usual)), None)
    if start is None:
        raise LatreconError("it holds no rows of numbers")
    if start + 1 < len(rows) and is_numeric(rows[start + 1][1][0]):
        start += _is_heading_of_numbers(rows[start][1], rows[:start])
    body = rows[start:]
    lengths = np.array([_used_length(cells) for _, cells in body])
    # The commonest length, and the greatest of equals.
    width = int(lengths.max() - np.bincount(lengths)[::-1].argmax())
    # Under a heading, a last column such as "notes" may be mostly empty.
    named = _used_length(rows[start - 1][1]) if start else 0
    if named >= lengths.max() and (unit != "line" or named <= len(body[-1][1])):
        width = named
    for (line, cells), length in zip(body, lengths, strict=True):
        if length > width or (len(cells) < width and unit == "line"):
            top = f", or pass {option('skip_rows', line)}" if line == body[0][0] else ""
            raise LatreconError(
                f"{unit} {line} has {length} cells, but most have {width}; make the rows equally "
                f"long{top}"
            )
    grid = np.array([[*cells[:width], *[""] * (width - len(cells))] for _, cells in body], object)
    lines = np.array([line for line, _ in body])
    table = headed(Table(grid, lines, (), _has_decimal_commas(grid), unit), rows[:start], comments)
    margin = int(np.argmax((grid != "").any(axis=0)))
    return replace(table, cells=grid[:, margin:], names=table.names[margin:])


def _is_heading_of_numbers(cells: Sequence[Any], above: Sequence[Row]) -> bool:
    """As "config 3 4 5", and unlike a first row of data with a spoilt first cell."""
    rest = np.array([number(str(c).replace(",", ".")) for c in cells if is_numeric(c)], float)
    named = any(role_of(str(r[0])) and _used_length(r) == _used_length(cells) for _, r in above)
    return not (is_numeric(cells[0]) or named) and (is_whole(rest) or all(np.diff(rest) > 0))


def _used_length(cells: Sequence[Any]) -> int:
    length = len(cells)
    while length and cells[length - 1] == "":
        length -= 1
    return length


def _has_decimal_commas(cells: np.ndarray) -> bool:
    found = [
        c for c in cells.flat if isinstance(c, str) and "," in c and DECIMAL_COMMA.fullmatch(c)
    ]
    if found and all(THOUSANDS.fullmatch(cell) for cell in found):
        raise LatreconError(
            f"the comma in {found[0]!r} may mark decimals or thousands; write decimal points, and "
            "no thousands separators"
        )
    return bool(found)
