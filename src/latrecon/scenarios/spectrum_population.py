"""Seeded spectra in ten families, each on a lattice that suits it. See docs/calibration.md."""

from collections.abc import Callable
from typing import Literal, NamedTuple

import numpy as np
from numpy.random import Generator

from latrecon.base.arrays import Array
from latrecon.problem.kernels import Bosonic, Fermionic, Kernel, Laplace, Periodic
from latrecon.scenarios.base import Truth
from latrecon.scenarios.distribution import truth_of
from latrecon.scenarios.populations import spectra
from latrecon.scenarios.populations.members import CUTOFF, MemberOptions
from latrecon.scenarios.populations.spectra import BAND_EDGE, EXTENT, FAR_CUTOFF, Spectrum

FAMILY = "spectrum"
POPULATION = True

GRID_SIZE = 600


class Lattice(NamedTuple):
    """By default a cold one. More points make it finer in time, and no longer."""

    kernel: Kernel = Laplace()
    # The time furthest from the source.
    reach: float = 32.0
    grid: Array = np.linspace(0.0, CUTOFF, GRID_SIZE)
    window: tuple[float, float] = (0.2, 1.4)

    def times(self, n_points: int, nu_max: float | None) -> Array:
        if self.kernel.two_sided:
            # Particles decay from one end, and holes from the other.
            return 2 * self.reach * np.arange(n_points) / n_points
        return self.reach * np.arange(1, n_points + 1) / n_points


def _graded(knee: float, end: float) -> Array:
    """A grid that is even below `knee`, and geometric above."""
    return knee * np.sinh(np.linspace(0.0, np.arcsinh(end / knee), GRID_SIZE))


_BOTH_SIDES = np.linspace(-BAND_EDGE, BAND_EDGE, GRID_SIZE + 1)
FORMS: dict[str, tuple[Callable[[Generator], Spectrum], Lattice]] = {
    "resonance": (spectra.resonance, Lattice()),
    "threshold": (spectra.threshold, Lattice()),
    "transport": (spectra.transport, Lattice(window=(0.0, 1.4))),
    "poles": (spectra.poles, Lattice()),
    "close_levels": (spectra.close_levels, Lattice()),
    "meson": (spectra.meson, Lattice(Periodic(extent=64.0), window=(0.1, 1.4))),
    "melting": (spectra.melting, Lattice(reach=24.0)),
    "peakless": (spectra.peakless, Lattice(grid=_graded(1.2, FAR_CUTOFF))),
    "narrow_transport": (
        spectra.narrow_transport,
        Lattice(Bosonic(extent=EXTENT), EXTENT / 2, _graded(0.2, CUTOFF), (0.0, 0.6)),
    ),
    "thermal": (
        spectra.thermal,
        Lattice(Fermionic(extent=EXTENT), EXTENT / 2, _BOTH_SIDES, (-1.0, 1.0)),
    ),
}


class Options(MemberOptions):
    form: (
        Literal[
            "resonance",
            "threshold",
            "transport",
            "poles",
            "close_levels",
            "meson",
            "melting",
            "peakless",
            "narrow_transport",
            "thermal",
        ]
        | None
    ) = None
    """One family for every index."""


def member(options: MemberOptions, form: str | None = None) -> tuple[Spectrum, str]:
    form = form or list(FORMS)[options.index % len(FORMS)]
    return FORMS[form][0](options.generator("spectrum")), form


def truth(options: Options) -> Truth:
    (distribution, broad), form = member(options, options.form)
    lattice = FORMS[form][1]
    return truth_of(
        distribution,
        lattice.kernel,
        grid=lattice.grid,
        points=lattice.times,
        window=lattice.window,
        peaks=tuple(sorted(distribution.poles + broad)),
        noise_span=lattice.reach,
        smearing_unit=1.0,
        attrs={"form": form},
    )
