"""How figures, the report and plans write a study's numbers and names."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from latrecon.analysis.pools import Pool
from latrecon.analysis.sweep import SweepIndex, positions
from latrecon.analysis.verdict import Average

NU = "\N{GREEK SMALL LETTER NU}"
TIMES = "\N{MULTIPLICATION SIGN}"
MINUS = "\N{MINUS SIGN}"
_SUPERSCRIPTS = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")
_SHORT_NAMES = {"relative_error": "cumulative weight error"}


def number(value: float, digits: int = 3) -> str:
    if value == 0 or not np.isfinite(value) or 1e-3 < abs(value) < 1e4:
        return f"{float(f'{value:.{digits}g}'):g}".replace("-", MINUS)
    return power(value, digits)


def power(value: float, digits: int = 3) -> str:
    """A power of ten in Unicode, which costs a figure far less time than mathtext."""
    mantissa, exponent = f"{value:.{digits - 1}e}".split("e")
    factor = f"{float(mantissa):g}{TIMES}".removeprefix(f"1{TIMES}").replace("-", MINUS)
    return f"{factor}10{str(int(exponent)).translate(_SUPERSCRIPTS)}"


def markdown_table(header: Sequence[str], rows: Iterable[Iterable[object]]) -> str:
    lines = [header, ["---"] * len(header), *rows]
    cells = ([" ".join(str(text).replace("|", r"\|").split()) for text in line] for line in lines)
    return "\n".join(f"| {' | '.join(line)} |" for line in cells)


def with_units(name: str, units: object) -> str:
    text = str(units or "1")
    return name if text == "1" or "[" in text else f"{name} [{text}]"


def score_name(pool: Pool, score: str) -> str:
    attrs = pool.summary[score].attrs
    of_truth = {"[f]": pool.attrs.get("f_units"), "[x]": pool.attrs.get("x_units")}
    units = attrs.get("units", "1")
    name = _SHORT_NAMES.get(score, attrs.get("long_name", score))
    return with_units(name, of_truth.get(units, units))


def axis_name(pool: Pool, axis: str) -> str:
    absolute = pool.summary.attrs.get("noise_model") in ("absolute", "momentum")
    symbols = {"nu_max": f"{NU}ₘₐₓ", "n_points": "N", "noise": "dD" if absolute else "dD/D"}
    return symbols.get(axis, axis)


def axis_value(pool: Pool, axis: str, position: int) -> str:
    value = pool.axis_values(axis)[position]
    return power(value) if axis == "noise" and value > 0 else number(value, digits=4)


def describe(pool: Pool, setting: SweepIndex) -> str:
    if pool.study.is_closure_test:
        return "your points and errors"
    at = positions(setting)
    return ", ".join(f"{axis_name(pool, a)} = {axis_value(pool, a, at[a])}" for a in pool.axes)


def interval(average: Average) -> str:
    """A median and its interval, as "0.031 (0.029 to 0.034)"."""
    centre, low, high = map(float, average[:3])
    if not np.isfinite(centre):
        return "failed" if average.runs else "no value"
    if np.isnan(low) or low == high:
        return number(centre, 2)
    digits = 2 if high - low > 0.2 * abs(centre) else 3
    top = number(high, digits) if np.isfinite(high) else "failure"
    return f"{number(centre, digits)} ({number(low, digits)} to {top})"


def failures(average: Average) -> str:
    return f"{average.failures} of {average.runs} failed"


def pdf_source(attrs: Mapping[Any, Any]) -> str:
    return f"PDF set: {attrs['pdf_set']}" if attrs.get("pdf_set") else ""


def pool_source(pool: Pool) -> str:
    return pdf_source(pool.attrs) if pool.traits.cites_pdf_set else ""
