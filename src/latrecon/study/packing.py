"""How many cells share a job, and what such a job needs."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from math import ceil
from typing import NamedTuple, TypeVar

# CPU seconds of one cell (without bands, with bands) at 32 points, rounded up.
SECONDS = {
    "ansatz": (0.003, 0.02),
    "backus_gilbert": (0.005, 0.04),
    "bounds": (0.03, 2.0),
    "br": (0.02, 0.06),
    "derivative": (0.005, 0.005),
    "direct": (0.005, 0.005),
    "generalized_br": (0.03, 0.1),
    "gp": (0.05, 0.1),
    "hlt": (0.05, 0.05),
    "mem": (0.03, 0.25),
    "neural_network": (0.3, 0.5),
    "positive_sampling": (3.0, 3.0),
    "quadratic": (0.01, 0.02),
}
UNMEASURED = (0.05, 0.2)
# Long enough to hide the start of a process, short enough to lose little when one is killed.
JOB_SECONDS = 30.0
MAX_CELLS_PER_JOB = 10_000
MAX_FLOATS_PER_JOB = 10_000_000
# A scenario with up to this many cases gives each its own jobs.
FEW_CASES = 16

Row = TypeVar("Row", bound=tuple)


class Needs(NamedTuple):
    mem_mb: int
    minutes: int


def cell_seconds(method: str, errors: bool, n_points: int) -> float:
    return SECONDS.get(method, UNMEASURED)[errors] * max(1.0, n_points / 32)


def capacity(seconds: float, floats: int) -> int:
    """The cells in one job, if each takes `seconds` and leaves `floats` numbers."""
    return max(1, min(MAX_CELLS_PER_JOB, int(JOB_SECONDS / seconds), MAX_FLOATS_PER_JOB // floats))


def curve_floats(grid: int, kept: int, realisations: int) -> int:
    """What a cell leaves on average. A job that cannot hold all kept curves may hold only those."""
    share = min(1.0, kept / realisations) if 6 * grid * kept <= MAX_FLOATS_PER_JOB else 1.0
    return max(1, ceil(6 * grid * share))


def needs(seconds: float, floats: int) -> Needs:
    """Room for the interpreter, three copies of the numbers, and a node five times slower."""
    return Needs(600 + ceil(3 * 8e-6 * floats), 5 + ceil(5 * seconds / 60))


def packs(
    cases: Sequence[Row], draws: range, cells: int, together: bool
) -> Iterator[tuple[list[Row], range]]:
    """Split cases x draws into jobs of at most `cells` cells."""
    for start in range(0, len(draws), cells):
        part = draws[start : start + cells]
        for group in _groups(list(cases), cells // len(part) if together else 1, 0):
            yield group, part


def _groups(cases: list[Row], size: int, axis: int) -> list[list[Row]]:
    """Cut sorted cases between values of the outer axes, so that a new value moves few cuts."""
    if len(cases) <= size:
        return [cases]
    groups: list[list[Row]] = []
    for _, members in groupby(cases, key=lambda case: case[axis]):
        branch = list(members)
        if groups and len(groups[-1]) + len(branch) <= size:
            groups[-1] += branch
        else:
            groups += _groups(branch, size, axis + 1)
    return groups
