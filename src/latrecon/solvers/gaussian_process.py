"""Gaussian priors conditioned on linear data, many at once, and the mixture of the results."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import csr_array
from scipy.special import ndtr, ndtri, softmax

from latrecon.arrays import Array
from latrecon.errors import LatreconError
from latrecon.problem import Problem

# Components that hold this share of the weight between them are left out.
NEGLIGIBLE = 2e-3


class Measurements(NamedTuple):
    """The data as independent combinations: rows @ f = values, with the errors `noise`.

    The rows are orthogonal, so exact and loose data can share one Cholesky factorisation.
    """

    rows: Array
    values: Array
    noise: Array

    @classmethod
    def of(
        cls, problem: Problem, matrix: Array, typical: Array, known: Array | float = 0.0
    ) -> "Measurements":
        """The problem's rows are known + matrix @ f, where f has about the shape `typical`."""
        left, singular, right = np.linalg.svd(problem.whiten(matrix * typical), full_matrices=False)
        kept = singular > 1e-15 * singular[0]
        if not kept.any():
            raise LatreconError("the kernel is zero at all of these points; check it and the grid")
        left, singular = left[:, kept], singular[kept]
        seen = problem.whiten(problem.mean - known) @ left
        return cls(right[kept] / typical, seen / singular, 1 / singular)


@dataclass(frozen=True)
class Priors:
    """Component k is f = mean[k] + envelope[k] * (root @ z) + z' @ shifts[k], for unit normal z."""

    # (component,)
    log_weight: Array
    # (component, node)
    mean: Array
    envelope: Array
    # (node, mode)
    root: Array
    # (component, shift, node)
    shifts: Array


class Posteriors:
    """Each component given the data. Arrays begin with the component's axis."""

    def __init__(self, priors: Priors, data: Measurements) -> None:
        self.priors, self.data = priors, data
        count, (size, nodes) = priors.log_weight.size, data.rows.shape
        smooth = (data.rows * priors.envelope[:, None]).reshape(-1, nodes) @ priors.root
        shifted = (priors.shifts @ data.rows.T).mT
        # (component, row, mode): what each z adds to the data.
        self.response = np.concatenate([smooth.reshape(count, size, -1), shifted], axis=2)
        gram = self.response @ self.response.mT
        diagonal = np.einsum("kii->ki", gram)
        diagonal[:] = (diagonal + data.noise**2) * (1 + 1e-14)
        factor = np.linalg.cholesky(gram)
        self.whitener = np.linalg.inv(factor)
        self.surprise = (self.whitener @ (data.values - priors.mean @ data.rows.T)[..., None])[
            ..., 0
        ]
        log_volume = np.log(np.einsum("kii->ki", factor) / data.noise).sum(axis=1)
        self.log_weight = priors.log_weight - log_volume - (self.surprise**2).sum(axis=1) / 2

    @cached_property
    def gain(self) -> Array:
        """(component, row, mode): the change in z for each unit of surprise."""
        return self.whitener @ self.response

    def curves(self, z: Array, which: np.ndarray) -> Array:
        """f - mean for z of (component, any, mode)."""
        priors = self.priors
        nodes, modes = priors.root.shape
        smooth = (z[..., :modes].reshape(-1, modes) @ priors.root.T).reshape(*z.shape[:2], nodes)
        return smooth * priors.envelope[which, None] + z[..., modes:] @ priors.shifts[which]

    def moments(self, which: np.ndarray) -> Array:
        """The mean, the variance, and the part of it that the noise causes, at each node."""
        priors = self.priors
        gain = self.curves(self.gain[which], which)
        mean = priors.mean[which] + (self.surprise[which, None] @ gain)[:, 0]
        before = priors.envelope[which] ** 2 * (priors.root**2).sum(axis=1)
        before += (priors.shifts[which] ** 2).sum(axis=1)
        after = np.maximum(before - np.einsum("krn,krn->kn", gain, gain), 1e-14 * before)
        noise = (self.whitener[which] * self.data.noise).mT @ gain
        return np.array([mean, after, np.einsum("krn,krn->kn", noise, noise)])

    def draws(self, which: np.ndarray, rng: np.random.Generator) -> Array:
        """A draw of the prior, corrected by its own miss of the data, is one of the posterior.

        Gives (component, 2, node): the draw, and the part of it that the noise causes.
        """
        gain = self.gain[which]
        z = rng.standard_normal((which.size, 1, gain.shape[2]))
        noise = rng.standard_normal((which.size, 1, gain.shape[1])) * self.data.noise
        shift = -noise @ self.whitener[which].mT
        miss = self.surprise[which, None] - z @ gain.mT + shift
        curves = self.curves(np.concatenate([z + miss @ gain, shift @ gain], axis=1), which)
        curves[:, 0] += self.priors.mean[which]
        return curves

    def parameters(self, which: np.ndarray) -> Array:
        """The trace of the map from the data to their fit: the effective number of parameters."""
        return self.data.noise.size - ((self.whitener[which] * self.data.noise) ** 2).sum((1, 2))


class Mixture:
    """The posterior at the nodes, with every component weighted by its evidence."""

    def __init__(self, groups: list[Posteriors]) -> None:
        self.groups = groups
        weight = softmax(np.concatenate([group.log_weight for group in groups]))
        order = np.argsort(weight)
        kept = np.sort(order[np.cumsum(weight[order]) > NEGLIGIBLE])
        self.weight = weight[kept] / weight[kept].sum()
        starts = np.cumsum([0, *(group.log_weight.size for group in groups)])
        self.group = np.searchsorted(starts, kept, side="right") - 1
        self.member = kept - starts[self.group]
        parts = [groups[g].moments(self.member[self.group == g]) for g in np.unique(self.group)]
        self.means, self.variances, noise = np.concatenate(parts, axis=1)
        self.mean = self.weight @ self.means
        self.variance = self.weight @ (self.variances + (self.means - self.mean) ** 2)
        self.noise_variance = np.minimum(self.weight @ noise, self.variance)

    @property
    def tension(self) -> float:
        """The least chi^2 of the data against a component's prior, spread included."""
        return float(min((group.surprise**2).sum(axis=1).min() for group in self.groups))

    @property
    def directions(self) -> int:
        """The degrees of freedom of `tension`."""
        return self.groups[0].data.values.size

    @property
    def parameters(self) -> float:
        """The effective number of fitted parameters, averaged over the components."""
        counts = [
            self.groups[g].parameters(self.member[self.group == g]) for g in np.unique(self.group)
        ]
        return float(self.weight @ np.concatenate(counts))

    @property
    def shares(self) -> Array:
        """The posterior probability of each group."""
        return np.bincount(self.group, self.weight, len(self.groups)).astype(float)

    def quantiles(self, shares: Array) -> Array:
        """(share, node), by Newton's method on the normal score, within a shrinking bracket."""
        spread = np.sqrt(self.variance)
        wanted = ndtri(shares)[:, None]
        if self.weight.size == 1:
            return self.mean + wanted * spread
        unit = np.where(spread > 0, spread, 1.0)
        centres = ((self.means - self.mean) / unit).T
        slopes = 1 / np.maximum(np.sqrt(self.variances) / unit, 1e-12).T
        # Cantelli's inequality bounds a quantile by the mean and the variance.
        odds = np.repeat(np.sqrt(shares / (1 - shares)), unit.size)
        low, high = -1 / odds, odds
        wanted, node = np.repeat(wanted, unit.size), np.tile(np.arange(unit.size), shares.size)
        place, active = wanted.copy(), np.arange(node.size)
        for _ in range(50):
            at, slope = place[active], slopes[node[active]]
            z = (at[:, None] - centres[node[active]]) * slope
            score = ndtri(np.clip(ndtr(z) @ self.weight, 1e-12, 1 - 1e-12))
            rate = (np.exp(-np.minimum(z * z, 200.0) / 2) * slope) @ self.weight
            miss = score - wanted[active]
            low[active] = np.where(miss < 0, at, low[active])
            high[active] = np.where(miss > 0, at, high[active])
            step = at - miss * np.exp(-(score**2) / 2) / rate
            inside = (step >= low[active]) & (step <= high[active])
            place[active] = np.where(inside, step, (low[active] + high[active]) / 2)
            active = active[~inside | (np.abs(miss) > 1e-2)]
            if not active.size:
                break
        return self.mean + place.reshape(shares.size, -1) * spread

    def draws(self, count: int, seed: int) -> Array:
        """(2, draw, node): draws of the posterior, and the part of each that the noise causes."""
        rng = np.random.default_rng(seed)
        picked = np.searchsorted(np.cumsum(self.weight), (np.arange(count) + 0.5) / count)
        group, member = self.group[picked], self.member[picked]
        curves = [self.groups[g].draws(member[group == g], rng) for g in np.unique(group)]
        return rng.permutation(np.concatenate(curves)).swapaxes(0, 1)


class Model(NamedTuple):
    """A posterior at the nodes, and the maps from there to the grid and to the problem's rows."""

    mixture: Mixture
    to_grid: csr_array
    matrix: Array
    diagnostics: dict[str, Any]
    # `to_grid` only interpolates, and neither averages nor rescales.
    interpolates: bool = False

    def spread(self, variance: Array) -> Array:
        """The standard deviation on the grid. A variance is the smoother curve to interpolate."""
        if self.interpolates:
            return np.sqrt(np.abs(self.to_grid @ variance))
        return np.abs(self.to_grid @ np.sqrt(variance))
