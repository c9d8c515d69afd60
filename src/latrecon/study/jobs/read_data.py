"""Read a user's data file."""

from pathlib import Path
from typing import Any

from latrecon.base.errors import LatreconError
from latrecon.problem.kernels import load_kernel
from latrecon.problem.measurement import Measurement, problem_of
from latrecon.readers.complex_columns import read_parts_for


def measure(settings: dict[str, Any]) -> Measurement:
    """From the key `data` of a study."""
    options = dict(settings)
    path, spec = options.pop("path"), options.pop("kernel")
    sum_rules = {float(power): total for power, total in options.pop("sum_rules", {}).items()}
    kernel = load_kernel(spec)
    data = read_parts_for(kernel, path, **options)
    try:
        grid = problem_of(data, kernel, None, sum_rules).grid
    except LatreconError as error:
        raise LatreconError(f"{path}: {error}") from None
    return Measurement(data, spec, sum_rules, grid.x[grid.shown])


def run(spec: dict[str, Any], output: Path) -> None:
    measure(spec["data"]).save(output)
