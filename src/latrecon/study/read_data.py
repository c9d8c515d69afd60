"""The job that reads a user's data file."""

from pathlib import Path
from typing import Any

from latrecon.errors import LatreconError
from latrecon.kernels import FiniteExtent, load_kernel
from latrecon.measurement import Measurement
from latrecon.problem import Problem
from latrecon.readers import read
from latrecon.study.task import Task, refuse_edits, run


def measure(settings: dict[str, Any]) -> Measurement:
    """From the key `data` of a study."""
    options = dict(settings)
    path, spec = options.pop("path"), options.pop("kernel")
    sum_rules = {float(power): total for power, total in options.pop("sum_rules", {}).items()}
    kernel = load_kernel(spec)
    if isinstance(kernel, FiniteExtent) and kernel.symmetric:
        options.setdefault("symmetric_extent", kernel.extent)
    data = read(path, **options)
    try:
        grid = Problem(data, kernel, None, sum_rules).grid
    except LatreconError as error:
        raise LatreconError(f"{path}: {error}") from None
    return Measurement(data, spec, sum_rules, grid.x[grid.shown])


def main(task: Task, output: Path) -> None:
    measurement = measure(task["data"])
    refuse_edits(task)
    measurement.save(output)


if __name__ == "__main__":
    run(main)
