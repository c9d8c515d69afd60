"""Names such as 1s0.ll, 1s0.lg, ..., which are the elements of one matrix of correlators."""

from collections import defaultdict
from collections.abc import Collection
from fnmatch import fnmatchcase
from itertools import product, takewhile
from typing import NamedTuple

from latrecon.base.errors import LatreconError
from latrecon.readers.options import ReadOptions, option
from latrecon.readers.selection import simulation_order


class Family(NamedTuple):
    sources: list[str]
    # The name of each element, row after row. One that is missing has its mirror image's.
    names: list[str]


def family_of(names: Collection[str], options: ReadOptions) -> Family | None:
    """The family that `dataset` names by a pattern or a prefix, or else that all `names` form."""
    if options.dataset is None:
        return _family(list(names))
    wanted = str(options.dataset).lstrip("/")
    if wanted in names:
        return None
    if not set(wanted) & set("*?["):
        return _family([name for name in names if name.startswith(wanted)])
    matching = [name for name in names if fnmatchcase(name, wanted)]
    if (family := _family(matching)) is None:
        raise LatreconError(
            f"{option('dataset')} matches {', '.join(matching) or 'nothing':.300}, which is no "
            "matrix. That needs a name for each pair of sources, as C.aa, C.ab, C.ba and C.bb"
        )
    return family


def _family(names: list[str]) -> Family | None:
    """Each name is a prefix, a source, a separator, a source and a suffix."""
    prefix, suffix = _shared(names), _shared([name[::-1] for name in names])
    # What the names share may take in the whole of a source, as with s and ss.
    for start, end in product((prefix, max(prefix - 1, 0)), (suffix, max(suffix - 1, 0))):
        cores = {name[start : len(name) - end]: name for name in names}
        for separator, sources in _diagonals(cores).items():
            if len(sources) < 2 or not len(sources) < len(names) <= len(sources) ** 2:
                continue
            sources = [sources[place] for place in simulation_order(sources)]
            found = [
                cores.get(a + separator + b, cores.get(b + separator + a, ""))
                for a, b in product(sources, repeat=2)
            ]
            if set(found) == set(names):
                return Family(sources, found)
    return None


def _shared(names: list[str]) -> int:
    """The length of the beginning that all have."""
    return len(list(takewhile(lambda letters: len(set(letters)) == 1, zip(*names, strict=False))))


def _diagonals(cores: Collection[str]) -> dict[str, list[str]]:
    """For each possible separator, the texts that stand on both sides of it."""
    sources = defaultdict(list)
    for core in cores:
        for size in range(1, len(core) // 2 + 1):
            if core[:size] == core[-size:]:
                sources[core[size:-size]].append(core[:size])
    return sources
