"""What every figure of a case carries: its heading, its caption's frame and its table."""

from collections.abc import Mapping, Sequence

import pandas as pd

from latrecon.analysis.cases import Case, Setting
from latrecon.analysis.verdict import Average
from latrecon.analysis.wording import case_source
from latrecon.figures.style import Sheet, shorten

SMEARED_NOTE = (
    "Methods marked (smeared) are compared with the truth smeared in the same way, so their "
    "errors do not rank against the others."
)


def case_sheet(case: Case, subject: str, label: str | None = None) -> Sheet:
    return Sheet(f"{shorten(label or case.label, 44)}: {subject}", case_source(case))


def case_caption(case: Case, text: str, if_smeared: str = "", label: str | None = None) -> str:
    smeared = if_smeared if case.smeared.any() else ""
    source = case_source(case)
    parts = (f"{label or case.label}:", text, smeared, source and f"{source}.")
    return " ".join(filter(None, parts))


def table(case: Case, settings: Sequence[Setting], scores: Mapping[str, Average]) -> pd.DataFrame:
    """A row for each method at each setting."""
    rows = []
    for setting in settings:
        place = {"scenario": case.label, **case.coordinates(setting)}
        for method in case.tried_methods:
            if case.tried[setting][method]:
                averages = {name: all_.at((*setting, method)) for name, all_ in scores.items()}
                rows.append(place | method_columns(case, method, averages))
    return pd.DataFrame(rows)


def method_columns(case: Case, method: int, scores: Mapping[str, Average]) -> dict[str, object]:
    row: dict[str, object] = {"method": case.methods[method], "smeared": int(case.smeared[method])}
    for name, average in scores.items():
        row |= {name: average.centre, f"{name}_low": average.low, f"{name}_high": average.high}
        row |= {"failures": average.failures, "runs": average.runs}
    return row
