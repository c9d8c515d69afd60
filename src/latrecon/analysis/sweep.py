"""The layout of a study's arrays of runs: the sweep axes, then method, truth and realisation."""

from latrecon.scenarios.settings import SETTINGS

AXES = tuple(SETTINGS)
# Those along which a larger value asks less of a simulation. Along the others it asks more.
RELAXING_AXES = ("noise",)

SWEEP = tuple(range(len(AXES)))
METHOD, TRUTH, REALISATION = -3, -2, -1

# Picks one setting out of such an array: a position along each of AXES.
SweepIndex = tuple[int, ...]


def positions(setting: SweepIndex) -> dict[str, int]:
    return dict(zip(AXES, setting, strict=True))


def moved(setting: SweepIndex, to: dict[str, int]) -> SweepIndex:
    """`setting`, with other positions along the axes that `to` names."""
    return tuple((positions(setting) | to).values())


def direction(axis: str) -> int:
    """1 if a larger value asks more of a simulation, and otherwise -1."""
    return -1 if axis in RELAXING_AXES else 1
