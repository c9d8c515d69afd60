"""Independent sets of data, joined into one and taken apart again."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from latrecon.base.errors import LatreconError
from latrecon.problem.labels import SET, is_blank
from latrecon.problem.samples import MAX_SAMPLED_POINTS

if TYPE_CHECKING:
    from latrecon.problem.data import Data


class Origin(NamedTuple):
    """What joined data remember of one of their sets."""

    n_samples: int | None
    attrs: dict[str, str | float]


def join(sets: Sequence["Data"]) -> "Data":
    """See `Data.join`."""
    parts = [part for one in sets for part in (split(one).values() if one.sets else [one])]
    if any(SET in one.labels and not one.sets for one in sets):
        raise LatreconError(f"joined data number their sets in the label {SET}; rename yours")
    return stacked(dict(enumerate(parts)), [Origin(None, {})] * len(parts))


def rows_by_set(data: "Data") -> dict[int, np.ndarray]:
    """The rows of each set that has any."""
    numbers = data.labels[SET]
    return {int(number): np.flatnonzero(numbers == number) for number in np.unique(numbers)}


def split(data: "Data") -> dict[int, "Data"]:
    """Each set that has rows, with its own `n_samples`, attributes and labels."""
    parts = {number: data.take(rows) for number, rows in rows_by_set(data).items()}
    for number, part in parts.items():
        n_samples, attrs = data.sets[number]
        part.n_samples, part.attrs, part.sets = n_samples, dict(attrs), ()
        part.labels = {k: values for k, values in part.labels.items() if not is_blank(values).all()}
        if part.correlation is not None and np.count_nonzero(part.correlation) == len(part):
            part.correlation = None
    return parts


def stacked(parts: Mapping[int, "Data"], sets: Sequence[Origin]) -> "Data":
    """The inverse of `split`. Those of the `sets` that are not among `parts` keep their number."""
    each = list(parts.values())
    points, mean, error = np.hstack([[part.points, part.mean, part.error] for part in each])
    data = type(each[0])(points, mean, error, attrs=_common_attrs(parts))
    own = {number: Origin(part.n_samples, dict(part.attrs)) for number, part in parts.items()}
    data.sets = tuple(own.get(number, origin) for number, origin in enumerate(sets))
    data.labels = {name: _label(name, each) for part in each for name in part.labels if name != SET}
    data.labels[SET] = np.repeat(list(parts), [len(part) for part in each])
    if any(part.correlation is not None for part in each):
        if len(data) > MAX_SAMPLED_POINTS:
            raise LatreconError(
                f"{len(data):,} joined points with correlations exceed the limit of "
                f"{MAX_SAMPLED_POINTS:,}; thin or average them"
            )
        data.correlation = correlation = np.eye(len(data))
        for number, rows in rows_by_set(data).items():
            if parts[number].correlation is not None:
                correlation[np.ix_(rows, rows)] = parts[number].correlation
    return data


def _label(name: str, parts: list["Data"]) -> np.ndarray:
    is_text = {part.labels[name].dtype.kind == "U" for part in parts if name in part.labels}
    if len(is_text) > 1:
        raise LatreconError(f"the label {name} is text in one set and a number in another")
    blank = "" if is_text.pop() else np.nan
    return np.concatenate([part.labels.get(name, np.full(len(part), blank)) for part in parts])


def _common_attrs(parts: Mapping[int, "Data"]) -> dict[str, str | float]:
    """What all sets agree on stands as it is, and the rest is told set by set."""
    attrs = {}
    for key in dict.fromkeys(key for part in parts.values() for key in part.attrs):
        found = {number: part.attrs[key] for number, part in parts.items() if key in part.attrs}
        values = list(found.values())
        agreed = values == [values[0]] * len(parts)
        attrs[key] = values[0] if agreed else "; ".join(f"set {n}: {v}" for n, v in found.items())
    return attrs
