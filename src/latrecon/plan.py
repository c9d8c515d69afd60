"""A study read backwards: the least demanding settings that reach a target."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import xarray as xr

from latrecon.analysis import verdict, wording
from latrecon.analysis.finished_study import FinishedStudy
from latrecon.analysis.pools import Mask, Pool, pools
from latrecon.analysis.sweep import AXES, SWEEP, SweepIndex, direction
from latrecon.base.arrays import Array
from latrecon.base.errors import LatreconError, unknown_name

# With fewer runs, the share that reaches a target is little more than a hint.
FEW_RUNS = 10
# The scores that are ratios, so that a percentage can be their target.
RELATIVE_SCORES = (
    "relative_error",
    "relative_half_width_95",
    "peak_weight_error",
    "im_v_error",
    "coverage_68",
    "coverage_95",
)


@dataclass(frozen=True)
class Proposal:
    """One method at one setting. A spectrum's nu_max is NaN."""

    nu_max: float
    n_points: int
    noise: float
    method: str
    median: float
    hits: int
    failures: int
    runs: int
    # Other methods that reach the target at this setting.
    others: tuple[str, ...]
    text: str


@dataclass(frozen=True)
class Advice:
    scenario: str
    # None of these is less demanding than another in all of nu_max, N and noise.
    choices: tuple[Proposal, ...]
    # Where there is no choice, what came closest, if anything gave a result.
    closest: Proposal | None
    notes: tuple[str, ...]

    def __str__(self) -> str:
        if self.choices:
            head = "reached with" + " any of" * (len(self.choices) > 1)
            lines = [choice.text for choice in self.choices]
        else:
            head = "no setting of this study reaches the target"
            lines = [f"closest is {self.closest.text}"] if self.closest else []
        return "\n  ".join([f"{self.scenario}: {head}", *lines, *self.notes])


@dataclass(frozen=True)
class Plan:
    target: str
    advice: tuple[Advice, ...]

    @property
    def reached(self) -> bool:
        return all(advice.choices for advice in self.advice)

    def __str__(self) -> str:
        return "\n\n".join([self.target, *map(str, self.advice)])

    __repr__ = __str__


@dataclass(frozen=True)
class _Target:
    score: str
    limit: float
    # 1 where the score must stay below the limit, -1 where above.
    sign: int
    x_range: tuple[float, float] | None
    success: float
    methods: Sequence[str] | None


def plan(
    study: str | Path | xr.Dataset,
    score: str = "rms_error",
    *,
    below: float | str | None = None,
    above: float | str | None = None,
    x_range: tuple[float, float] | None = None,
    success: float | str = 0.8,
    scenarios: Sequence[str] | None = None,
    methods: Sequence[str] | None = None,
) -> Plan:
    """The least demanding settings at which a share `success` of the runs meets the target.

    `study` is a study's folder or its summary, and `score` one of its variables. The target is
    `below` or `above` a number, or a percentage such as "5%" if the score is a ratio. A failed run
    is a miss. A score of a band counts only at settings where that band covers.
    `x_range` scores the stored curves again over that range. `scenarios` and `methods` name those
    to consider; smeared methods take part only if named.
    """
    given = above if below is None else below
    if given is None or None not in (below, above):
        raise LatreconError("give the target as one number, either below or above")
    limit, success = _number(given, "the target"), _number(success, "success")
    if not 0 < success <= 1:
        raise LatreconError(f"success is a share of the runs, such as 0.8, and not {success:g}")
    if x_range is not None:
        x_range = (float(x_range[0]), float(x_range[1]))
        if not x_range[0] < x_range[1]:
            raise LatreconError("the range of x must run from its lower end to its upper one")
    target = _Target(score, limit, -1 if below is None else 1, x_range, success, methods)
    with FinishedStudy(study) as finished:
        chosen = _select(finished, target, scenarios)
        if _is_percentage(given) and score not in RELATIVE_SCORES:
            ratios = ", ".join(name for name in RELATIVE_SCORES if chosen[0].has(name))
            raise LatreconError(
                f"{score} is not relative, so its target cannot be {given}; give a plain number "
                f"in its own units, or choose a relative score: {ratios}"
            )
        heading = (
            f"Target: {wording.score_name(chosen[0], score)} "
            f"{'above' if below is None else 'below'} {limit:g}"
            + (f" on {x_range[0]:g} < x < {x_range[1]:g}" if x_range else "")
            + f", in at least {100 * success:g}% of runs. A failed run is a miss."
        )
        return Plan(heading, tuple(_advise(pool, target) for pool in chosen))


def _is_percentage(given: float | str) -> bool:
    return str(given).rstrip().endswith("%")


def _number(given: float | str, what: str) -> float:
    """0.2, "0.2" or "20%"."""
    try:
        value = float(str(given).rstrip()[:-1]) / 100 if _is_percentage(given) else float(given)
    except (TypeError, ValueError):
        value = np.nan
    if not np.isfinite(value):
        raise LatreconError(f"{what} must be a finite number or a percentage, not {given!r}")
    return value


def _select(study: FinishedStudy, target: _Target, names: Sequence[str] | None) -> list[Pool]:
    summary, found = study.summary, pools(study)
    scores = [str(k) for k, v in summary.items() if "method" in v.dims and v.dtype.kind == "f"]
    _require("score", [target.score], scores)
    _require("method", target.methods, found[0].methods)
    if names:
        labels, kinds, populations = (
            summary[key].values.tolist() for key in ("scenario", "scenario_name", "population")
        )
        _require("scenario", names, {*labels, *kinds, *populations} - {""})
        whole = [
            pool
            for pool in found
            if {kinds[pool.truths[0]], populations[pool.truths[0]]} & {*names}
        ]
        taken = {truth for pool in whole for truth in pool.truths}
        found = whole + [
            Pool(study, label, (truth,))
            for truth, label in enumerate(labels)
            if label in names and truth not in taken
        ]
    # Where every run failed, that is the answer, and no reason to leave the scenario out.
    scored = [c for c in found if c.has(target.score) or (c.settings and not c.succeeded.any())]
    if not scored or (names and len(scored) < len(found)):
        lacking = ", ".join(pool.label for pool in found if pool not in scored)
        raise LatreconError(f"no run of {lacking} has {target.score}; choose another score")
    return scored


def _require(kind: str, names: Sequence[str] | None, valid: Sequence[str] | set[str]) -> None:
    for name in names or ():
        if name not in valid:
            raise LatreconError(unknown_name(kind, name, valid))


def _scores(pool: Pool, target: _Target, methods: Mask, names: Sequence[str]) -> list[Array]:
    """The runs' scores of each name over the target's range, and NaN for all other methods."""
    if target.x_range is None:
        scores = [pool.scores(name) for name in names]
    else:
        from latrecon.analysis.rescoring import rescore

        scores = rescore(pool, names, target.x_range, methods)
    return [np.where(methods[:, None, None], score, np.nan) for score in scores]


def _undercovering(
    pool: Pool, values: Array, coverage: Array, level: int
) -> tuple[Mask, list[str]]:
    """Where, by setting and method, a band covers too little, and a note on each such method."""
    scored = np.asarray(np.isfinite(values).any(axis=verdict.RUNS))
    covered = verdict.mean(coverage).centre
    least = verdict.LEAST_COVERAGE[level]
    narrow = scored & ~(covered >= least)
    notes = []
    for method in np.flatnonzero(narrow.any(axis=SWEEP)).tolist():
        where = narrow[..., method]
        notes.append(
            f"{pool.method_label(method)} is left out at {where.sum()} of "
            f"{scored[..., method].sum()} settings, where its {level}% band covers "
            f"{covered[where, method].mean():.0%} on average; it must cover {least:.0%}."
        )
    return narrow, notes


def _advise(pool: Pool, target: _Target) -> Advice:
    allowed = np.isin(pool.methods, target.methods) if target.methods else ~pool.smeared
    if level := verdict.BAND_SCORES.get(target.score):
        values, coverage = _scores(pool, target, allowed, [target.score, f"coverage_{level}"])
        narrow, band_notes = _undercovering(pool, values, coverage, level)
    else:
        (values,) = _scores(pool, target, allowed, [target.score])
        narrow, band_notes = np.zeros_like(pool.tried), []
    # Turned so that less is better, with failures still at infinity.
    values = np.where(np.isinf(values), np.inf, target.sign * values)
    left_out = [pool.methods[m] for m in pool.tried_methods if not (target.methods or allowed[m])]
    errors = verdict.median(values)
    hits = (values <= target.sign * target.limit).sum(axis=verdict.RUNS)
    share = hits / np.maximum(errors.runs, 1)
    reaches = (share >= target.success) & ~narrow

    def merit(cell: tuple[int, ...]) -> tuple[float, float]:
        return -share[cell], errors.centre[cell]

    def choice(setting: SweepIndex, method: int, others: Sequence[int] = ()) -> Proposal:
        error, hit = errors.at((*setting, method)), int(hits[setting][method])
        middle = target.sign * float(error.centre)
        place = pool.coordinates(setting)
        names = tuple(pool.method_label(m) for m in others)
        text = (
            f"{wording.describe(pool, setting)}: {pool.method_label(method)}, on target in {hit} "
            f"of {error.runs} runs ({error.failures} failed), median "
            + (wording.number(middle) if np.isfinite(middle) else "a failure")
            + (f"; also {', '.join(names)}" if names else "")
        )
        return Proposal(
            nu_max=place["nu_max"],
            n_points=int(place["n_points"]),
            noise=place["noise"],
            method=pool.methods[method],
            median=middle,
            hits=hit,
            failures=int(error.failures),
            runs=int(error.runs),
            others=names,
            text=text,
        )

    choices = []
    for setting in _least_demanding(pool, [s for s in pool.settings if reaches[s].any()]):
        able = sorted(np.flatnonzero(reaches[setting]).tolist(), key=lambda m: merit((*setting, m)))
        choices.append(choice(setting, able[0], able[1:]))
    closest = None
    scored = [
        tuple(cell) for cell in np.argwhere((errors.runs > errors.failures) & ~narrow).tolist()
    ]
    if scored and not choices:
        cell = min(scored, key=merit)
        closest = choice(cell[:-1], cell[-1])
    notes = (*band_notes, *_notes(pool, target, errors, left_out))
    return Advice(pool.label, tuple(choices), closest, notes)


def _least_demanding(pool: Pool, settings: Sequence[SweepIndex]) -> list[SweepIndex]:
    """The Pareto set: a lower nu_max, fewer points and more noise each demand less."""
    places = [list(pool.coordinates(setting).values()) for setting in settings]
    demand = np.nan_to_num(np.reshape(places, (-1, len(AXES)))) * list(map(direction, AXES))
    return [
        setting
        for setting, own in zip(settings, demand, strict=True)
        if not ((demand <= own).all(axis=1) & (demand < own).any(axis=1)).any()
    ]


def _notes(
    pool: Pool, target: _Target, errors: verdict.Average, left_out: Sequence[str]
) -> tuple[str, ...]:
    runs, notes = int(errors.runs.max()), []
    if not (errors.runs > errors.failures).any():
        notes.append("No run of the methods considered gave this score.")
    elif runs < FEW_RUNS:
        remedy = "realisations and keep_curves" if target.x_range else "realisations"
        notes.append(f"Only {runs} run(s) to a setting: raise {remedy} before relying on this.")
    if left_out:
        notes.append(f"Smeared, and so left out unless named: {', '.join(left_out)}.")
    if target.x_range is None and len(pool.truths) == 1:
        low, high = map(wording.number, pool.window(pool.truths[0]))
        notes.append(f"Scored from {low} to {high}.")
    if source := wording.pool_source(pool):
        notes.append(f"{source}.")
    return tuple(notes)
