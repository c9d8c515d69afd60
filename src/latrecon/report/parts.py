"""What the page's template is filled with."""

from collections.abc import Sequence
from typing import NamedTuple


class ReportCell(NamedTuple):
    text: str
    # A class of the style sheet.
    look: str = ""
    # Shown beneath the text, such as the failed runs behind an average.
    note: str = ""


class ReportTable(NamedTuple):
    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[ReportCell]]


class Answer(NamedTuple):
    label: str
    scope: str
    # Pairs of a topic and the sentences on it.
    findings: Sequence[tuple[str, Sequence[str]]] = ()
    methods: ReportTable | None = None
    details: Sequence[ReportTable] = ()
