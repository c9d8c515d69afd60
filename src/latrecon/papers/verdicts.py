"""A claim is a list of checks. It holds if each is met in most noise draws."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import bdtr

from latrecon.analysis.wording import number
from latrecon.papers.experiments import Experiment
from latrecon.papers.runs import Draws

HOLDS, FAILS, INCOMPARABLE = "holds", "does not hold", "cannot be compared"
# A majority is called narrow unless a fair coin gives it less often than this.
CHANCE = 0.05


class Check:
    """With neither limit it only informs. NaN stands for a failed draw, which meets no limit."""

    def __init__(
        self, label: str, values: ArrayLike, least: float = -np.inf, most: float = np.inf
    ) -> None:
        self.label, self.least, self.most = label, least, most
        self.draws = np.atleast_1d(np.asarray(values, float))
        self.decides = np.isfinite([least, most]).any()
        self.met = np.count_nonzero((self.draws >= least) & (self.draws <= most))
        self.failed = np.count_nonzero(np.isnan(self.draws))
        self.passes = 2 * self.met > self.draws.size
        self.known = 2 * self.failed < self.draws.size
        minority = min(self.met, self.draws.size - self.met)
        self.narrow = minority > 0 and bdtr(minority, self.draws.size, 0.5) > CHANCE

    def __str__(self) -> str:
        size = self.draws.size
        median = number(float(np.nanmedian(self.draws))) if self.failed < size else "none"
        notes = [self._limits()] if self.decides else []
        if self.decides and size > 1:
            notes.append(f"{self.met}/{size}")
        if self.failed:
            notes.append(f"{self.failed} failed")
        return f"{self.label}: {median}" + (f" ({', '.join(notes)})" if notes else "")

    def _limits(self) -> str:
        if np.isinf(self.least):
            return f"≤ {number(self.most)}"
        if np.isinf(self.most):
            return f"≥ {number(self.least)}"
        return f"{number(self.least)} to {number(self.most)}"


# Makes a check, once the study has run.
Criterion = Callable[[Draws], Check]


def check(
    label: str, measure: Callable[..., ArrayLike], *experiments: Experiment, **limits: float
) -> Criterion:
    """That `measure`, of the runs of each of `experiments`, meets the `limits` least and most."""
    return lambda source: Check(label, measure(*map(source, experiments)), **limits)


class Claim(NamedTuple):
    # The figure or section of the paper.
    where: str
    text: str
    measure: str
    criteria: Sequence[Criterion]
    # Why our figure cannot be set against the paper's, if so.
    obstacle: str = ""
    # It needs diagnostics that only the runs on the replicas' mean keep.
    on_mean: bool = False


class Finding(NamedTuple):
    figure: str
    verdict: str
    reason: str


def judge(claim: Claim, source: Draws) -> Finding:
    checks = [criterion(source) for criterion in claim.criteria]
    figure = "; ".join(map(str, checks))
    if claim.obstacle:
        return Finding(figure, INCOMPARABLE, claim.obstacle)
    deciding = [c for c in checks if c.decides]
    unknown = [c for c in deciding if not c.known]
    missed = [c for c in deciding if c.known and not c.passes]
    if missed:
        some_met = len(missed) < len(deciding)
        reason = _named("Missed", missed) if some_met else "Every limit is missed"
        return Finding(figure, FAILS, reason + ", narrowly" * all(c.narrow for c in missed))
    if unknown:
        return Finding(figure, INCOMPARABLE, _named("Half the runs or more failed", unknown))
    narrow = [c for c in deciding if c.narrow]
    reason = _named("Met narrowly", narrow) if narrow else "Every limit is met"
    return Finding(figure, HOLDS, reason)


def _named(what: str, checks: Sequence[Check]) -> str:
    return f"{what} for {'; '.join(c.label for c in checks)}"
