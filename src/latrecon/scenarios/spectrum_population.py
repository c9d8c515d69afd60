"""Seeded spectra in lattice units, in four families. docs/calibration.md has the ranges."""

from collections.abc import Callable

import numpy as np
from numpy.random import Generator

from latrecon.base.arrays import Array
from latrecon.problem.kernels import Laplace
from latrecon.scenarios.base import Peak, Truth
from latrecon.scenarios.distribution import Distribution, truth_of
from latrecon.scenarios.populations.members import CUTOFF, MemberOptions

FAMILY = "spectrum"
POPULATION = True
Options = MemberOptions

LAST_TIME = 32.0
GRID_SIZE = 600
WINDOW = (0.2, 1.4)


def _panels(start: float) -> Array:
    """Graded towards `start`, where a threshold has its square root."""
    return np.concatenate(
        [[start], start + np.geomspace(1e-8, 0.01, 20)[:-1], np.linspace(start + 0.01, CUTOFF, 400)]
    )


def _continuum(start: float, rng: Generator) -> Callable[[Array], Array]:
    """Two-body phase space times a power, which the lattice's cutoff ends smoothly."""
    height, power, end = rng.uniform(0.5, 2.0), rng.uniform(0.0, 2.0), rng.uniform(2.0, 3.0)

    def function(x: Array) -> Array:
        velocity = np.sqrt(np.maximum(1 - (start / x) ** 2, 0.0))
        return height * velocity * x**power * np.exp(-((x / end) ** 6))

    return function


def _poles(rng: Generator) -> Distribution:
    positions = rng.uniform(0.2, 0.5) + np.cumsum([0.0, *rng.uniform(0.2, 0.6, 4)])
    return Distribution(poles=tuple(map(Peak, positions, rng.uniform(0.2, 1.0, 5))))


def _resonance(rng: Generator) -> Distribution:
    start, mass, width = rng.uniform(0.15, 0.35), rng.uniform(0.5, 1.0), rng.uniform(0.04, 0.15)
    background, weight = _continuum(start, rng), rng.uniform(0.3, 1.0)

    def function(x: Array) -> Array:
        peak = weight / np.pi * width / ((x - mass) ** 2 + width**2)
        return background(x) * (1 + peak / background(np.array(mass)))

    return Distribution(function, _panels(start))


def _threshold(rng: Generator) -> Distribution:
    """A continuum, in half of the truths with a bound state below it."""
    start = rng.uniform(0.3, 0.8)
    bound = Peak(start * rng.uniform(0.4, 0.8), rng.uniform(0.1, 0.5))
    poles = (bound,) if rng.random() < 0.5 else ()
    return Distribution(_continuum(start, rng), _panels(start), poles)


def _transport(rng: Generator) -> Distribution:
    width, weight = rng.uniform(0.03, 0.2), rng.uniform(0.1, 0.5)
    start = rng.uniform(0.5, 1.0)
    background = _continuum(start, rng)

    def function(x: Array) -> Array:
        return 2 * weight / np.pi * width / (x**2 + width**2) + background(x)

    return Distribution(function, np.append(np.linspace(0.0, start, 100)[:-1], _panels(start)))


FORMS = {"resonance": _resonance, "threshold": _threshold, "transport": _transport, "poles": _poles}


def _times(n_points: int, nu_max: float | None) -> Array:
    return LAST_TIME * np.arange(1, n_points + 1) / n_points


def member(options: Options) -> tuple[Distribution, str]:
    form = list(FORMS)[options.index % len(FORMS)]
    return FORMS[form](options.generator("spectrum")), form


def truth(options: Options) -> Truth:
    distribution, form = member(options)
    return truth_of(
        distribution,
        Laplace(),
        grid=np.linspace(0.0, CUTOFF, GRID_SIZE),
        points=_times,
        window=WINDOW,
        noise_span=LAST_TIME,
        attrs={"form": form},
    )
