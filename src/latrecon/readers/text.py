"""Text with any usual separator, as a table."""

import csv
import gzip
import io
import re
from pathlib import Path

import numpy as np

from latrecon.base.errors import LatreconError
from latrecon.readers.cells import is_numeric
from latrecon.readers.table import Row, Table, headed, is_data, table_of_rows

MAX_BYTES = 300_000_000
# Unix, Excel's "Unicode text", and older Windows programs.
_ENCODINGS = ["utf_8", "utf_16", "latin_1"]
# A spreadsheet's #N/A or #DIV/0! is a cell, and starts no comment.
_HASH = r"#(?!N/A|[A-Z/0]+[!?])"
_COMMENT = re.compile(rf"{_HASH}|[%!@]|//|```")
_REMARK = re.compile(rf"\s{_HASH}.*")
# Blanks inside a cell, as in "t [fm]", "t = 3" and "0.416 (12)".
_INNER_BLANKS = re.compile(r"\s+(?=[\[(=])|(?<==)\s+")
_PLUS_MINUS = re.compile(r"\s*(?:\u00b1|\+/?-)\s*")

Line = tuple[int, str]


def text_lines(path: Path, skip_rows: int = 0) -> tuple[list[Line], list[Line]]:
    """The numbered lines that hold something, and the comments."""
    import charset_normalizer

    opener = gzip.open if path.suffix.lower() == ".gz" else open
    with opener(path, "rb") as file:
        content = file.read(MAX_BYTES + 1)
    if len(content) > MAX_BYTES:
        raise LatreconError(f"text is limited to {MAX_BYTES:,} bytes; use HDF5 or NumPy")
    text = str(charset_normalizer.from_bytes(content, cp_isolation=_ENCODINGS, threshold=99).best())
    if "\0" in text:
        raise LatreconError("it is not text; save it as UTF-8, or name its format (--format)")
    # Mathematica writes 1.5*^-3.
    text = text.replace("\N{MINUS SIGN}", "-").replace("*^", "e")
    lines, comments = [], []
    for count, line in enumerate(text.splitlines(), 1):
        bare = line.strip()
        if count <= skip_rows or not bare:
            continue
        if not bare[0].isdigit() and _COMMENT.match(bare):
            comments.append((count, bare.lstrip("#%!/ ")))
        elif bare[0] == "{":
            # Mathematica's lists have a row in each pair of braces.
            lines.append((count, bare.strip("{}, ")))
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
    width, top = len(_cells(probes[0], separator)), split(lines[:20])
    # R gives no heading to its first column, which names the rows.
    if len(top[0][1]) == width - 1 and all(text[:1] == '"' for _, text in lines[:20]):
        top[0] = (top[0][0], ["", *top[0][1]])
    start = next((i for i, (_, cells) in enumerate(top) if is_data(cells, width)), 0)
    try:
        values = _plain_numbers("\n".join([text for _, text in lines[start:]]), separator)
    except ValueError:
        # Not plain numbers in a rectangle: labels, other notations, or a fault to be located.
        return table_of_rows(top + split(lines[20:]), notes)
    numbers = np.array([count for count, _ in lines[start:]])
    return headed(Table(values, numbers), top[:start], notes)


def _plain_numbers(text: str, separator: str | None) -> np.ndarray:
    import pandas as pd

    # Before 3.1, pandas' own conversion may drop digits.
    exact = {"float_precision": "round_trip"} if pd.__version__ < "3.1" else {}
    source, sep = io.BytesIO(text.encode()), separator or r"\s+"
    return pd.read_csv(source, sep=sep, header=None, dtype=float, na_filter=False, **exact).values


def _cells(text: str, separator: str | None) -> list[str]:
    if "\u00b1" in text or "+-" in text or "+/-" in text:
        text = _PLUS_MINUS.sub(separator or " ", text)
    if separator is None and any(mark in text for mark in "[(="):
        text = _INNER_BLANKS.sub("", text)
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
