"""Draw the figures of a study."""

from pathlib import Path
from typing import Any

from latrecon.figures.study import draw_study


def run(spec: dict[str, Any], index: Path) -> None:
    draw_study(spec["study"])
