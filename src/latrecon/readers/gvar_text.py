"""gvar's text datasets, in which a line is a tag and one raw sample.

gvar's own reader passes bracketed lines to `eval`, so a data file could run code. This one cannot.
"""

import re

import numpy as np

from latrecon.base.arrays import Array
from latrecon.base.errors import LatreconError
from latrecon.readers.cells import is_numeric, is_whole
from latrecon.readers.table import Table
from latrecon.readers.text import Line, text_table

_TAGGED = re.compile(r"\s*([^\s,;|\"]+)\s+[\[(\s]*([^\s,\])]+)")
_NOT_BRACKETS = re.compile(r"[^\[\]()]+")
_BRACKETS = str.maketrans("[](),", "     ")


def is_tagged(lines: list[Line]) -> bool:
    tags = set()
    for _, text in lines:
        found = _TAGGED.match(text)
        if not found or is_numeric(found[1]) or not is_numeric(found[2]):
            return False
        tags.add(found[1])
    return len(tags) < len(lines)


def tagged_lines(lines: list[Line]) -> dict[str, list[Line]]:
    groups: dict[str, list[Line]] = {}
    for count, text in lines:
        tag, *rest = text.split(maxsplit=1)
        groups.setdefault(tag, []).append((count, "".join(rest)))
    return groups


def samples_table(lines: list[Line]) -> Table:
    bare = [(n, text.translate(_BRACKETS) if text[:1] in "[(" else text) for n, text in lines]
    return text_table(bare, [])


def samples_array(lines: list[Line]) -> Array:
    table = samples_table(lines)
    return table.numbers(range(table.width))


def is_nested(lines: list[Line]) -> bool:
    return any(re.search(r"[\])]\s*,?\s*[\[(]", text) for _, text in lines)


def matrix_samples(lines: list[Line]) -> Array:
    """(sample, point, i, j), from samples in three levels of brackets."""
    first = _NOT_BRACKETS.sub("", lines[0][1])
    depth = np.cumsum([1 if bracket in "[(" else -1 for bracket in first])
    opened = np.bincount(depth[np.diff(depth, prepend=0) > 0].clip(0), minlength=4)
    values = samples_array(lines)
    points, rows = opened[2:4]
    unlike = [n for n, text in lines if _NOT_BRACKETS.sub("", text) != first]
    if unlike or not rows or rows % points or values.shape[1] * points != rows**2:
        raise LatreconError(
            f"line {(unlike or lines[0])[0]}: a sample in nested brackets must be a square matrix "
            "at each time, in the order (point, i, j), and of one shape on every line"
        )
    return values.reshape(len(values), points, rows // points, rows // points)


def starts_with_counter(table: Table) -> bool:
    """Whole numbers in the first column betray a table whose rows carry a label."""
    first = table.numbers([0])
    return is_whole(first) and bool(np.ptp(first) > 0)
