"""What the scenarios that take any kernel share: its name, the times, the grid, the window."""

from dataclasses import replace
from typing import Any, Self

import numpy as np
from pydantic import Field, PositiveFloat, model_validator

from latrecon.base.arrays import Array
from latrecon.base.errors import LatreconError
from latrecon.options import BaseOptions
from latrecon.problem.grids import MAX_GRID, midpoints
from latrecon.problem.kernels import Family, load_kernel
from latrecon.scenarios.base import Truth
from latrecon.scenarios.distribution import PDF_GRID_SIZE, Distribution, truth_of

SPECTRUM_GRID_SIZE = 1200
# Where the kernel has no extent, the data end here by default.
LAST_TIME = 20.0
# The inverse temperature of Matsubara frequencies, by default.
USUAL_BETA = 20.0


class KernelOptions(BaseOptions):
    kernel: str | dict[str, Any] = "laplace"
    """A kernel's name, or a mapping with its options."""
    t_range: tuple[float, float] | None = None
    """The first and last time of a spectrum's data. By default [0, 20], or as much of the
    kernel's extent as is independent."""
    beta: PositiveFloat | None = None
    """In place of `t_range`, the points are the frequencies (2 n + 1) pi/beta. That is the
    default for a complex kernel, with beta = 20."""
    constant: float = 0.0
    """A term that is added to every datum, as a thermal one is."""
    x_range: tuple[float, float] | None = None
    """The ends of a spectrum's reconstruction grid."""
    grid_size: int | None = Field(None, ge=2, le=MAX_GRID)
    """The number of grid points: 1200 for a spectrum and 2000 for a PDF by default."""
    window: tuple[float, float] | None = None
    """The range that is scored: all of the grid for a spectrum and [0.1, 0.9] for a PDF."""

    @model_validator(mode="after")
    def _check_ranges(self) -> Self:
        try:
            kernel = load_kernel(self.kernel)
        except LatreconError as error:
            raise ValueError(str(error)) from None
        for key in ("t_range", "x_range", "window"):
            ends = getattr(self, key)
            if ends and ends[0] >= ends[1]:
                raise ValueError(f"{key} = {list(ends)} must be [low, high] with low < high")
        if kernel.on_unit_interval and (self.t_range or self.x_range):
            raise ValueError(
                f"t_range and x_range are for spectra; with the {kernel.name} kernel x spans "
                "[0, 1] and nu_max sets the points"
            )
        if self.beta and (self.t_range or not kernel.complex_valued):
            raise ValueError(
                "beta sets Matsubara frequencies, so it takes a complex kernel and no t_range"
            )
        first, last = self.t_range or (0.0, 0.0)
        earliest, latest = kernel.t_range
        if first < earliest or last > latest:
            raise ValueError(f"t_range must lie within the extent, [{earliest:g}, {latest:g}]")
        return self


def family_of(options: KernelOptions) -> Family:
    return load_kernel(options.kernel).family


def kernel_truth(
    options: KernelOptions, distribution: Distribution, x_range: tuple[float, float], **fields: Any
) -> Truth:
    kernel = load_kernel(options.kernel)
    if kernel.on_unit_interval:
        fields["grid"] = midpoints(0.0, 1.0, options.grid_size or PDF_GRID_SIZE)
    else:
        extent = kernel.t_range[1]
        last = LAST_TIME if np.isinf(extent) else extent / 2 if kernel.symmetric else extent

        def points(n_points: int, nu_max: float | None) -> Array:
            if kernel.complex_valued and not options.t_range:
                return (2 * np.arange(n_points) + 1) * np.pi / (options.beta or USUAL_BETA)
            return np.linspace(*(options.t_range or (0.0, last)), n_points)

        grid = np.linspace(*x_range, options.grid_size or SPECTRUM_GRID_SIZE)
        fields |= {"grid": grid, "points": points, "window": x_range}
    if options.window:
        fields["window"] = options.window
    fields["attrs"] = fields.get("attrs", {}) | kernel.attrs
    truth = truth_of(distribution, kernel, **fields)
    return replace(truth, exact=lambda points: truth.exact(points) + options.constant)
