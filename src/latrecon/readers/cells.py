"""Numbers as people and programs write them."""

import re

import numpy as np

_FORTRAN = re.compile(r"([-+]?(?:\d+\.?\d*|\.\d+))(?:[dDqQ]([-+]?\d+)|(?<=\d)([-+]\d{3}))")
_WITH_ERROR = re.compile(r"([-+]?\d*\.?(\d*))\((\d*\.?\d+)\)([eE][-+]?\d+)?")
DECIMAL_COMMA = re.compile(r"[-+]?\d*,\d+([eEdD][-+]?\d+)?")
THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2},\d{3}")


def number(cell: object, comma: bool = False) -> float | None:
    """The cell's value, if it is a number. `comma` says that the file has decimal commas."""
    text = str(cell)
    if "_" in text or (comma and isinstance(cell, str) and "." in text):
        return None
    if comma:
        text = text.replace(",", ".")
    try:
        return float(text)
    except ValueError:
        found = _FORTRAN.fullmatch(text)
        # Fortran drops the letter from an exponent of three digits.
        if found and (found[2] or "." in text):
            return float(f"{found[1]}e{found[2] or found[3]}")
        return None


def value_and_error(cell: object) -> tuple[float, float] | None:
    """The two numbers of 0.4162(12), 12.3(1.4) or 1.5(2)e-3."""
    found = _WITH_ERROR.fullmatch(str(cell).replace(",", "."))
    if not found or number(found[1]) is None:
        return None
    value, decimals, error, exponent = found.groups("")
    shift = 1.0 if "." in error else 10.0 ** -len(decimals)
    return float(value + exponent), float(error + exponent) * shift


def is_whole(values: np.ndarray) -> bool:
    return bool((values == np.round(values)).all())


def is_numeric(cell: object) -> bool:
    text = str(cell).replace(",", ".")
    return number(text) is not None or value_and_error(text) is not None
