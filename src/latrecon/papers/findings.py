"""The job that judges the papers' claims and draws their figures, from the finished studies."""

from collections.abc import Iterator, Mapping
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from latrecon.analysis.finished_study import FinishedStudy
from latrecon.base.files import atomic
from latrecon.figures.export import Exhibit, save_exhibits
from latrecon.papers import direct_figures, layout, spectral_figures
from latrecon.papers.pdf_figures import pdf_figures
from latrecon.papers.runs import Draws, Mean
from latrecon.papers.table import claims_table, markdown
from latrecon.study.layout import summary_path


def exhibits(studies: Mapping[str, Draws], mean: Mean) -> Iterator[tuple[str, Exhibit]]:
    yield "spectral-01", spectral_figures.three_deltas(studies[layout.DELTAS])
    yield "spectral-02", spectral_figures.wilson_loop(studies[layout.WILSON])
    yield "spectral-03", spectral_figures.wilson_line(studies[layout.WILSON])
    yield "pdf-01", direct_figures.eigenvalues()
    yield "pdf-02", direct_figures.inversion(studies[layout.DIRECT])
    yield "pdf-rules", direct_figures.integration_rules()
    for number, exhibit in pdf_figures(mean):
        yield f"pdf-{number:02d}", exhibit


def run(spec: dict[str, Any], page: Path, sheet: Path, index: Path) -> None:
    with ExitStack() as files:
        studies = {
            name: Draws(files.enter_context(FinishedStudy(summary_path(name))))
            for name in layout.PAPER_STUDIES
        }
        mean = Mean(studies[layout.REPLICAS].study)
        table = claims_table(studies, mean)
        with atomic(sheet) as scratch:
            table.to_csv(scratch)
        with atomic(page) as scratch:
            scratch.write_text(markdown(table), encoding="utf-8")
        save_exhibits(index.parent, exhibits(studies, mean))
