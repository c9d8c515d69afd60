"""How figures, the report and plans write a study's numbers and names."""

import numpy as np
import xarray as xr

from latrecon.cases import Case, Setting
from latrecon.verdict import Average

NU = "\N{GREEK SMALL LETTER NU}"
TIMES = "\N{MULTIPLICATION SIGN}"
MINUS = "\N{MINUS SIGN}"
_SUPERSCRIPTS = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")
_SCORE_NAMES = {
    "rms_error": "RMS error",
    "relative_error": "relative error",
    "re_v_error": "error of Re V",
    "im_v_error": "relative error of Im V",
}


def number(value: float, digits: int = 3) -> str:
    """Powers of ten in Unicode, which costs a figure far less time than mathtext."""
    if value == 0 or not np.isfinite(value) or 1e-3 < abs(value) < 1e4:
        return f"{float(f'{value:.{digits}g}'):g}".replace("-", MINUS)
    mantissa, exponent = f"{value:.{digits - 1}e}".split("e")
    factor = f"{float(mantissa):g}{TIMES}".removeprefix(f"1{TIMES}").replace("-", MINUS)
    return f"{factor}10{str(int(exponent)).translate(_SUPERSCRIPTS)}"


def with_units(name: str, units: object) -> str:
    text = str(units or "1")
    return name if text == "1" or "[" in text else f"{name} [{text}]"


def score_name(summary: xr.Dataset, score: str) -> str:
    attrs = summary[score].attrs
    units = attrs.get("units", "1")
    name = _SCORE_NAMES.get(score, attrs.get("long_name", score))
    return with_units(name, None if "of" in str(units).split() else units)


def axis_name(case: Case, axis: int) -> str:
    absolute = "absolute" in str(case.summary.attrs.get("noise_model", ""))
    return (f"{NU}ₘₐₓ", "N", "dD" if absolute else "dD/D")[axis]


def axis_value(case: Case, axis: int, position: int) -> str:
    return number(case.axis_values(axis)[position], digits=4)


def describe(case: Case, setting: Setting) -> str:
    axes = (0, 1, 2) if case.family == "pdf" else (1, 2)
    return ", ".join(f"{axis_name(case, a)} = {axis_value(case, a, setting[a])}" for a in axes)


def interval(average: Average) -> str:
    """A median and its interval, as "0.031 (0.029 to 0.034)"."""
    centre, low, high = map(float, average[:3])
    if not np.isfinite(centre):
        return "failed" if average.runs else "no value"
    if np.isnan(low):
        return number(centre, 2)
    digits = 2 if high - low > 0.2 * abs(centre) else 3
    top = number(high, digits) if np.isfinite(high) else "failure"
    return f"{number(centre, digits)} ({number(low, digits)} to {top})"


def failures(average: Average) -> str:
    return f"{average.failures} of {average.runs} failed"


def pdf_source(summary: xr.Dataset) -> str:
    name = str(summary.attrs.get("pdf_set", ""))
    if name == "embedded":
        name = "embedded (a parametric fit to NNPDF3.1)"
    return f"PDF set: {name}" if name else ""
