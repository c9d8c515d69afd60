"""Write the page that reports on all studies."""

from pathlib import Path
from typing import Any

from latrecon.report.page import write_report


def run(spec: dict[str, Any], page: Path) -> None:
    write_report(spec["studies"], page)
