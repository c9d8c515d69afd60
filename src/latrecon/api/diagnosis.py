"""Why no positive spectrum fits. The largest residuals mislead, as one bad point drags the rest."""

import numpy as np

from latrecon.base.errors import LatreconError
from latrecon.problem.data import Data
from latrecon.problem.problem import Problem
from latrecon.solvers.least_squares import fitting_system

_MAX_POINTS = 300


def why_no_fit(problem: Problem) -> str:
    """A sentence on the points to blame, or nothing if a positive spectrum fits or none is due."""
    if problem.kernel.signed or not 6 <= len(problem.data) <= _MAX_POINTS:
        return ""
    # Neither one order in t nor a cut at one time need suit rows of several kinds.
    if problem.unknowns or any(np.unique(label).size > 1 for label in problem.data.labels.values()):
        return ""
    data = problem.data.take(np.argsort(problem.data.points))

    def fits(start: int) -> bool:
        part = Problem(data.take(np.arange(start, len(data))), problem.kernel, problem.grid.x)
        try:
            fitting_system(part, positive=True)
        except LatreconError:
            return False
        return True

    if fits(0):
        return ""
    cause = "The earliest times are to blame (contact terms, say)"
    if _oscillates(data):
        cause = "The data oscillate in t, as with staggered quarks, which no positive spectrum does"
    low, high = 0, len(data) - 4
    if not fits(high):
        return f"{cause}." if _oscillates(data) else ""
    while high - low > 1:
        middle = (low + high) // 2
        low, high = (low, middle) if fits(middle) else (middle, high)
    first = data.points[high]
    return f"{cause}. One fits from t = {first:g} on: t_min={first:g} (--t-min {first:g})."


def _oscillates(data: Data) -> bool:
    """The logarithm of a positive spectrum's data is convex; here its bend keeps changing sign."""
    if np.unique(data.points[:8]).size < 8 or (data.mean[:8] == 0).any():
        return False
    mean = data.mean[:8]
    bend = np.diff(np.diff(np.log(np.abs(mean))) / np.diff(data.points[:8]))
    return any((np.diff(np.sign(values)) != 0).sum() >= 5 for values in (bend, mean))
