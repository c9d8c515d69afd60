"""The answer for one pool, in sentences and tables: who is best where, and whose bands cover."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from latrecon.analysis import published, verdict, wording
from latrecon.analysis.pools import Pool
from latrecon.analysis.published import Group, Runs
from latrecon.analysis.sweep import SweepIndex
from latrecon.analysis.verdict import Average, Ranking
from latrecon.report.parts import Answer, ReportCell, ReportTable
from latrecon.scenarios.moment_scores import MOMENTS

PEAK_MEDIANS = ("peak_position_error", "peak_weight_error", "peak_width")
BAND_COLUMNS = ("68% band covers", "95% band covers", "bands")
PEAK_COUNTS = ("missed_peaks", "spurious_peaks")
# The coverage of each method's 68% and 95% bands.
Bands = Sequence[tuple[Average, Average]]
# By score, and then by setting.
Rankings = dict[str, dict[SweepIndex, Ranking]]


def answer(pool: Pool) -> Answer:
    """All that the report says of `pool`, but for its figures."""
    if not pool.settings:
        return Answer(pool.label, "No method of this study applies to it.")
    rankings = {s: verdict.rank(pool, s) for s in pool.headline_scores if pool.has(s)}
    bands = verdict.bands(pool)
    findings = [
        (wording.score_name(pool, score), _who_is_best(pool, ranking))
        for score, ranking in rankings.items()
    ]
    if not pool.succeeded.any():
        findings.append(("failures", ["Every run failed; the reasons are under Failures."]))
    findings.append(("bands (coverage of the 68% one)", _whose_bands_cover(pool, bands)))
    details = [_best_by_setting(pool, rankings)] if rankings and pool.swept else []
    if pool.has("missed_peaks"):
        details.append(_peaks(pool))
    if pool.has("moment_1_error"):
        findings.append(("moments", _moment_sentences(pool)))
        details.append(_moments(pool))
    if pool.traits.has_published:
        runs = Runs(pool, pool.succeeded)
        if sentences := _whose_errors_cover(runs):
            findings.append(("coverage at 95% of what is derived", sentences))
        details += _published(runs, "over all settings", [Group("")])
        details += _published(runs, "by family", published.by_form(pool))
    return Answer(pool.label, _scope(pool), findings, _methods(pool, rankings, bands), details)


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


def _placing(pool: Pool, ranking: Ranking, method: int) -> str:
    error = ranking.errors.at(method)
    failed = f", where {wording.failures(error)}" if error.failures else ""
    return f"{pool.methods[method]} at {wording.interval(error)}{failed}"


def _who_is_best(pool: Pool, rankings: dict[SweepIndex, Ranking]) -> list[str]:
    central = rankings[pool.central]
    place = f"At {wording.describe(pool, pool.central)}"
    best = [_placing(pool, central, method) for method in central.best]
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


def _whose_bands_cover(pool: Pool, bands: Bands) -> list[str]:
    if pool.succeeded.any() and not pool.has("coverage_68"):
        return ["Not scored: the truth has poles, with no height to cover, or no band was made."]
    kinds: dict[str, list[str]] = {}
    for method in pool.tried_methods:
        kind, own = verdict.judge_bands(*bands[method]), bands[method][0]
        covered = _share(own).text if np.isfinite(own.centre) else ""
        facts = ", ".join(filter(None, [covered, wording.failures(own) if own.failures else ""]))
        kinds.setdefault(kind, []).append(pool.method_label(method) + f" ({facts})" * bool(facts))
    order = ("calibrated", "too wide", "too narrow", "undecided", "fails too often", "not scored")
    parts = [f"{kind.capitalize()}: {', '.join(kinds[kind])}." for kind in order if kind in kinds]
    if "calibrated" not in kinds:
        parts.insert(0, "No band is shown to be calibrated.")
    return parts


def method_cell(pool: Pool, method: int) -> ReportCell:
    return ReportCell(pool.method_label(method), "name")


def average_cell(average: Average, look: str = "", text: str = "") -> ReportCell:
    """The `average` with its interval, or `text` in its place, above its failures."""
    failures = wording.failures(average) if average.failures else ""
    return ReportCell(text or wording.interval(average), look, failures)


def _share(average: Average) -> ReportCell:
    if not np.isfinite(average.centre):
        return average_cell(average, text="no value")
    error = 100 * average.error
    # A decimal is given only where it is the error's first digit.
    digits = int(0.05 <= error < 0.95)
    spread = f" ± {error:.{digits}f}" if np.isfinite(error) else ""
    return average_cell(average, text=f"{100 * average.centre:.{digits}f}{spread}%")


def band_cells(inner: Average, outer: Average) -> list[ReportCell]:
    """The cells under BAND_COLUMNS, from the coverages of one method's two bands."""
    judged = verdict.judge_bands(inner, outer)
    return [_share(inner), _share(outer), ReportCell(judged, "best" * (judged == "calibrated"))]


def _methods(pool: Pool, rankings: Rankings, bands: Bands) -> ReportTable:
    central = [ranking[pool.central] for ranking in rankings.values()]
    first = np.nan_to_num(central[0].errors.centre, nan=np.inf) if central else pool.smeared
    band_names = BAND_COLUMNS * pool.has("coverage_68")
    rows = []
    for method in sorted(pool.tried_methods, key=lambda m: (pool.smeared[m], first[m])):
        row = [method_cell(pool, method)]
        for ranking in central:
            is_best = method in ranking.best and ranking.decided
            row.append(average_cell(ranking.errors.at(method), "best" * is_best))
        if band_names:
            row += band_cells(*bands[method])
        failed, runs = (mask[..., method, :, :].sum() for mask in (pool.failed, pool.attempted))
        rows.append([*row, ReportCell(f"{failed} of {runs}", "bad" * bool(failed))])
    names = [wording.score_name(pool, score) for score in rankings]
    return ReportTable(
        f"Errors at {wording.describe(pool, pool.central)}; the rest over all settings",
        ["method", *names, *band_names, "failed runs"],
        rows,
    )


def _best_by_setting(pool: Pool, rankings: Rankings) -> ReportTable:
    header = ["setting"]
    for score in rankings:
        header += ["lowest", wording.score_name(pool, score), "tied with"]
    rows = []
    for setting in pool.settings:
        row = [ReportCell(wording.describe(pool, setting), "setting")]
        for ranking in (by_setting[setting] for by_setting in rankings.values()):
            if not ranking.best:
                row += [ReportCell("none"), ReportCell(""), ReportCell("")]
                continue
            leader, *tied = (pool.methods[method] for method in ranking.best)
            error = average_cell(ranking.errors.at(ranking.best[0]))
            row += [ReportCell(leader, "name"), error, ReportCell(", ".join(tied), "name")]
        rows.append(row)
    return ReportTable("The best method at each setting", header, rows)


def _peaks(pool: Pool) -> ReportTable:
    scores = [score for score in PEAK_COUNTS + PEAK_MEDIANS if pool.has(score)]
    averages = [
        (verdict.mean if score in PEAK_COUNTS else verdict.median)(pool.scores(score)[pool.central])
        for score in scores
    ]
    rows = [
        [method_cell(pool, method), *(average_cell(all_.at(method)) for all_ in averages)]
        for method in pool.tried_methods
        if any(all_.runs[method] for all_ in averages)
    ]
    return ReportTable(
        f"Peaks at {wording.describe(pool, pool.central)}: mean counts, and medians of the rest",
        ["method", *(wording.score_name(pool, score) for score in scores)],
        rows,
    )


def _moment_scores(pool: Pool, n: int) -> dict[int, list[Average]]:
    """By method: the median error and error bar of a moment, and the coverages of its bands."""
    medians = [pool.scores(f"moment_{n}_{name}")[pool.central] for name in ("error", "error_bar")]
    shares = [verdict.over_settings(pool.scores(f"coverage_{k}_moment_{n}")) for k in (68, 95)]
    averages = [*map(verdict.median, medians), *map(verdict.mean, shares)]
    return {m: [all_.at(m) for all_ in averages] for m in pool.tried_methods if averages[0].runs[m]}


def _moment_sentences(pool: Pool) -> list[str]:
    sentences = []
    for n, words in MOMENTS.items():
        facts = [
            f"{pool.methods[m]} ± {wording.number(100 * float(bar.centre), 2)}% "
            f"({outer.centre:.0%})"
            for m, (_, bar, _, outer) in _moment_scores(pool, n).items()
            if np.isfinite([bar.centre, outer.centre]).all()
        ]
        if facts:
            sentences.append(f"Error bar of {words} (coverage at 95%): {', '.join(facts)}.")
    return sentences or ["No error bars to judge."]


def _moments(pool: Pool) -> ReportTable:
    rows = [
        [
            ReportCell(f"{pool.methods[method]}: {words.removeprefix('the ')}", "name"),
            *map(average_cell, (error, bar)),
            *band_cells(*bands),
        ]
        for n, words in MOMENTS.items()
        for method, (error, bar, *bands) in _moment_scores(pool, n).items()
    ]
    return ReportTable(
        f"Moments: medians at {wording.describe(pool, pool.central)}; coverage over all settings",
        ["moment", "relative error", "relative error bar", *BAND_COLUMNS],
        rows,
    )


def _coverages(runs: Runs, group: Group, method: int) -> dict[str, list[Average]]:
    """Of each quantity's inner and outer band, where it was scored."""
    scores = runs.of(group, method)
    found = dict([*published.band_coverages(scores), *published.pull_coverages(scores)])
    if runs.pool.smeared[method]:
        found["Pointwise"] = []
    return {title: own for title, own in found.items() if own and own[0].runs}


def _whose_errors_cover(runs: Runs) -> list[str]:
    """How often each method's 95% bands, or two errors, hold the true derived quantities."""
    sentences = []
    for method in runs.pool.tried_methods:
        coverages = _coverages(runs, Group(""), method)
        coverages.pop("Pointwise", None)
        facts = [f"{title} {100 * outer.centre:.0f}%" for title, (_, outer) in coverages.items()]
        if facts:
            sentences.append(f"{runs.pool.methods[method]}: {', '.join(facts)}.")
    return sentences


def _published(runs: Runs, scope: str, groups: Sequence[Group]) -> list[ReportTable]:
    """A row for each quantity that was scored, and a column for each method."""
    pool, rows = runs.pool, []
    for group in groups:
        columns = [
            _coverages(runs, group, method) | dict(published.peak_shares(runs.of(group, method)))
            for method in pool.tried_methods
        ]
        for title in dict.fromkeys(title for column in columns for title in column):
            texts = [
                " / ".join(_share(share).text for share in column.get(title, []) if share.runs)
                for column in columns
            ]
            if any(texts):
                name = ReportCell(f"{group.label}: {title}".removeprefix(": "), "name")
                rows.append([name, *map(ReportCell, texts)])
    title = f"Coverage at 68% / 95%, and shares of runs by their peaks, {scope}"
    header = ["quantity", *(pool.methods[method] for method in pool.tried_methods)]
    return [ReportTable(title, header, rows)] if rows else []
