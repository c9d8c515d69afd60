"""The table of claims, as numbers for a CSV file and as Markdown."""

from collections.abc import Mapping

import pandas as pd

from latrecon.analysis.wording import markdown_table
from latrecon.papers.direct_claims import DIRECT_CLAIMS
from latrecon.papers.layout import CENTRAL, DELTAS, DIRECT, REPLICAS, WILSON
from latrecon.papers.pdf_claims import PDF_CLAIMS
from latrecon.papers.runs import Draws
from latrecon.papers.spectral_claims import DELTA_CLAIMS, WILSON_CLAIMS
from latrecon.papers.verdicts import FAILS, HOLDS, INCOMPARABLE, judge

FIRST, SECOND = "Burnier and Rothkopf", "Karpie, Orginos, Rothkopf and Zafeiropoulos"
PARTS = (
    (FIRST, "three poles", DELTAS, DELTA_CLAIMS),
    (FIRST, "Wilson loop and line", WILSON, WILSON_CLAIMS),
    (SECOND, "direct inversion", DIRECT, DIRECT_CLAIMS),
    (SECOND, "scenarios A and B", REPLICAS, PDF_CLAIMS),
)


def claims_table(studies: Mapping[str, Draws], mean: Draws) -> pd.DataFrame:
    rows = []
    for paper, topic, study, claims in PARTS:
        for claim in claims:
            row = {"paper": paper, "topic": topic, "where": claim.where, "claim": claim.text}
            row["measure"] = claim.measure + " (on the mean)" * claim.on_mean
            row |= judge(claim, mean if claim.on_mean else studies[study])._asdict()
            if study == REPLICAS:
                row["input"] = mean.pdf_input
            if study == REPLICAS and not claim.on_mean:
                for name, source in (("mean", mean), ("central", studies[CENTRAL])):
                    finding = judge(claim, source)._asdict()
                    row |= {f"{name}_{key}": value for key, value in finding.items()}
                row["central_input"] = studies[CENTRAL].pdf_input
            rows.append(row)
    return pd.DataFrame(rows, pd.RangeIndex(1, len(rows) + 1, name="number")).fillna("")


def markdown(table: pd.DataFrame) -> str:
    counts = table["verdict"].value_counts()
    lines = [
        f"Of {len(table)} claims, {counts.get(HOLDS, 0)} hold, {counts.get(FAILS, 0)} do not, and "
        f"{counts.get(INCOMPARABLE, 0)} cannot be compared. A figure is the median over the noise "
        "draws. In brackets are its limit and the number of draws that meet it."
    ]
    for (paper, topic), part in table.groupby(["paper", "topic"], sort=False):
        lines += ["", f"### {paper}: {topic}", ""]
        columns = {
            "Claim": part["claim"] + " (" + part["where"] + ")",
            "Our figure": "*" + part["measure"] + ".* " + part["figure"],
            "Verdict": "**" + part["verdict"] + "**. " + part["reason"],
        }
        if part["input"].any():
            lines += [
                f"- Verdict: draws from the replicas of {part['input'].max()}",
                "- Mean: those replicas' mean, with no noise added, as in the paper.",
                f"- Central: independent errors on {part['central_input'].max()}",
                "",
            ]
            columns |= {"Mean": part["mean_verdict"], "Central": part["central_verdict"]}
        lines.append(markdown_table(["No.", *columns], pd.DataFrame(columns).itertuples()))
    return "\n".join(lines) + "\n"
