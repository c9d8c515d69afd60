"""From the entries under `scenarios` and `methods` to labelled specs, with sweeps expanded."""

import json
from collections import Counter
from collections.abc import Iterable, Mapping
from itertools import product
from math import prod
from pathlib import Path
from typing import Any, NamedTuple

from latrecon.base.errors import LatreconError
from latrecon.options import split_spec
from latrecon.study.config import MAX_AXIS, Entry, check_keys


class AxisValue(NamedTuple):
    label: str
    spec: dict[str, Any]
    # The number of the entry that it came from, and that entry's own label and swept options.
    entry: int
    entry_label: str | None
    swept: tuple[str, ...]
    # Whether the entry declares a population; None leaves that to the scenario.
    population: bool | None


class Axis:
    """The scenarios or the methods of a study, in the order of their first mention."""

    def __init__(self, kind: str, entries: Iterable[Entry]) -> None:
        self.kind = kind
        self.values: list[AxisValue] = []
        self._places: dict[str, range] = {}
        distinct = {_identity(entry): self._split(entry) for entry in entries}
        uses = Counter(name for name, options in distinct.values() if "label" not in options)
        for number, (identity, (name, options)) in enumerate(distinct.items()):
            start = len(self.values)
            self._expand(name, options, number, repeated=uses[name] > 1)
            self._places[identity] = range(start, len(self.values))
        label, count = Counter(value.label for value in self.values).most_common(1)[0]
        if count > 1:
            raise LatreconError(f"two {kind}s are called {label!r}; give each its own 'label'")

    def places(self, entries: Iterable[Entry]) -> list[int]:
        return [place for entry in entries for place in self._places[_identity(entry)]]

    def _split(self, entry: Entry) -> tuple[str, dict[str, Any]]:
        if isinstance(entry, Mapping) and "file" in entry:
            if not isinstance(entry["file"], str):
                raise LatreconError(f"a {self.kind}'s file is a path, not {entry['file']!r:.60}")
            entry = {"name": Path(entry["file"]).stem, **entry}
        return split_spec(entry, self.kind)

    def _expand(self, name: str, options: dict[str, Any], number: int, repeated: bool) -> None:
        where = f"{self.kind} {name}"
        given, sweep = options.pop("label", None), options.pop("sweep", {})
        population = options.pop("population", None) if self.kind == "scenario" else None
        if not isinstance(population, bool | None):
            raise LatreconError(f"{where}: population = {population!r:.60} should be true or false")
        label = _described(name, options if repeated else {}) if given is None else given
        if not isinstance(label, str | int | float) or not str(label).strip():
            raise LatreconError(f"{where}: label = {label!r:.60} should be some text")
        if not isinstance(sweep, Mapping):
            raise LatreconError(f"{where}: write a sweep as 'sweep: {{option: [values]}}'")
        for key in sweep:
            if key in options or key == "name":
                raise LatreconError(f"{where}: {key} is both set and swept; keep one of the two")
        lists = [_values(values, f"{where}, sweep of {key}") for key, values in sweep.items()]
        if len(self.values) + prod(len(values) for values in lists) > MAX_AXIS:
            raise LatreconError(
                f"{where}: the study exceeds the limit of {MAX_AXIS:,} {self.kind}s; split it"
            )
        for values in product(*lists):
            swept = dict(zip(sweep, values, strict=True))
            spec = {"name": name, **options, **swept}
            entry = number, None if given is None else str(given), tuple(sweep), population
            self.values.append(AxisValue(_described(str(label), swept), spec, *entry))


def _values(values: Any, where: str) -> list[Any] | range:
    if isinstance(values, Mapping):
        check_keys(values, ("from", "to"), where)
        ends: list[Any] = [values.get("from", 0), values.get("to")]
        if all(type(end) is int and abs(end) < 2**31 for end in ends) and ends[0] <= ends[1]:
            return range(ends[0], ends[1] + 1)
    elif isinstance(values, list) and values:
        return values
    raise LatreconError(
        f"{where}: give a list of values, or whole numbers as {{from: 0, to: 99}}, "
        f"not {values!r:.60}"
    )


def _identity(entry: Entry) -> str:
    return repr(sorted(({"name": entry} if isinstance(entry, str) else entry).items()))


def _described(label: str, options: Mapping[str, Any]) -> str:
    texts = (v if isinstance(v, str) else json.dumps(v, default=str) for v in options.values())
    return " ".join([label, *(f"{k}={text:.60}" for k, text in zip(options, texts, strict=True))])
