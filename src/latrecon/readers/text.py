"""Text with any usual separator, as a table."""

import csv
import gzip
import re
from pathlib import Path

import numpy as np

from latrecon.errors import LatreconError
from latrecon.readers.cells import is_numeric
from latrecon.readers.table import Row, Table, heading, is_data, table_of_rows

MAX_CHARACTERS = 300_000_000
_COMMENT_MARKS = ("#", "%", "!", "//")
_REMARK = re.compile(r"\s#(\s.*)?$")
_PLUS_MINUS = re.compile(r"\s*(?:\u00b1|\+/?-)\s*")

Line = tuple[int, str]


def text_lines(path: Path, skip_rows: int = 0) -> tuple[list[Line], list[Line]]:
    """The numbered lines that hold something, and the comments."""
    opener = gzip.open if path.suffix.lower() == ".gz" else open
    with opener(path, "rt", encoding="utf-8-sig", errors="replace") as file:
        text = file.read(MAX_CHARACTERS + 1)
    if len(text) > MAX_CHARACTERS:
        raise LatreconError(f"text is limited to {MAX_CHARACTERS:,} characters; use HDF5 or NumPy")
    if "\0" in text:
        raise LatreconError("it is not UTF-8 text; save it as UTF-8, or name its format (--format)")
    lines, comments = [], []
    for count, line in enumerate(text.replace("\N{MINUS SIGN}", "-").split("\n"), 1):
        bare = line.strip()
        if count <= skip_rows or not bare:
            continue
        if bare.startswith(_COMMENT_MARKS):
            comments.append((count, bare.lstrip("#%!/ ")))
        else:
            lines.append((count, _REMARK.sub("", line) if "#" in line else line))
    if not lines:
        raise LatreconError("it holds no rows of numbers")
    return lines, comments


def text_table(lines: list[Line], comments: list[Line]) -> Table:
    probes = [text for _, text in lines[len(lines) // 2 :: len(lines) // 16 + 1]]
    separator = max((None, "\t", ";", "|", ","), key=lambda mark: _merit(probes, mark))

    def split(some: list[Line]) -> list[Row]:
        return [(count, _cells(text, separator)) for count, text in some]

    notes = split(comments[:1000])
    # Plain numbers, which is what large files hold, go through NumPy's parser.
    width = len(_cells(probes[0], separator))
    top = split(lines[:20])
    start = next((i for i, (_, cells) in enumerate(top) if is_data(cells, width)), 0)
    try:
        body = [text for _, text in lines[start:]]
        values = np.loadtxt(body, delimiter=separator, comments=None, ndmin=2)
    except ValueError:
        return table_of_rows(split(lines), notes)
    above = [row for row in notes if row[0] < lines[start][0]] + top[:start]
    numbers = np.array([count for count, _ in lines[start:]])
    return Table(values, numbers, heading(above, values.shape[1]))


def _cells(text: str, separator: str | None) -> list[str]:
    if "\u00b1" in text or "+-" in text or "+/-" in text:
        text = _PLUS_MINUS.sub(separator or " ", text)
    if '"' in text:
        spaced = text if separator else " ".join(text.split())
        cells = next(csv.reader([spaced], delimiter=separator or " ", skipinitialspace=True))
    else:
        cells = text.split(separator)
    return [cell.strip() for cell in cells] if separator else cells


def _merit(probes: list[str], separator: str | None) -> tuple[float, ...]:
    """The right separator leaves the fewest digits outside numbers, and the fewest stray marks."""
    rows = [_cells(text[:2000], separator) for text in probes]
    digits = sum(len(re.findall(r"\d", c)) for row in rows for c in row if not is_numeric(c))
    marks = sum(cell.endswith((",", ";", "|")) for row in rows for cell in row)
    if all(len(row) < 2 for row in rows):
        return -np.inf, 0, separator is None
    # Tabs that align columns leave empty cells, as do missing values; blanks report both.
    return -digits, -marks, separator == "\t" and all(all(row) for row in rows)
