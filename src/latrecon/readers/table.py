"""Rows of cells that remember their place in the file."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from latrecon.arrays import Array
from latrecon.errors import LatreconError, unknown_name
from latrecon.readers.cells import DECIMAL_COMMA, THOUSANDS, is_numeric, number
from latrecon.readers.options import Column, option
from latrecon.readers.roles import role_of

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

    @classmethod
    def of_array(cls, values: np.ndarray, names: Sequence[str] = ()) -> "Table":
        if np.iscomplexobj(values):
            raise LatreconError("the numbers are complex; save the real or the imaginary part")
        cells = np.asarray(values, float if values.dtype.kind in "fiu" else object)
        return cls(cells, np.arange(len(cells)) + 1, tuple(names), unit="row")

    @property
    def width(self) -> int:
        return self.cells.shape[1]

    def place(self, row: int, column: int) -> str:
        name = f" ({self.names[column]:.30})" if self.names and self.names[column] else ""
        return f"{self.unit} {self.lines[row]}, column {column + 1}{name}"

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

    def take(self, rows: np.ndarray | slice) -> "Table":
        return replace(self, cells=self.cells[rows], lines=self.lines[rows])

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


def heading(rows: Sequence[Row], width: int) -> tuple[str, ...]:
    """Of the lines above the numbers, the one that names the columns best; the last of equals."""
    fitting = [tuple(str(c).strip() for c in cells) for _, cells in rows if len(cells) == width]
    named = [names for names in reversed(fitting) if 2 * sum(map(bool, names)) > width]
    return max(named, key=lambda names: sum(bool(role_of(n)) for n in names), default=())


def table_of_rows(rows: Sequence[Row], comments: Sequence[Row] = (), unit: str = "line") -> Table:
    """Drop empty rows, margins and titles, and check that the rest is rectangular."""
    rows = [row for row in rows if any(cell != "" for cell in row[1])]
    usual = sum(cell != "" for cell in rows[len(rows) * 2 // 3][1]) if rows else 0
    start = next((i for i, (_, cells) in enumerate(rows) if is_data(cells, usual)), None)
    if start is None:
        raise LatreconError("it holds no rows of numbers")
    # A heading may be made of numbers, after a first cell such as "config".
    if start + 1 < len(rows) and not is_numeric(rows[start][1][0]):
        start += is_numeric(rows[start + 1][1][0])
    body = rows[start:]
    lengths = np.array([_used_length(cells) for _, cells in body])
    # The commonest length, and the greatest of equals.
    width = int(lengths.max() - np.bincount(lengths)[::-1].argmax())
    above = [row for row in comments if row[0] < body[0][0]] + rows[:start]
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
    names = heading([(n, c[: max(width, _used_length(c))]) for n, c in above], width)
    margin = int(np.argmax((grid != "").any(axis=0)))
    lines = np.array([line for line, _ in body])
    return Table(grid[:, margin:], lines, names[margin:], _has_decimal_commas(grid), unit)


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
