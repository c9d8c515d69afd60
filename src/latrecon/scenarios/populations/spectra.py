"""The families of spectra, in lattice units. docs/calibration.md has their ranges."""

from collections.abc import Callable
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from latrecon.base.arrays import Array
from latrecon.base.quadrature import gauss_rule
from latrecon.scenarios.base import Peak
from latrecon.scenarios.distribution import Distribution
from latrecon.scenarios.populations.members import CUTOFF

# 1/T of the thermal families.
EXTENT = 32.0
# A peakless continuum rises up to here. Its end changes D(1) by less than 1e-6, so no data see it.
FAR_CUTOFF = 20.0
# A two-sided spectrum has died out at this distance from zero.
BAND_EDGE = 2.5


class Spectrum(NamedTuple):
    distribution: Distribution
    # The peaks that have a width. The poles are the distribution's.
    broad: tuple[Peak, ...] = ()


def _panels(start: float) -> Array:
    """Graded towards `start`, where a threshold has its square root."""
    return np.concatenate(
        [[start], start + np.geomspace(1e-8, 0.01, 20)[:-1], np.linspace(start + 0.01, CUTOFF, 400)]
    )


def _panels_from_zero(start: float) -> Array:
    return np.union1d(np.linspace(0.0, start, 100), _panels(start))


def _log_uniform(rng: Generator, low: float, high: float) -> float:
    return low * (high / low) ** rng.random()


def _velocity(start: float, x: Array) -> Array:
    """Two-body phase space above the threshold `start`."""
    return np.sqrt(np.maximum(1 - (start / x) ** 2, 0.0))


def _continuum(
    start: float, rng: Generator, powers: tuple[float, float] = (0.5, 2.0)
) -> Callable[[Array], Array]:
    """Phase space times a power. The lattice's cutoff bends it over, above the scored window."""
    height, power, end = rng.uniform(0.5, 2.0), rng.uniform(*powers), rng.uniform(2.5, 3.0)
    return lambda x: height * _velocity(start, x) * x**power * np.exp(-((x / end) ** 6))


def _lorentzian(peak: Peak, x: Array) -> Array:
    return peak.weight / np.pi * peak.width / ((x - peak.position) ** 2 + peak.width**2)


def resonance(rng: Generator) -> Spectrum:
    start, mass, width = rng.uniform(0.15, 0.35), rng.uniform(0.5, 1.0), rng.uniform(0.04, 0.15)
    background, peak = _continuum(start, rng), Peak(mass, rng.uniform(0.3, 1.0), width)

    def function(x: Array) -> Array:
        return background(x) * (1 + _lorentzian(peak, x) / background(np.array(mass)))

    return Spectrum(Distribution(function, _panels(start)), (peak,))


def threshold(rng: Generator) -> Spectrum:
    """A continuum, in half of the truths with a bound state below it."""
    start = rng.uniform(0.3, 0.8)
    bound = Peak(start * rng.uniform(0.4, 0.8), rng.uniform(0.1, 0.5))
    below = (bound,) if rng.random() < 0.5 else ()
    return Spectrum(Distribution(_continuum(start, rng), _panels(start), below))


def transport(rng: Generator) -> Spectrum:
    width, weight = rng.uniform(0.03, 0.2), rng.uniform(0.1, 0.5)
    peak, start = Peak(0.0, weight, width), rng.uniform(0.5, 1.0)
    background = _continuum(start, rng)

    def function(x: Array) -> Array:
        return 2 * _lorentzian(peak, x) + background(x)

    return Spectrum(Distribution(function, _panels_from_zero(start)), (peak,))


def poles(rng: Generator) -> Spectrum:
    positions = rng.uniform(0.2, 0.5) + np.cumsum([0.0, *rng.uniform(0.2, 0.6, 4)])
    return Spectrum(Distribution(poles=tuple(map(Peak, positions, rng.uniform(0.2, 1.0, 5)))))


def close_levels(rng: Generator) -> Spectrum:
    """Three levels as close as two hadrons' in a box of 3 to 5 fm, and three sparser ones."""
    gaps = [0.0, *rng.uniform(0.04, 0.15, 2), *rng.uniform(0.15, 0.5, 3)]
    weights = [_log_uniform(rng, 0.1, 1.0) for _ in gaps]
    levels = map(Peak, rng.uniform(0.3, 0.6) + np.cumsum(gaps), weights)
    return Spectrum(Distribution(poles=tuple(levels)))


def meson(rng: Generator) -> Spectrum:
    """A point source's ground state and radial excitation, below the free quarks' x^2."""
    mass = rng.uniform(0.15, 0.6)
    excited = mass + rng.uniform(0.2, 0.4)
    start = excited + rng.uniform(0.05, 0.25)
    # By duality, each state holds about the weight that x^2 has over the range that it stands for.
    shares = np.diff(np.array([0.0, (mass + excited) / 2, start]) ** 3) / 3
    states = tuple(map(Peak, (mass, excited), shares * rng.uniform(0.5, 1.5, 2)))
    return Spectrum(Distribution(_continuum(start, rng, (2.0, 2.0)), _panels(start), states))


def melting(rng: Generator) -> Spectrum:
    """Quarkonium in a plasma. As it heats, the peak broadens and fades, and the threshold nears."""
    heat, mass = rng.random(), rng.uniform(0.4, 0.7)
    width = 0.015 * 8**heat
    start = mass + width / 2 + 0.3 * (1 - heat)
    peak = Peak(mass, rng.uniform(0.15, 0.3) * (1 - 0.6 * heat), width)
    background, panels = _continuum(start, rng, (0.5, 1.0)), _panels_from_zero(start)

    def shape(x: Array) -> Array:
        # A thermal peak is a Lorentzian only within a few widths of its centre.
        return _lorentzian(peak, x) * np.exp(-(((x - mass) / (4 * width)) ** 4))

    nodes, weights = gauss_rule(panels, 10)
    height = peak.weight / (shape(nodes) @ weights)
    return Spectrum(Distribution(lambda x: height * shape(x) + background(x), panels), (peak,))


def peakless(rng: Generator) -> Spectrum:
    """A continuum that never falls. Its onset is sharp or rounded; a second channel may open."""
    start, height, power = rng.uniform(0.25, 0.7), rng.uniform(0.5, 2.0), rng.uniform(0.0, 2.0)
    rounding = rng.uniform(0.03, 0.1) if rng.random() < 0.5 else 0.0
    second, share = start + rng.uniform(0.2, 0.6), max(rng.uniform(-1.0, 1.0), 0.0)

    def function(x: Array) -> Array:
        onset = (1 + np.tanh((x - start) / rounding)) / 2 if rounding else _velocity(start, x)
        return height * x**power * (onset + share * _velocity(second, x))

    first = _panels_from_zero(start) if rounding else _panels(start)
    edges = [first[first < second], _panels(second), np.linspace(CUTOFF, FAR_CUTOFF, 40)[1:]]
    return Spectrum(Distribution(function, np.concatenate(edges)))


def narrow_transport(rng: Generator) -> Spectrum:
    """rho/x of a vector current: a Drude peak, and the pairs of light or of heavy free quarks."""
    temperature = 1 / EXTENT
    # Free massless quarks have the weight pi T^2 at x = 0.
    weight = np.pi * temperature**2 * rng.uniform(0.5, 1.2)
    peak = Peak(0.0, weight, temperature * _log_uniform(rng, 0.3, 6.0))
    start = temperature * rng.uniform(4.0, 12.0) if rng.random() < 0.5 else 0.0
    height, end = 3 / (2 * np.pi) * rng.uniform(1.0, 1.3), rng.uniform(2.5, 3.0)

    def function(x: Array) -> Array:
        pairs = x * np.tanh(x / (4 * temperature)) * (_velocity(start, x) if start else 1.0)
        return 2 * _lorentzian(peak, x) + height * pairs * np.exp(-((x / end) ** 6))

    panels = np.union1d(_panels_from_zero(start), np.linspace(0.0, 4 * peak.width, 17))
    return Spectrum(Distribution(function, panels), (peak,))


def thermal(rng: Generator) -> Spectrum:
    """A fermion's two or three broad bands, of unit weight in all. They are skewed, and overlap."""
    count = rng.integers(2, 4)
    centres = np.linspace(-0.5, 0.5, count) + rng.uniform(-0.25, 0.25, count)
    widths, skews = rng.uniform(0.12, 0.3, count), rng.uniform(-1.0, 1.0, count)
    shares = rng.uniform(0.3, 1.0, count)
    heights = shares / shares.sum() / (np.sqrt(2 * np.pi) * widths)

    def function(x: Array) -> Array:
        u = (x[..., None] - centres) / widths
        return (np.exp(-(u**2) / 2) * (1 + np.tanh(skews * u))) @ heights

    distribution = Distribution(function, np.linspace(-BAND_EDGE, BAND_EDGE, 201))
    return Spectrum(distribution, _maxima(function, np.linspace(-BAND_EDGE, BAND_EDGE, 5001)))


def _maxima(function: Callable[[Array], Array], x: Array) -> tuple[Peak, ...]:
    """Bands that overlap make one peak, which reaches from one minimum to the next."""
    f, step = function(x), x[1] - x[0]
    minima = 1 + np.flatnonzero((f[1:-1] < f[:-2]) & (f[1:-1] < f[2:]))
    peaks = []
    for low, high in pairwise([0, *minima, x.size]):
        own = f[low:high]
        width = step * np.count_nonzero(own > own.max() / 2) / 2
        peaks.append(Peak(x[low + own.argmax()], step * own.sum(), width))
    return tuple(peaks)
