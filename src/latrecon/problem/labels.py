"""What a datum carries besides its point, such as z, the ensemble, or which part it is."""

import inspect
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from latrecon.base.arrays import finite_array
from latrecon.base.errors import LatreconError

# Name -> a number or a text for each row.
Labels = dict[str, np.ndarray]

# The labels that the package sets: "re" or "im" in complex data, and 0, 1, ... in joined data.
PART, SET = "part", "set"
# The row and column of an element of a matrix of correlators, counted from 0.
ELEMENT = ("i", "j")
# Far more than the largest bases of operators, which have a few hundred.
MAX_SOURCES = 10_000


def checked_labels(labels: Mapping[str, Any], size: int) -> Labels:
    """Read-only arrays of `size` numbers or texts. A single value serves every row."""
    if not isinstance(labels, Mapping):
        raise LatreconError('labels must map names to values, as in labels={"z": z_fm}')
    checked = {}
    for name, given in labels.items():
        if not (isinstance(name, str) and name.isidentifier()):
            raise LatreconError(f"the label {name!r} needs a name of letters, digits and _")
        cells = np.atleast_1d(np.asarray(given, object)).tolist()
        if all(isinstance(cell, str) for cell in cells):
            values = np.array(cells, str)
        else:
            values = finite_array(cells, f"label {name}", 1)
        if np.ndim(given) and values.size != size:
            raise LatreconError(f"there are {size} points but {values.size} values of label {name}")
        checked[name] = np.broadcast_to(values, size)
    if PART in checked and not set(checked[PART]) <= {"re", "im"}:
        raise LatreconError(f'the label {PART} says which part a row is, and is "re" or "im"')
    if all(name in checked and checked[name].dtype.kind != "U" for name in ELEMENT):
        for name in ELEMENT:
            if not np.isin(checked[name], np.arange(MAX_SOURCES)).all():
                raise LatreconError(
                    "the labels i and j number the elements of a matrix as 0, 1, 2, ...; "
                    "rename them if they mean something else"
                )
            checked[name] = np.broadcast_to(checked[name].astype(int), size)
    return checked


def labels_at(labels: Labels, rows: Any) -> Labels:
    return {name: values[rows] for name, values in labels.items()}


def is_blank(values: np.ndarray) -> np.ndarray:
    """The rows of joined data whose own set lacks this label."""
    return values == "" if values.dtype.kind == "U" else np.isnan(values)


def subdivided(rank: np.ndarray, labels: Labels) -> np.ndarray:
    """New ranks, which rows share only if they share `rank` and every label."""
    for values in labels.values():
        code = np.unique(values, return_inverse=True)[1]
        rank = np.unique(rank * rank.size + code, return_inverse=True)[1]
    return rank


def label_parameters(function: Callable[..., Any], after: int) -> dict[str, bool]:
    """The names in a signature past the first `after`, and whether each lacks a default."""
    try:
        parameters = list(inspect.signature(function).parameters.values())[after:]
    except ValueError:  # Compiled functions, such as NumPy's, may have no signature.
        return {}
    named = (p for p in parameters if p.kind in (p.POSITIONAL_OR_KEYWORD, p.KEYWORD_ONLY))
    return {p.name: p.default is p.empty for p in named}


def named_labels(parameters: Mapping[str, bool], labels: Labels, user: str) -> Labels:
    """The labels to pass for these `label_parameters`. `user` is who needs them."""
    found = {name: labels[name] for name in parameters if name in labels}
    for name, required in parameters.items():
        if is_blank(found[name]).any() if name in found else required:
            raise LatreconError(
                f"{user} needs the label {name} on every row; give it as in Data(..., labels="
                f'{{"{name}": values}}), or read it with labels=["{name}"] (--labels {name})'
            )
    return found
