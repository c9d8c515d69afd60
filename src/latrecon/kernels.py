"""The kernels K(t, x)."""

from collections.abc import Callable
from typing import Any, ClassVar, Literal

import numpy as np
from pydantic import PositiveFloat

from latrecon.arrays import Array
from latrecon.errors import LatreconError, unknown_name
from latrecon.grids import Grid
from latrecon.options import BaseOptions, Spec, split_spec, validated

# "pdf": f lives on [0, 1]. "spectrum": f is a density in frequency.
Family = Literal["pdf", "spectrum"]

# A column of K that would pass e^250 is scaled down to it. f is below 1e-100 there either way.
MAX_EXPONENT = 250.0


class Kernel(BaseOptions):
    name: ClassVar[str]
    # K(t) = K(extent - t), so that data are folded.
    symmetric: ClassVar[bool] = False

    @property
    def family(self) -> Family:
        return "spectrum"

    @property
    def domain(self) -> tuple[float, float] | None:
        """The interval that the data integrate over, where the kernel fixes one."""
        return (0.0, 1.0) if self.family == "pdf" else None

    def __call__(self, points: Array, x: Array) -> Array:
        """K as an array of (point, x)."""
        return self.formula(np.asarray(points, float)[:, None], np.asarray(x, float)[None, :])

    def formula(self, t: Array, x: Array) -> Array:
        raise NotImplementedError

    def matrix(self, points: Array, grid: Grid) -> Array:
        """The map from f on the grid to data. A pole on a grid point is represented exactly."""
        return self(points, grid.x) * grid.weight


class _Fourier(Kernel):
    @property
    def family(self) -> Family:
        return "pdf"

    def matrix(self, points: Array, grid: Grid) -> Array:
        """Exact integrals over the bins, so f holds bin averages and may be singular at 0."""
        centres = (grid.edges[1:] + grid.edges[:-1]) / 2
        widths, which = np.unique(grid.weight, return_inverse=True)
        damping = widths * np.sinc(np.outer(points, widths) / (2 * np.pi))
        return self(points, centres) * damping[:, which]


class Cosine(_Fourier):
    """cos(nu x): the real part of an Ioffe-time distribution."""

    name = "cosine"

    def formula(self, t: Array, x: Array) -> Array:
        return np.cos(t * x)


class Sine(_Fourier):
    """sin(nu x): the imaginary part."""

    name = "sine"

    def formula(self, t: Array, x: Array) -> Array:
        return np.sin(t * x)


def _capped_exp(exponent: Array) -> Array:
    excess = np.maximum(exponent.max(axis=0) - MAX_EXPONENT, 0.0)
    return np.exp(exponent - excess)


class Laplace(Kernel):
    """exp(-t x)."""

    name = "laplace"

    def formula(self, t: Array, x: Array) -> Array:
        return _capped_exp(-t * x)


class FiniteExtent(Kernel):
    extent: PositiveFloat
    """The length of the time direction, in the units of the points."""


class Periodic(FiniteExtent):
    """exp(-t x) + exp(-(extent - t) x)."""

    name = "periodic"
    symmetric = True

    def formula(self, t: Array, x: Array) -> Array:
        return _capped_exp(np.logaddexp(-t * x, (t - self.extent) * x))


class Bosonic(FiniteExtent):
    """x cosh(x (t - extent/2)) / sinh(x extent/2), so that f is rho(x)/x."""

    name = "bosonic"
    symmetric = True

    def formula(self, t: Array, x: Array) -> Array:
        size = np.abs(x)
        thermal = np.divide(
            size,
            -np.expm1(-self.extent * size),
            out=np.full(size.shape, 1 / self.extent),
            where=size > 0,
        )
        return thermal * (np.exp(-t * size) + np.exp((t - self.extent) * size))


class Fermionic(FiniteExtent):
    """exp(-t x) / (1 + exp(-extent x))."""

    name = "fermionic"

    def formula(self, t: Array, x: Array) -> Array:
        return np.exp(-t * x - np.logaddexp(0.0, -self.extent * x))


class Custom(Kernel):
    """A user's K(t, x), called with a column of t and a row of x."""

    name = "custom"

    function: Callable[[Any, Any], Any]
    """The kernel."""
    of: Family = "pdf"
    """Whether f is a PDF on [0, 1] or a spectrum."""

    @property
    def family(self) -> Family:
        return self.of

    def formula(self, t: Array, x: Array) -> Array:
        try:
            values = np.broadcast_to(self.function(t, x), (t.size, x.size))
        except (TypeError, ValueError) as error:
            raise LatreconError(
                f"the kernel must take a column of t and a row of x, and broadcast ({error}); "
                "wrap a scalar function in numpy.vectorize"
            ) from error
        if np.iscomplexobj(values):
            raise LatreconError("the kernel is complex; return its real or imaginary part")
        if not np.isfinite(values).all():
            row, column = np.argwhere(~np.isfinite(values))[0]
            raise LatreconError(
                f"the kernel is {values[row, column]} at t = {t[row, 0]:g}, x = {x[0, column]:g}"
            )
        return values.astype(float)

    def matrix(self, points: Array, grid: Grid) -> Array:
        if self.of == "spectrum":
            return super().matrix(points, grid)
        # Gauss nodes avoid the ends, where matching kernels are often singular.
        nodes, weights = np.polynomial.legendre.leggauss(4)
        return grid.weight * sum(
            weight / 2 * self(points, grid.edges[:-1] + grid.weight * (node + 1) / 2)
            for node, weight in zip(nodes, weights, strict=True)
        )


KERNELS: dict[str, type[Kernel]] = {
    kernel.name: kernel for kernel in (Cosine, Sine, Laplace, Periodic, Bosonic, Fermionic, Custom)
}

KernelSpec = Spec | Kernel | Callable[[Any, Any], Any]


def load_kernel(spec: KernelSpec, x: Array | None = None) -> Kernel:
    """A bare callable describes a PDF, unless the grid `x` leaves [0, 1]."""
    if isinstance(spec, Kernel):
        return spec
    if callable(spec):
        is_pdf = x is None or (x.min() >= 0 and x.max() <= 1)
        return Custom(function=spec, of="pdf" if is_pdf else "spectrum")
    name, values = split_spec(spec, "kernel")
    if name.lower() not in KERNELS:
        raise LatreconError(unknown_name("kernel", name, KERNELS))
    return validated(KERNELS[name.lower()], values, f"kernel {name}")
