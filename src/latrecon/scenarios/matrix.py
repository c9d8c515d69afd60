"""A matrix of correlators, C_ij(t) = sum_n Z_in Z_jn K(t, E_n), by default of two close levels."""

from dataclasses import replace
from typing import Self

import numpy as np
from pydantic import Field, NonNegativeInt, PositiveFloat, model_validator

from latrecon.base.arrays import Array
from latrecon.options import BaseOptions
from latrecon.problem.kernels import load_kernel
from latrecon.problem.matrices import choice_attrs
from latrecon.scenarios.base import Peak, Truth
from latrecon.scenarios.distribution import Distribution, truth_of

FAMILY = "spectrum"
# The grid and the scored range end at these multiples of the highest level.
GRID_END, WINDOW_END = 3.0, 1.5


class Options(BaseOptions):
    levels: tuple[PositiveFloat, ...] = Field((0.40, 0.46), min_length=1)
    """The energies E_n, rising."""
    overlaps: tuple[tuple[float, ...], ...] = Field(((1.0, 0.6), (0.5, -0.9)), min_length=1)
    """Z_in: a row for each source, with a number for each level."""
    t_max: PositiveFloat = 24.0
    """The last time. The times are t_max / n_points, and its multiples."""
    extent: PositiveFloat | None = None
    """With it the kernel is `periodic`, and without it `laplace`."""
    state: NonNegativeInt = 0
    """The state that is projected out for the methods that take no matrix."""
    gevp_times: tuple[float, float] | None = None
    """t0 and t1 of that projection; by default they are chosen from the noisy data."""

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if any(len(row) != len(self.levels) for row in self.overlaps):
            raise ValueError("each row of overlaps needs a number for each of the levels")
        if (np.diff(self.levels) <= 0).any():
            raise ValueError("levels must rise")
        if self.state >= min(len(self.levels), len(self.overlaps)):
            raise ValueError("state must be below the number of levels, and that of the sources")
        return self


def truth(options: Options) -> Truth:
    """f is the spectrum of C_00, as in the results of `poles`."""
    levels, overlaps = np.array(options.levels), np.array(options.overlaps)
    periodic = {"name": "periodic", "extent": options.extent}
    kernel = load_kernel("laplace" if options.extent is None else periodic)
    units = {"x_units": "1", "f_units": "1", "point_units": "1"}

    def with_weights(weights: Array) -> Truth:
        return truth_of(
            Distribution(poles=tuple(map(Peak, options.levels, weights.tolist()))),
            kernel,
            grid=np.linspace(0.0, GRID_END * levels[-1], 1200),
            points=lambda n_points, nu_max: options.t_max * np.arange(1, n_points + 1) / n_points,
            window=(0.0, WINDOW_END * levels[-1]),
            attrs=units | choice_attrs(options.state, options.gevp_times),
        )

    def projected(vector: Array) -> Truth:
        found = with_weights((vector @ overlaps) ** 2)
        # What is left of the other levels is part of f, but not a peak that a method must find.
        return replace(found, peaks=(found.peaks[options.state],))

    return replace(
        with_weights(overlaps[0] ** 2),
        matrix=lambda t: np.einsum("in,jn,tn->tij", overlaps, overlaps, kernel(t, levels)),
        projected=projected,
        slope=None,
    )
