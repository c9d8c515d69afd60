"""A user's data with all that a reconstruction of them needs, as the jobs of a study share it."""

import json
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import numpy as np

from latrecon.base.arrays import Array
from latrecon.base.files import atomic
from latrecon.problem.data import Data
from latrecon.problem.data_arrays import from_arrays, to_arrays
from latrecon.problem.folding import select
from latrecon.problem.kernels import load_kernel
from latrecon.problem.problem import Problem


@dataclass(frozen=True)
class Measurement:
    data: Data
    kernel: str | dict[str, Any]
    sum_rules: dict[float, float]
    # The default grid of these data.
    grid: Array

    @cached_property
    def problem(self) -> Problem:
        kernel = load_kernel(self.kernel)
        return Problem(select(self.data, kernel), kernel, self.grid, self.sum_rules)

    def save(self, path: Path) -> None:
        arrays = to_arrays(self.data)
        rest = json.dumps([self.kernel, list(self.sum_rules.items())])
        with atomic(path) as scratch:
            np.savez(scratch, allow_pickle=False, rest=rest, grid=self.grid, **arrays)

    @classmethod
    def load(cls, path: str | Path) -> Self:
        with np.load(path) as file:
            kernel, sum_rules = json.loads(str(file["rest"]))
            return cls(from_arrays(file), kernel, dict(sum_rules), file["grid"])
