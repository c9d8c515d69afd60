"""How a job learns what to do: a JSON task, which is filed under the job's first output.

Commands therefore hold none of the user's text.
"""

import hashlib
import json
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

from latrecon.errors import LatreconError

STATE = Path(".snakemake/latrecon")
TASKS = STATE / "tasks"

Task = dict[str, Any]


def task_path(output: str) -> Path:
    return TASKS / f"{hashlib.sha256(output.encode()).hexdigest()[:24]}.json"


def run(job: Callable[[Task, Path], None]) -> None:
    """The main function of a job, which is called as `python -m MODULE OUTPUT`."""
    output = Path(sys.argv[1])
    try:
        path = task_path(output.as_posix())
        if not path.exists():
            raise LatreconError(f"no task for {output}; start jobs through snakemake, with hooks")
        job(json.loads(path.read_bytes()), output)
    except LatreconError as error:
        sys.exit(f"latrecon: {error}")


def refuse_edits(task: Task) -> None:
    """Call before saving: the work of edited code must not be filed under the old fingerprint."""
    for root, (expected, modified) in task["watch"].items():
        if any(Path(name).stat().st_mtime_ns != time for name, time in modified.items()):
            from latrecon.study.fingerprint import source_of

            if source_of(root).digest != expected:
                raise LatreconError(
                    f"{root} or what it uses was edited during the run; start the run again"
                )
