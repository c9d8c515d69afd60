"""Print the errors and coverages of finished studies as Markdown tables."""

import argparse
import sys
from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from latrecon.analysis import verdict, wording
from latrecon.analysis.finished_study import FinishedStudy
from latrecon.analysis.pools import Pool, pools
from latrecon.analysis.sweep import SweepIndex
from latrecon.analysis.verdict import Average
from latrecon.base.arrays import Array
from latrecon.base.errors import LatreconError
from latrecon.methods import RECOMMENDED

# Errors and interval scores are also given relative to this method's, on the same data.
BASELINE = "mem"
ABSENT = "\N{EN DASH}"


def _scores(pool: Pool, score: str) -> Array:
    """Poor fits count, since leaving them out would keep only the easy truths."""
    values = pool.runs(score).astype(float)
    return np.where(np.isfinite(values), values, np.nan)


def ratio(above: Array, below: Array) -> Average:
    """Of two means, over the runs that have both."""
    above, below = above + 0 * below, below + 0 * above
    top, bottom = verdict.mean(above), verdict.mean(below)
    centre = top.centre / bottom.centre
    error = np.abs(verdict.mean(above - centre * below).high / bottom.centre)
    return top._replace(centre=centre, low=centre - error, high=centre + error)


def _with_error(average: Average, unit: float = 1.0) -> str:
    """Such as 0.0224(11), to two digits of the error if it begins with 1."""
    centre, error = float(average.centre / unit), float((average.high - average.centre) / unit)
    if not np.isfinite(centre):
        return ABSENT
    if not (1e-9 < error < 1e4):
        return wording.number(centre)
    decimals = max(0, -int(np.floor(np.log10(error / 2))))
    return f"{centre:.{decimals}f}({error * 10**decimals:.0f})"


def _markdown(rows: list[dict[str, str]]) -> str:
    columns = [name for name in rows[0] if any(row[name] != ABSENT for row in rows)]
    lines = [columns, ["---"] * len(columns), *([row[name] for name in columns] for row in rows)]
    cells = ([" ".join(text.replace("|", r"\|").split()) for text in line] for line in lines)
    return "\n".join(f"| {' | '.join(line)} |" for line in cells)


def _rows(pool: Pool, setting: SweepIndex) -> Iterator[dict[str, str]]:
    error_name = pool.traits.error_score
    names = (error_name, "interval_score", "coverage_68", "coverage_95", "relative_half_width_95")
    errors, intervals, inners, outers, widths = (_scores(pool, name)[setting] for name in names)
    for method in np.flatnonzero(pool.tried[setting]).tolist():
        failed, succeeded = pool.failed[setting][method], pool.succeeded[setting][method]
        inner, outer = verdict.mean(inners[method]), verdict.mean(outers[method])
        runs = failed.sum() + succeeded.sum()
        judged = inner._replace(failures=failed.sum(), runs=runs) if inner.runs else inner
        row = {
            "Method": pool.method_label(method),
            "Runs": str(runs),
            "Flagged": str(failed.sum()),
            "Error": _with_error(verdict.mean(errors[method])),
            "68% covers": _with_error(inner, 0.01),
            "95% covers": _with_error(outer, 0.01),
            "Interval score": _with_error(verdict.mean(intervals[method])),
        }
        is_smeared = pool.smeared[method]
        if pool.family == "pdf" and BASELINE in pool.methods:
            baseline = pool.methods.index(BASELINE)
            for title, average in (
                (f"Error / {BASELINE}", ratio(errors[method], errors[baseline])),
                (f"Gain on {BASELINE}", ratio(intervals[baseline], intervals[method])),
            ):
                row[title] = ABSENT if is_smeared or method == baseline else _with_error(average)
        if pool.family == "spectrum":
            half_width = _with_error(verdict.median(widths[method]), 0.01)
            row["Half width"] = half_width if is_smeared else ABSENT
        yield row | {"Bands": verdict.judge_bands(judged, outer)}


def _by_form(pool: Pool, method: int) -> list[dict[str, str]]:
    """A method's coverage over all settings, for each form of a population."""
    members = defaultdict(list)
    for place, truth in enumerate(pool.truths):
        members[pool.study.truth_attrs(truth).get("form")].append(place)
    pooled = {n: verdict.over_settings(_scores(pool, f"coverage_{n}"))[method] for n in (68, 95)}
    return [
        {"Form": str(form)}
        | {f"{n}% covers": _with_error(verdict.mean(pooled[n][places]), 0.01) for n in pooled}
        for form, places in members.items()
        if form
    ]


def tables(study: FinishedStudy) -> Iterator[str]:
    """Headings and tables, one of each for every pool and setting."""
    noise = study.summary.attrs.get("noise_model", "relative")
    for pool in pools(study):
        title = f"### {pool.label}, {noise} noise"
        for setting in pool.settings:
            yield f"{title}: {wording.describe(pool, setting)}"
            yield _markdown(list(_rows(pool, setting)))
        method = RECOMMENDED["pdf"]
        if pool.family == "pdf" and len(pool.settings) > 1 and method in pool.methods:
            rows = _by_form(pool, pool.methods.index(method))
            if rows:
                yield f"{title}: {method} by form, over all settings"
                yield _markdown(rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("studies", nargs="+", help="folders of finished studies")
    try:
        for folder in parser.parse_args().studies:
            with FinishedStudy(folder) as study:
                print(*tables(study), sep="\n\n", end="\n\n")
    except LatreconError as error:
        sys.exit(f"error: {error}")


if __name__ == "__main__":
    main()
