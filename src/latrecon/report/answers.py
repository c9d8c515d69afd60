"""The answer for one case, in sentences and tables: who is best where, and whose bands cover."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from latrecon.analysis import verdict, wording
from latrecon.analysis.cases import Case, Setting
from latrecon.analysis.verdict import Average, Ranking

PEAK_MEDIANS = ("peak_position_error", "peak_weight_error", "peak_width")
PEAK_COUNTS = ("missed_peaks", "spurious_peaks")


@dataclass(frozen=True)
class Cell:
    text: str
    # The failed runs behind an average, shown beneath it.
    failures: str = ""
    # A class of the style sheet.
    look: str = ""


@dataclass(frozen=True)
class Table:
    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[Cell]]


@dataclass(frozen=True)
class Answer:
    label: str
    scope: str
    # Pairs of a topic and the sentences on it.
    findings: Sequence[tuple[str, Sequence[str]]] = ()
    methods: Table | None = None
    details: Sequence[Table] = ()


def answer(case: Case) -> Answer:
    if not case.settings:
        return Answer(case.label, "No method of this study applies to it.")
    rankings = {s: verdict.rank(case, s) for s in case.headline_scores if case.has(s)}
    inner, outer = verdict.coverage(case)
    findings = [
        (wording.score_name(case, score), _who_is_best(case, ranking))
        for score, ranking in rankings.items()
    ]
    if not case.succeeded.any():
        findings.append(("failures", ["Every run failed; the reasons are under Failures."]))
    findings.append(("bands (coverage of the 68% one)", _whose_bands_cover(case, inner, outer)))
    details = [_best_by_setting(case, rankings)] if rankings and case.swept else []
    if case.has("missed_peaks"):
        details.append(_peaks(case))
    return Answer(
        case.label, _scope(case), findings, _methods(case, rankings, inner, outer), details
    )


def _scope(case: Case) -> str:
    windows = {case.window(truth) for truth in case.truths}
    low, high = map(wording.number, min(windows))
    variable = "x" if case.family == "pdf" else "ω"
    scored = f"{low} < {variable} < {high}" if len(windows) == 1 else "each truth's own range"
    draws = case.summary.sizes["realisation"]
    source = wording.case_source(case)
    return (
        f"Scored over {scored}, with {draws} noise realisation{'s' * (draws != 1)} "
        f"{'for each truth and' if len(case.truths) > 1 else 'at each'} setting. "
        f"{source}{'.' * bool(source)}"
    )


def _listed(names: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))


def _with_error(case: Case, ranking: Ranking, method: int) -> str:
    error = ranking.errors.at(method)
    failed = f", where {wording.failures(error)}" if error.failures else ""
    return f"{case.methods[method]} at {wording.interval(error)}{failed}"


def _who_is_best(case: Case, rankings: dict[Setting, Ranking]) -> list[str]:
    central = rankings[case.central]
    place = f"At {wording.describe(case, case.central)}"
    best = [_with_error(case, central, method) for method in central.best]
    rivals = sum(bool(central.errors.runs[m]) for m in np.flatnonzero(~case.smeared))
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
        f"{case.methods[m]} ({wording.failures(central.errors.at(m))})"
        for m in np.flatnonzero(~case.smeared & (central.errors.runs > 0)).tolist()
        if not central.errors.reliable[m] and m not in central.best
    ]
    if unsteady and best:
        text += f" Failing too often there: {', '.join(unsteady)}."
    if len(rankings) == 1 or rivals < 2 or not central.decided:
        return [text]
    wins = Counter(method for ranking in rankings.values() for method in ranking.best)
    alone = Counter(r.best[0] for r in rankings.values() if len(r.best) == 1)
    tally = [
        f"{case.methods[method]} in {count}" + f" (alone in {alone[method]})" * (method in alone)
        for method, count in sorted(wins.items(), key=lambda win: (-win[1], -alone[win[0]]))
    ]
    overall = f"Of the {len(rankings)} settings, best or tied: {', '.join(tally)}."
    return [text, overall] if tally else [text]


def _whose_bands_cover(case: Case, inner: Average, outer: Average) -> list[str]:
    if case.succeeded.any() and not case.has("coverage_68"):
        return ["Not scored: the truth has poles, with no height to cover, or no band was made."]
    kinds: dict[str, list[str]] = {}
    for method in case.tried_methods:
        kind = verdict.judge_bands(inner.at(method), outer.at(method))
        own = inner.at(method)
        covered = share(own).text if np.isfinite(own.centre) else ""
        facts = ", ".join(filter(None, [covered, wording.failures(own) if own.failures else ""]))
        kinds.setdefault(kind, []).append(case.method_label(method) + f" ({facts})" * bool(facts))
    order = ("calibrated", "too wide", "too narrow", "undecided", "fails too often", "not scored")
    parts = [f"{kind.capitalize()}: {', '.join(kinds[kind])}." for kind in order if kind in kinds]
    if "calibrated" not in kinds:
        parts.insert(0, "No band is shown to be calibrated.")
    return parts


def _cell(text: str, average: Average, look: str = "") -> Cell:
    return Cell(text, wording.failures(average) if average.failures else "", look)


def share(average: Average) -> Cell:
    if not np.isfinite(average.centre):
        return _cell("no value", average)
    error = 100 * (average.high - average.centre)
    digits = int(0.05 <= error < 0.95)
    spread = f" ± {error:.{digits}f}" if np.isfinite(error) else ""
    return _cell(f"{100 * average.centre:.{digits}f}{spread}%", average)


def _methods(
    case: Case, rankings: dict[str, dict[Setting, Ranking]], inner: Average, outer: Average
) -> Table:
    central = [ranking[case.central] for ranking in rankings.values()]
    first = np.nan_to_num(central[0].errors.centre, nan=np.inf) if central else case.smeared
    band_names = ["68% band covers", "95% band covers", "bands"] * case.has("coverage_68")
    rows = []
    for method in sorted(case.tried_methods, key=lambda m: (case.smeared[m], first[m])):
        row = [Cell(case.method_label(method), look="name")]
        for ranking in central:
            error = ranking.errors.at(method)
            is_best = method in ranking.best and ranking.decided
            row.append(_cell(wording.interval(error), error, "best" * is_best))
        failed = int(case.failed[:, :, :, method].sum())
        runs = failed + int(case.succeeded[:, :, :, method].sum())
        bands = verdict.judge_bands(inner.at(method), outer.at(method))
        if band_names:
            row += [share(inner.at(method)), share(outer.at(method))]
            row.append(Cell(bands, look="best" * (bands == "calibrated")))
        rows.append([*row, Cell(f"{failed} of {runs}", look="bad" * bool(failed))])
    names = [wording.score_name(case, score) for score in rankings]
    return Table(
        f"Errors at {wording.describe(case, case.central)}; the rest over all settings",
        ["method", *names, *band_names, "failed runs"],
        rows,
    )


def _best_by_setting(case: Case, rankings: dict[str, dict[Setting, Ranking]]) -> Table:
    header = ["setting"]
    for score in rankings:
        header += ["lowest", wording.score_name(case, score), "tied with"]
    rows = []
    for setting in case.settings:
        row = [Cell(wording.describe(case, setting), look="setting")]
        for ranking in (by_setting[setting] for by_setting in rankings.values()):
            if not ranking.best:
                row += [Cell("none"), Cell(""), Cell("")]
                continue
            leader, *tied = ranking.best
            error = ranking.errors.at(leader)
            row += [Cell(case.methods[leader], look="name"), _cell(wording.interval(error), error)]
            row.append(Cell(", ".join(case.methods[m] for m in tied), look="name"))
        rows.append(row)
    return Table("The best method at each setting", header, rows)


def _peaks(case: Case) -> Table:
    scores = [score for score in PEAK_COUNTS + PEAK_MEDIANS if case.has(score)]
    averages = [
        (verdict.mean if score in PEAK_COUNTS else verdict.median)(case.scores(score)[case.central])
        for score in scores
    ]
    rows = [
        [Cell(case.method_label(method), look="name")]
        + [_cell(wording.interval(all_.at(method)), all_.at(method)) for all_ in averages]
        for method in case.tried_methods
        if any(all_.runs[method] for all_ in averages)
    ]
    return Table(
        f"Peaks at {wording.describe(case, case.central)}: mean counts, and medians of the rest",
        ["method", *(wording.score_name(case, score) for score in scores)],
        rows,
    )
