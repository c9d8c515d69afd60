"""The answer for one pool, in sentences and tables: who is best where, and whose bands cover."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from latrecon.analysis import verdict, wording
from latrecon.analysis.pools import Pool
from latrecon.analysis.sweep import SweepIndex
from latrecon.analysis.verdict import Average, Ranking

PEAK_MEDIANS = ("peak_position_error", "peak_weight_error", "peak_width")
PEAK_COUNTS = ("missed_peaks", "spurious_peaks")


@dataclass(frozen=True)
class ReportCell:
    text: str
    # The failed runs behind an average, shown beneath it.
    failures: str = ""
    # A class of the style sheet.
    look: str = ""


@dataclass(frozen=True)
class ReportTable:
    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[ReportCell]]


@dataclass(frozen=True)
class Answer:
    label: str
    scope: str
    # Pairs of a topic and the sentences on it.
    findings: Sequence[tuple[str, Sequence[str]]] = ()
    methods: ReportTable | None = None
    details: Sequence[ReportTable] = ()


def answer(pool: Pool) -> Answer:
    if not pool.settings:
        return Answer(pool.label, "No method of this study applies to it.")
    rankings = {s: verdict.rank(pool, s) for s in pool.headline_scores if pool.has(s)}
    inner, outer = verdict.coverage(pool)
    findings = [
        (wording.score_name(pool, score), _who_is_best(pool, ranking))
        for score, ranking in rankings.items()
    ]
    if not pool.succeeded.any():
        findings.append(("failures", ["Every run failed; the reasons are under Failures."]))
    findings.append(("bands (coverage of the 68% one)", _whose_bands_cover(pool, inner, outer)))
    details = [_best_by_setting(pool, rankings)] if rankings and pool.swept else []
    if pool.has("missed_peaks"):
        details.append(_peaks(pool))
    return Answer(
        pool.label, _scope(pool), findings, _methods(pool, rankings, inner, outer), details
    )


def _scope(pool: Pool) -> str:
    windows = {pool.window(truth) for truth in pool.truths}
    low, high = map(wording.number, min(windows))
    variable = pool.traits.variable
    scored = f"{low} < {variable} < {high}" if len(windows) == 1 else "each truth's own range"
    draws = pool.summary.sizes["realisation"]
    source = wording.pool_source(pool)
    return (
        f"Scored over {scored}, with {draws} noise realisation{'s' * (draws != 1)} "
        f"{'for each truth and' if len(pool.truths) > 1 else 'at each'} setting. "
        f"{source}{'.' * bool(source)}"
    )


def _listed(names: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))


def _with_error(pool: Pool, ranking: Ranking, method: int) -> str:
    error = ranking.errors.at(method)
    failed = f", where {wording.failures(error)}" if error.failures else ""
    return f"{pool.methods[method]} at {wording.interval(error)}{failed}"


def _who_is_best(pool: Pool, rankings: dict[SweepIndex, Ranking]) -> list[str]:
    central = rankings[pool.central]
    place = f"At {wording.describe(pool, pool.central)}"
    best = [_with_error(pool, central, method) for method in central.best]
    rivals = sum(bool(central.errors.runs[m]) for m in np.flatnonzero(~pool.smeared))
    if not rivals:
        text = f"{place}, no method estimates the unsmeared truth, so none is ranked."
    elif not best:
        text = f"{place}, every ranked method failed in half of its runs or more."
    elif rivals == 1:
        text = f"{place}, the only method to rank is {best[0]}."
    elif not central.decided:
        text = f"{place}, the lowest is {best[0]}, but one run cannot separate the methods."
    elif len(best) == 1:
        text = f"{place}, the best is {best[0]}."
    else:
        text = f"{place}, these runs cannot separate {_listed(best)}."
    unsteady = [
        f"{pool.methods[m]} ({wording.failures(central.errors.at(m))})"
        for m in np.flatnonzero(~pool.smeared & (central.errors.runs > 0)).tolist()
        if not central.errors.reliable[m] and m not in central.best
    ]
    if unsteady and best:
        text += f" Failing too often there: {', '.join(unsteady)}."
    if len(rankings) == 1 or rivals < 2 or not central.decided:
        return [text]
    wins = Counter(method for ranking in rankings.values() for method in ranking.best)
    alone = Counter(r.best[0] for r in rankings.values() if len(r.best) == 1)
    tally = [
        f"{pool.methods[method]} in {count}" + f" (alone in {alone[method]})" * (method in alone)
        for method, count in sorted(wins.items(), key=lambda win: (-win[1], -alone[win[0]]))
    ]
    overall = f"Of the {len(rankings)} settings, best or tied: {', '.join(tally)}."
    return [text, overall] if tally else [text]


def _whose_bands_cover(pool: Pool, inner: Average, outer: Average) -> list[str]:
    if pool.succeeded.any() and not pool.has("coverage_68"):
        return ["Not scored: the truth has poles, with no height to cover, or no band was made."]
    kinds: dict[str, list[str]] = {}
    for method in pool.tried_methods:
        kind = verdict.judge_bands(inner.at(method), outer.at(method))
        own = inner.at(method)
        covered = share(own).text if np.isfinite(own.centre) else ""
        facts = ", ".join(filter(None, [covered, wording.failures(own) if own.failures else ""]))
        kinds.setdefault(kind, []).append(pool.method_label(method) + f" ({facts})" * bool(facts))
    order = ("calibrated", "too wide", "too narrow", "undecided", "fails too often", "not scored")
    parts = [f"{kind.capitalize()}: {', '.join(kinds[kind])}." for kind in order if kind in kinds]
    if "calibrated" not in kinds:
        parts.insert(0, "No band is shown to be calibrated.")
    return parts


def _cell(text: str, average: Average, look: str = "") -> ReportCell:
    return ReportCell(text, wording.failures(average) if average.failures else "", look)


def share(average: Average) -> ReportCell:
    if not np.isfinite(average.centre):
        return _cell("no value", average)
    error = 100 * (average.high - average.centre)
    digits = int(0.05 <= error < 0.95)
    spread = f" ± {error:.{digits}f}" if np.isfinite(error) else ""
    return _cell(f"{100 * average.centre:.{digits}f}{spread}%", average)


def _methods(
    pool: Pool, rankings: dict[str, dict[SweepIndex, Ranking]], inner: Average, outer: Average
) -> ReportTable:
    central = [ranking[pool.central] for ranking in rankings.values()]
    first = np.nan_to_num(central[0].errors.centre, nan=np.inf) if central else pool.smeared
    band_names = ["68% band covers", "95% band covers", "bands"] * pool.has("coverage_68")
    rows = []
    for method in sorted(pool.tried_methods, key=lambda m: (pool.smeared[m], first[m])):
        row = [ReportCell(pool.method_label(method), look="name")]
        for ranking in central:
            error = ranking.errors.at(method)
            is_best = method in ranking.best and ranking.decided
            row.append(_cell(wording.interval(error), error, "best" * is_best))
        failed = int(pool.failed[..., method, :, :].sum())
        runs = failed + int(pool.succeeded[..., method, :, :].sum())
        bands = verdict.judge_bands(inner.at(method), outer.at(method))
        if band_names:
            row += [share(inner.at(method)), share(outer.at(method))]
            row.append(ReportCell(bands, look="best" * (bands == "calibrated")))
        rows.append([*row, ReportCell(f"{failed} of {runs}", look="bad" * bool(failed))])
    names = [wording.score_name(pool, score) for score in rankings]
    return ReportTable(
        f"Errors at {wording.describe(pool, pool.central)}; the rest over all settings",
        ["method", *names, *band_names, "failed runs"],
        rows,
    )


def _best_by_setting(pool: Pool, rankings: dict[str, dict[SweepIndex, Ranking]]) -> ReportTable:
    header = ["setting"]
    for score in rankings:
        header += ["lowest", wording.score_name(pool, score), "tied with"]
    rows = []
    for setting in pool.settings:
        row = [ReportCell(wording.describe(pool, setting), look="setting")]
        for ranking in (by_setting[setting] for by_setting in rankings.values()):
            if not ranking.best:
                row += [ReportCell("none"), ReportCell(""), ReportCell("")]
                continue
            leader, *tied = ranking.best
            error = ranking.errors.at(leader)
            row += [
                ReportCell(pool.methods[leader], look="name"),
                _cell(wording.interval(error), error),
            ]
            row.append(ReportCell(", ".join(pool.methods[m] for m in tied), look="name"))
        rows.append(row)
    return ReportTable("The best method at each setting", header, rows)


def _peaks(pool: Pool) -> ReportTable:
    scores = [score for score in PEAK_COUNTS + PEAK_MEDIANS if pool.has(score)]
    averages = [
        (verdict.mean if score in PEAK_COUNTS else verdict.median)(pool.scores(score)[pool.central])
        for score in scores
    ]
    rows = [
        [ReportCell(pool.method_label(method), look="name")]
        + [_cell(wording.interval(all_.at(method)), all_.at(method)) for all_ in averages]
        for method in pool.tried_methods
        if any(all_.runs[method] for all_ in averages)
    ]
    return ReportTable(
        f"Peaks at {wording.describe(pool, pool.central)}: mean counts, and medians of the rest",
        ["method", *(wording.score_name(pool, score) for score in scores)],
        rows,
    )
