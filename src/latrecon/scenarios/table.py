"""A truth that is given as a table of x and f, linear between its rows and zero outside them."""

from typing import Self

import numpy as np
from pydantic import model_validator

from latrecon.base.errors import LatreconError
from latrecon.options import Curve, FileName
from latrecon.problem.kernels import load_kernel
from latrecon.readers import read_numbers
from latrecon.scenarios.any_kernel import KernelOptions, family_of, kernel_truth
from latrecon.scenarios.base import Truth
from latrecon.scenarios.distribution import Distribution

FAMILY = family_of
MAX_ROWS = 200_000
LAYOUT = f"A table has 2 to {MAX_ROWS} rows of x and f"


class Options(KernelOptions):
    path: FileName | None = None
    """A file with the two columns x and f."""
    x: Curve | None = None
    """The values of x, in place of a file."""
    f: Curve | None = None
    """The values of f, in place of a file."""

    @model_validator(mode="after")
    def _check_source(self) -> Self:
        if (self.x is None, self.f is None) != (self.path is not None,) * 2:
            raise ValueError("give either path, or both x and f")
        if self.x is not None and self.f is not None and self.x.size != self.f.size:
            raise ValueError(f"x has {self.x.size} values, but f has {self.f.size}")
        return self


def truth(options: Options) -> Truth:
    rows = read_numbers(options.path) if options.path else np.array([options.x, options.f]).T
    where = options.path or "the table"
    if rows.shape[1] != 2 or not 2 <= len(rows) <= MAX_ROWS:
        raise LatreconError(f"{where} has {len(rows)} rows of {rows.shape[1]} numbers. {LAYOUT}")
    x, f = rows[np.argsort(rows[:, 0])].T.copy()
    if (repeated := x[1:][np.diff(x) == 0]).size:
        raise LatreconError(f"{where} lists x = {repeated[0]:g} more than once; keep one row")
    if load_kernel(options.kernel).on_unit_interval and not 0 <= x[0] < x[-1] <= 1:
        raise LatreconError(
            f"{where} spans [{x[0]:g}, {x[-1]:g}], but a PDF lives on [0, 1]; check the order of "
            "the columns and the kernel"
        )
    distribution = Distribution(lambda at: np.interp(at, x, f), x)
    return kernel_truth(options, distribution, options.x_range or (x[0], x[-1]))
