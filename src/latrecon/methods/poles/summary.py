"""The levels as text, for the command."""

from latrecon.base.notation import with_error
from latrecon.methods.poles.fit import Fit
from latrecon.methods.poles.levels import Level
from latrecon.problem.matrices import source_names


def summary(best: Fit, count: int, plain: list[Level], oscillating: list[Level]) -> str:
    """What was averaged, and a table of the levels."""
    window, is_matrix = best.window, best.window.rows.is_matrix
    states = f"states: {best.plain}" + f" and {best.oscillating} oscillating" * (
        best.oscillating > 0
    )
    times = f"starts at t = {window.first_time:g}" if window.left_out else "takes all points"
    lines = [f"fits averaged: {count}; the best {times} ({states})"]
    if not plain + oscillating:
        return f"{lines[0]}\nthe data determine no level"
    names = [f"Z {n}" for n in source_names(window.rows.problem.data)] if is_matrix else ["weight"]
    table = [["level", "energy", *names]]
    for kind, tower in (("", plain), (" oscillating", oscillating)):
        for n, level in enumerate(tower):
            sizes = level.overlaps.T if is_matrix else [level.weight]
            table.append([f"{n}{kind}", *(with_error(*pair) for pair in (level.energy, *sizes))])
    return "\n".join(lines + ["".join(f"{cell:<15} " for cell in row).rstrip() for row in table])
