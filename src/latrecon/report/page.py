"""Gather the studies' answers, figures and provenance into one file."""

import base64
import gzip
import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import xarray as xr
from jinja2 import Environment, PackageLoader, StrictUndefined

from latrecon.analysis import verdict
from latrecon.analysis.finished_study import FinishedStudy
from latrecon.analysis.pools import MOST_DRAWN, pools
from latrecon.base.files import atomic
from latrecon.base.version import __version__
from latrecon.report.answers import answer
from latrecon.report.failures import failure_tables
from latrecon.report.own_data import own_data
from latrecon.report.parts import ReportCell, ReportTable

# A figure's name starts with its kind. Any other figure goes with the reconstructions.
SECTIONS = {"map": "maps", "trend": "maps", "coverage": "coverage", "cost": "cost", "data": "data"}
# Larger tables are compressed, so that the page can still be sent by mail.
LARGEST_PLAIN_CSV = 100_000
# A population may have thousands of scenarios, whose options differ only in an index.
MOST_SPECS = 40


def write_report(studies: Sequence[str | Path], output: str | Path) -> None:
    """Write to `output` the page for the folders `studies`, whose figures are already drawn."""
    environment = Environment(
        loader=PackageLoader(__package__),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    page = environment.get_template("report.html").stream(
        studies=[_study(Path(study)) for study in studies], rules=verdict, version=__version__
    )
    with atomic(output) as scratch:
        page.dump(str(scratch), encoding="utf-8")


def _study(folder: Path) -> dict[str, Any]:
    with FinishedStudy(folder) as study:
        summary, judged = study.summary, pools(study)
        return {
            "name": str(summary.attrs.get("study", folder.name)),
            "own_data": own_data(judged[0]) if study.reconstructions else None,
            "answers": [answer(pool) for pool in judged],
            "undrawn": [pool.label for pool in judged if pool.settings][MOST_DRAWN:],
            "failures": sum(int(pool.failed.sum()) for pool in judged),
            "runs": sum(int(pool.attempted.sum()) for pool in judged),
            "causes": failure_tables(folder, judged),
            "pictures": _pictures(folder / "figures"),
            "provenance": _provenance(summary),
            "config": json.dumps(
                json.loads(summary.attrs.get("config", "{}")), indent=1, ensure_ascii=False
            ),
        }


def _pictures(folder: Path) -> dict[str, list[dict]]:
    sections: dict[str, list[dict]] = {name: [] for name in (*SECTIONS.values(), "curves")}
    # By what follows the kind, so that the figures of one scenario stay together.
    for png in sorted(folder.glob("[!.]*.png"), key=lambda p: p.stem.split("-", 1)[::-1]):
        caption = png.with_suffix(".txt")
        files = [png.with_suffix(suffix) for suffix in (".pdf", ".csv")]
        picture = {
            "name": png.stem,
            "caption": caption.read_text("utf-8").strip() if caption.exists() else png.stem,
            "png": _embed(png.read_bytes(), "image/png"),
            "downloads": [_download(path) for path in files if path.exists()],
        }
        sections[SECTIONS.get(png.stem.split("-")[0], "curves")].append(picture)
    return sections


def _download(path: Path) -> tuple[str, str, str]:
    """The link's text, the file's name, and an address that holds its content."""
    content = path.read_bytes()
    if path.suffix == ".pdf":
        return "PDF", path.name, _embed(content, "application/pdf")
    if len(content) <= LARGEST_PLAIN_CSV:
        return "CSV", path.name, _embed(content, "text/csv")
    packed = gzip.compress(content, compresslevel=6, mtime=0)
    return "CSV (gzip)", f"{path.name}.gz", _embed(packed, "application/gzip")


def _embed(content: bytes, media_type: str) -> str:
    return f"data:{media_type};base64,{base64.b64encode(content).decode()}"


def _provenance(summary: xr.Dataset) -> list[ReportTable]:
    def pairs(title: str, header: list[str], rows: Any) -> ReportTable:
        cells = [
            [ReportCell(str(key), "name"), ReportCell(str(text), "code")] for key, text in rows
        ]
        return ReportTable(title, header, cells)

    attrs = [(key, value) for key, value in summary.attrs.items() if key != "config"]
    tables = [pairs("Inputs and versions", ["key", "value"], attrs)]
    for dim in ("scenario", "method"):
        specs = list(zip(summary[dim].values, summary[f"{dim}_spec"].values, strict=True))
        cut = f": the first {MOST_SPECS} of {len(specs)}" * (len(specs) > MOST_SPECS)
        tables.append(pairs(f"{dim.capitalize()}s{cut}", ["label", "options"], specs[:MOST_SPECS]))
    return tables
