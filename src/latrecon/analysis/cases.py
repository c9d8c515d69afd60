"""A finished study, cut into the cases that are judged apart: one truth, or a pool of truths."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import xarray as xr
from numpy.typing import NDArray

from latrecon.analysis.finished_study import AXES, FinishedStudy
from latrecon.base.arrays import Array

FAILURES = ("failed", "poor_fit")
# Only so many cases of a study get figures; the report's tables hold all.
MOST_DRAWN = 24

# A position along each of AXES.
Setting = tuple[int, ...]
Mask = NDArray[np.bool_]


@dataclass(frozen=True, eq=False)
class Case:
    """Arrays of runs have the axes (nu_max, n_points, noise, method, truth, realisation)."""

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

    @cached_property
    def methods(self) -> list[str]:
        return [str(label) for label in self.summary["method"].values]

    def window(self, truth: int) -> tuple[float, float]:
        low, high = (self.summary[key].values[truth] for key in ("window_low", "window_high"))
        return float(low), float(high)

    def runs(self, name: str) -> np.ndarray:
        # A spectrum's results are repeated along nu_max, and must count once.
        nu_max = slice(None if self.family == "pdf" else 1)
        stored = self.summary[name].variable.isel(scenario=list(self.truths), nu_max=nu_max)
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
        return np.asarray((self.succeeded | self.failed).any(axis=(-2, -1)))

    @cached_property
    def tried_methods(self) -> list[int]:
        return np.flatnonzero(self.tried.any(axis=(0, 1, 2))).tolist()

    @cached_property
    def smeared(self) -> Mask:
        """The methods that are scored against a smeared truth."""
        return np.asarray((self.runs("smeared") == 1).any(axis=(0, 1, 2, 4, 5)))

    def method_label(self, method: int) -> str:
        return self.methods[method] + (" (smeared)" if self.smeared[method] else "")

    def has(self, score: str) -> bool:
        return score in self.summary and bool(np.isfinite(self.runs(score)).any())

    def scores(self, score: str) -> Array:
        values = self.runs(score)
        marked = self.mark_failures(values)
        if score.startswith("coverage"):
            # A truth with a pole has no height to cover, which is not the method's failure.
            runs = (0, 1, 2, 5)
            marked[
                np.broadcast_to(
                    self.succeeded.any(runs, keepdims=True)
                    & np.isnan(values).all(runs, keepdims=True),
                    marked.shape,
                )
            ] = np.nan
        return marked

    def mark_failures(self, values: np.ndarray) -> Array:
        """`values` with infinity for a failed run, and NaN where there is nothing to judge.

        A run that lacks a score which its method gives elsewhere has failed at that score.
        """
        scored = self.succeeded & np.isfinite(values)
        gives_it = scored.any(axis=(0, 1, 2, 4, 5), keepdims=True)
        never_works = ~self.succeeded.any(axis=(0, 1, 2, 4, 5), keepdims=True)
        missing = (self.succeeded | self.failed) & (gives_it | never_works)
        return np.where(scored, values, np.where(missing, np.inf, np.nan)).astype(float)

    @cached_property
    def headline_scores(self) -> tuple[str, ...]:
        """The errors that answer this case's physical question."""
        if self.family == "pdf":
            return ("rms_error",)
        return ("re_v_error", "im_v_error") if self.has("re_v_error") else ("relative_error",)

    def axis_values(self, axis: int) -> Array:
        return self.summary[AXES[axis]].values[: self.tried.shape[axis]].astype(float)

    def levels(self, axis: int) -> list[int]:
        """The positions along an axis that were run, by rising value."""
        used = np.nonzero(self.tried)[axis]
        return [int(i) for i in np.argsort(self.axis_values(axis)) if i in used]

    @cached_property
    def swept(self) -> list[int]:
        return [axis for axis in range(len(AXES)) if len(self.levels(axis)) > 1]

    @cached_property
    def settings(self) -> list[Setting]:
        """Those that were run, by rising nu_max and N and falling noise."""
        return [
            (i, j, k)
            for i in self.levels(0)
            for j in self.levels(1)
            for k in reversed(self.levels(2))
            if self.tried[i, j, k].any()
        ]

    @cached_property
    def central(self) -> Setting:
        """The setting with the most methods that lies nearest to the middle of the sweep."""
        levels = [self.levels(axis) for axis in range(len(AXES))]

        def remoteness(setting: Setting) -> tuple[int, int]:
            steps = zip(levels, setting, strict=True)
            distance = sum(abs(along.index(i) - (len(along) - 1) // 2) for along, i in steps)
            return -int(self.tried[setting].sum()), distance

        return min(self.settings, key=remoteness)

    def coordinates(self, setting: Setting) -> dict[str, float]:
        values = {name: float(self.axis_values(a)[setting[a]]) for a, name in enumerate(AXES)}
        return values if self.family == "pdf" else {**values, "nu_max": np.nan}


def cases(study: FinishedStudy) -> list[Case]:
    """Every case, in the order of the study's scenarios."""
    summary = study.summary
    members: dict[tuple[str, str], list[int]] = {}
    found = []
    columns = (summary[name].values.tolist() for name in ("scenario", "population", "family"))
    for truth, (label, population, family) in enumerate(zip(*columns, strict=True)):
        if population:
            members.setdefault((population, family), []).append(truth)
        else:
            found.append(Case(study, label, (truth,)))
    for (population, _), truths in members.items():
        count = f"{len(truths)} truth{'s' * (len(truths) > 1)}"
        found.append(Case(study, f"{population} ({count})", tuple(truths)))
    return sorted(found, key=lambda case: case.truths)
