"""gvar's text datasets, in which a line is a tag and one raw sample.

gvar's own reader passes bracketed lines to `eval`, so a data file could run code. This one cannot.
"""

import re

import numpy as np

from latrecon.base.errors import LatreconError
from latrecon.readers.cells import is_numeric, is_whole
from latrecon.readers.table import Table
from latrecon.readers.text import Line, text_table

_TAGGED = re.compile(r"\s*([^\s,;|\"]+)\s+[\[(\s]*([^\s,\])]+)")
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
    if nested := [n for n, text in lines if re.search(r"[\])]\s*,?\s*[\[(]", text)]:
        raise LatreconError(
            f"line {nested[0]}: the sample is a matrix; give each correlator a tag of its own"
        )
    bare = [(n, text.translate(_BRACKETS) if text[:1] in "[(" else text) for n, text in lines]
    return text_table(bare, [])


def starts_with_counter(table: Table) -> bool:
    """Whole numbers in the first column betray a table whose rows carry a label."""
    first = table.numbers([0])
    return is_whole(first) and bool(np.ptp(first) > 0)
