"""A finished study, cut into the pools that are judged apart: one truth, or a population."""

from dataclasses import dataclass
from functools import cached_property
from itertools import product
from typing import Any

import numpy as np
import xarray as xr
from numpy.typing import NDArray

from latrecon.analysis.families import FAMILIES, Family
from latrecon.analysis.finished_study import FinishedStudy
from latrecon.analysis.sweep import (
    AXES,
    REALISATION,
    SWEEP,
    TRUTH,
    SweepIndex,
    direction,
    positions,
)
from latrecon.base.arrays import Array

FAILURES = ("failed", "poor_fit")
# Only so many pools of a study get figures; the report's tables hold all.
MOST_DRAWN = 24

Mask = NDArray[np.bool_]


@dataclass(frozen=True, eq=False)
class Pool:
    """The runs on some truths. `latrecon.analysis.sweep` has the layout of their arrays."""

    study: FinishedStudy
    label: str
    # Positions along the summary's scenario dimension.
    truths: tuple[int, ...]

    @property
    def summary(self) -> xr.Dataset:
        return self.study.summary

    @cached_property
    def attrs(self) -> dict[str, Any]:
        return self.study.truth_attrs(self.truths[0])

    @cached_property
    def family(self) -> str:
        return str(self.summary["family"].values[self.truths[0]])

    @property
    def traits(self) -> Family:
        return FAMILIES[self.family]

    @property
    def axes(self) -> list[str]:
        """The sweep axes that its data depend on."""
        return [axis for axis in AXES if axis not in self.traits.idle_axes]

    @cached_property
    def methods(self) -> list[str]:
        return [str(label) for label in self.summary["method"].values]

    def window(self, truth: int) -> tuple[float, float]:
        low, high = (self.summary[key].values[truth] for key in ("window_low", "window_high"))
        return float(low), float(high)

    def runs(self, name: str) -> np.ndarray:
        once = dict.fromkeys(self.traits.idle_axes, slice(1))
        stored = self.summary[name].variable.isel({"scenario": list(self.truths), **once})
        return stored.load().transpose(*AXES, "method", "scenario", "realisation").values

    @cached_property
    def status(self) -> np.ndarray:
        return self.runs("status")

    @cached_property
    def succeeded(self) -> Mask:
        return self.status == "ok"

    @cached_property
    def failed(self) -> Mask:
        return np.isin(self.status, FAILURES)

    @cached_property
    def tried(self) -> Mask:
        """Whether each method was run at each setting."""
        return np.asarray((self.succeeded | self.failed).any(axis=(TRUTH, REALISATION)))

    @cached_property
    def tried_methods(self) -> list[int]:
        return np.flatnonzero(self.tried.any(axis=SWEEP)).tolist()

    @cached_property
    def smeared(self) -> Mask:
        """The methods that are scored against a smeared truth."""
        return np.asarray((self.runs("smeared") == 1).any(axis=(*SWEEP, TRUTH, REALISATION)))

    def method_label(self, method: int) -> str:
        return self.methods[method] + (" (smeared)" if self.smeared[method] else "")

    def has(self, score: str) -> bool:
        return score in self.summary and bool(np.isfinite(self.runs(score)).any())

    def scores(self, score: str) -> Array:
        values = self.runs(score)
        marked = self.mark_failures(values)
        if score.startswith("coverage"):
            # A truth with a pole has no height to cover, which is not the method's failure.
            runs = (*SWEEP, REALISATION)
            worked = self.succeeded.any(runs, keepdims=True)
            return np.where(worked & np.isnan(values).all(runs, keepdims=True), np.nan, marked)
        return marked

    def mark_failures(self, values: np.ndarray) -> Array:
        """`values` with infinity for a failed run, and NaN where there is nothing to judge.

        A run that lacks a score which its method gives elsewhere has failed at that score.
        """
        scored = self.succeeded & np.isfinite(values)
        gives_it = scored.any(axis=(*SWEEP, TRUTH, REALISATION), keepdims=True)
        never_works = ~self.succeeded.any(axis=(*SWEEP, TRUTH, REALISATION), keepdims=True)
        missing = (self.succeeded | self.failed) & (gives_it | never_works)
        return np.where(scored, values, np.where(missing, np.inf, np.nan)).astype(float)

    @cached_property
    def headline_scores(self) -> tuple[str, ...]:
        """The errors that answer this pool's physical question."""
        potential = ("re_v_error", "im_v_error")
        return potential if self.has(potential[0]) else (self.traits.error_score,)

    def axis_values(self, axis: str) -> Array:
        return self.summary[axis].values.astype(float)

    def levels(self, axis: str) -> list[int]:
        """The positions along an axis that were run, by rising value."""
        used = np.nonzero(self.tried)[AXES.index(axis)]
        return [int(i) for i in np.argsort(self.axis_values(axis)) if i in used]

    @cached_property
    def swept(self) -> list[str]:
        return [axis for axis in AXES if len(self.levels(axis)) > 1]

    @cached_property
    def settings(self) -> list[SweepIndex]:
        """Those that were run, from the least demanding to the most along each axis."""
        every = product(*(self.levels(axis)[:: direction(axis)] for axis in AXES))
        return [setting for setting in every if self.tried[setting].any()]

    @cached_property
    def central(self) -> SweepIndex:
        """The setting with the most methods that lies nearest to the middle of the sweep."""
        levels = [self.levels(axis) for axis in AXES]

        def remoteness(setting: SweepIndex) -> tuple[int, int]:
            steps = zip(levels, setting, strict=True)
            distance = sum(abs(along.index(i) - (len(along) - 1) // 2) for along, i in steps)
            return -int(self.tried[setting].sum()), distance

        return min(self.settings, key=remoteness)

    def coordinates(self, setting: SweepIndex) -> dict[str, float]:
        """The value of each axis, or NaN if the data do not depend on it."""
        return {
            axis: float(self.axis_values(axis)[position]) if axis in self.axes else np.nan
            for axis, position in positions(setting).items()
        }


def pools(study: FinishedStudy) -> list[Pool]:
    """Every pool, in the order of the study's scenarios."""
    summary = study.summary
    members: dict[tuple[str, str], list[int]] = {}
    found = []
    columns = (summary[name].values.tolist() for name in ("scenario", "population", "family"))
    for truth, (label, population, family) in enumerate(zip(*columns, strict=True)):
        if population:
            members.setdefault((population, family), []).append(truth)
        else:
            found.append(Pool(study, label, (truth,)))
    for (population, _), truths in members.items():
        count = f"{len(truths)} truth{'s' * (len(truths) > 1)}"
        found.append(Pool(study, f"{population} ({count})", tuple(truths)))
    return sorted(found, key=lambda pool: pool.truths)
