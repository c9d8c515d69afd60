"""Find the least demanding settings of a study that reach a target."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from latrecon.analysis import verdict, wording
from latrecon.analysis.finished_study import FinishedStudy
from latrecon.analysis.pools import Mask, Pool, pools
from latrecon.analysis.sweep import AXES, SWEEP, SweepIndex, direction
from latrecon.base.arrays import Array
from latrecon.base.errors import LatreconError, unknown_name
from latrecon.scenarios.moment_scores import MOMENT_SCORES, MOMENTS

# With fewer runs, the share that reaches a target is little more than a hint.
FEW_RUNS = 10
# The scores that are ratios, so that a percentage can be their target.
RELATIVE_SCORES = (
    "relative_error",
    "l1_error",
    "relative_half_width_95",
    "peak_weight_error",
    "im_v_error",
    "coverage_68",
    "coverage_95",
    *MOMENT_SCORES,
)
# The scores that rest on a band: its level, and the score of its coverage.
_BANDS = {score: (level, f"coverage_{level}") for score, level in verdict.BAND_SCORES.items()}
_BANDS |= {f"moment_{n}_error_bar": (68, f"coverage_68_moment_{n}") for n in MOMENTS}


@dataclass(frozen=True)
class Target:
    score: str
    limit: float
    # The limit as the user wrote it, perhaps as a percentage.
    given: str
    # 1 where the score must stay below the limit, -1 where above.
    sign: int
    x_range: tuple[float, float] | None
    success: float


@dataclass(frozen=True)
class Proposal:
    """One method at one setting, whose axes are attributes too. A spectrum's nu_max is NaN."""

    setting: Mapping[str, float] = field(hash=False)
    method: str
    median: float
    hits: int
    failures: int
    runs: int
    # Other methods that reach the target at this setting.
    others: tuple[str, ...]
    text: str

    def __getattr__(self, name: str) -> float:
        return self.setting[name] if name in AXES else object.__getattribute__(self, name)


@dataclass(frozen=True)
class Advice:
    scenario: str
    # None of these is less demanding than another along every axis.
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


def make_plan(
    study: FinishedStudy, target: Target, scenarios: Sequence[str], methods: Sequence[str]
) -> Plan:
    """Advice on reaching `target`, for the `scenarios` and `methods` named, or else for all."""
    summary = study.summary
    scores = [str(k) for k, v in summary.items() if "method" in v.dims and v.dtype.kind == "f"]
    _require("score", [target.score], scores)
    _require("method", methods, summary["method"].values.tolist())
    found = _named_pools(study, scenarios) if scenarios else pools(study)
    # Where every run failed, that is the answer, and no reason to leave the scenario out.
    scored = [p for p in found if p.has(target.score) or (p.settings and not p.succeeded.any())]
    if not scored or (scenarios and len(scored) < len(found)):
        lacking = ", ".join(pool.label for pool in found if pool not in scored)
        raise LatreconError(f"no run of {lacking} has {target.score}; choose another score")
    if "%" in target.given and target.score not in RELATIVE_SCORES:
        ratios = ", ".join(filter(scored[0].has, RELATIVE_SCORES))
        raise LatreconError(
            f"{target.score} is not relative, so its target cannot be {target.given}; give a plain "
            f"number in its own units, or choose a relative score: {ratios}"
        )
    side = "below" if target.sign > 0 else "above"
    where = " on {:g} < x < {:g}".format(*target.x_range) if target.x_range else ""
    heading = (
        f"Target: {wording.score_name(scored[0], target.score)} {side} {target.limit:g}{where}, "
        f"in at least {100 * target.success:g}% of runs. A failed run is a miss."
    )
    return Plan(heading, tuple(_advise(pool, target, methods) for pool in scored))


def _named_pools(study: FinishedStudy, names: Sequence[str]) -> list[Pool]:
    """Whole pools by their population or their scenario's name, then single truths by label."""
    keys = ("scenario", "scenario_name", "population")
    labels, kinds, populations = (study.summary[key].values.tolist() for key in keys)
    _require("scenario", names, {*labels, *kinds, *populations} - {""})
    whole = [p for p in pools(study) if {kinds[p.truths[0]], populations[p.truths[0]]} & {*names}]
    taken = {truth for pool in whole for truth in pool.truths}
    single = [truth for truth, label in enumerate(labels) if label in names and truth not in taken]
    return whole + [Pool(study, labels[truth], (truth,)) for truth in single]


def _require(kind: str, names: Sequence[str], valid: Collection[str]) -> None:
    for name in names:
        if name not in valid:
            raise LatreconError(unknown_name(kind, name, valid))


def _scores(pool: Pool, target: Target, methods: Mask, names: Sequence[str]) -> list[Array]:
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


def _advise(pool: Pool, target: Target, methods: Sequence[str]) -> Advice:
    allowed = np.isin(pool.methods, methods) if methods else ~pool.smeared
    if target.score in _BANDS:
        level, covering = _BANDS[target.score]
        values, coverage = _scores(pool, target, allowed, [target.score, covering])
        narrow, band_notes = _undercovering(pool, values, coverage, level)
    else:
        (values,) = _scores(pool, target, allowed, [target.score])
        narrow, band_notes = np.zeros_like(pool.tried), []
    # Turned so that less is better, with failures still at infinity.
    values = np.where(np.isinf(values), np.inf, target.sign * values)
    left_out = [pool.methods[m] for m in pool.tried_methods if not (methods or allowed[m])]
    errors = verdict.median(values)
    hits = (values <= target.sign * target.limit).sum(axis=verdict.RUNS)
    share = hits / np.maximum(errors.runs, 1)
    reaches = (share >= target.success) & ~narrow

    def merit(index: tuple[int, ...]) -> tuple[float, float]:
        return -share[index], errors.centre[index]

    def propose(setting: SweepIndex, method: int, *others: int) -> Proposal:
        error, hit = errors.at((*setting, method)), int(hits[setting][method])
        middle = target.sign * float(error.centre)
        names = tuple(map(pool.method_label, others))
        text = (
            f"{wording.describe(pool, setting)}: {pool.method_label(method)}, on target in {hit} "
            f"of {error.runs} runs ({error.failures} failed), median "
            + (wording.number(middle) if np.isfinite(middle) else "a failure")
            + (f"; also {', '.join(names)}" if names else "")
        )
        return Proposal(
            setting=pool.coordinates(setting),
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
        choices.append(propose(setting, *able))
    closest = None
    scored = np.argwhere((errors.runs > errors.failures) & ~narrow).tolist()
    if scored and not choices:
        index = min(map(tuple, scored), key=merit)
        closest = propose(index[:-1], index[-1])
    notes = (*band_notes, *_notes(pool, target, errors, left_out))
    return Advice(pool.label, tuple(choices), closest, notes)


def _least_demanding(pool: Pool, settings: Sequence[SweepIndex]) -> list[SweepIndex]:
    """The Pareto set: those that no other setting undercuts along every axis."""
    places = [list(pool.coordinates(setting).values()) for setting in settings]
    demand = np.nan_to_num(np.reshape(places, (-1, len(AXES)))) * list(map(direction, AXES))
    return [
        setting
        for setting, own in zip(settings, demand, strict=True)
        if not ((demand <= own).all(axis=1) & (demand < own).any(axis=1)).any()
    ]


def _notes(
    pool: Pool, target: Target, errors: verdict.Average, left_out: Sequence[str]
) -> tuple[str, ...]:
    runs, notes = int(errors.runs.max()), []
    if not (errors.runs > errors.failures).any():
        notes.append("No run of the methods considered gave this score.")
    elif runs < FEW_RUNS:
        remedy = "realisations and keep_curves" if target.x_range else "realisations"
        notes.append(f"Only {runs} run(s) to a setting: raise {remedy} before relying on this.")
    if left_out:
        notes.append(f"Smeared, and so left out unless named: {', '.join(left_out)}.")
    if target.x_range is None and len(pool.truths) == 1 and target.score not in MOMENT_SCORES:
        low, high = map(wording.number, pool.window(pool.truths[0]))
        notes.append(f"Scored from {low} to {high}.")
    if source := wording.pool_source(pool):
        notes.append(f"{source}.")
    return tuple(notes)
