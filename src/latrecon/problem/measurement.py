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
from latrecon.problem.kernels import Kernel, load_kernel
from latrecon.problem.problem import Problem
from latrecon.problem.projection import for_method


def problem_of(
    data: Data, kernel: Kernel, grid: Array | None, sum_rules: dict[float, float]
) -> Problem:
    return Problem(for_method(select(data, kernel), kernel), kernel, grid, sum_rules)


@dataclass(frozen=True)
class Measurement:
    data: Data
    kernel: str | dict[str, Any]
    sum_rules: dict[float, float]
    # The default grid of these data.
    grid: Array

    @cached_property
    def problem(self) -> Problem:
        """That of the closure test, which for a matrix has the projected correlator."""
        return problem_of(self.data, load_kernel(self.kernel), self.grid, self.sum_rules)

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
