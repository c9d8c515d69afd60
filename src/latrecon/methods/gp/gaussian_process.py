"""Gaussian priors conditioned on linear data, many at once, and the mixture of the results."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import csr_array
from scipy.special import ndtr, ndtri, softmax

from latrecon.base.arrays import Array
from latrecon.problem.problem import Problem
from latrecon.solvers.linear import leading_svd
from latrecon.solvers.resampling import matching_noise

# Components that hold this share of the weight between them are left out.
DROPPED_WEIGHT = 2e-3


class IndependentData(NamedTuple):
    """The data as independent combinations: rows @ f = values, with the errors `noise`.

    The rows are orthogonal, so exact and loose data can share one Cholesky factorisation.
    """

    rows: Array
    values: Array
    noise: Array

    @classmethod
    def of(
        cls, problem: Problem, matrix: Array, typical: Array, known: Array | float = 0.0
    ) -> "IndependentData":
        """The problem's rows are known + matrix @ f, where f has about the shape `typical`."""
        left, singular, right = leading_svd(problem.whiten(matrix * typical))
        seen = problem.whiten(problem.mean - known) @ left
        return cls(right / typical, seen / singular, 1 / singular)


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

    def __init__(self, priors: Priors, data: IndependentData) -> None:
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
        miss = data.values - priors.mean @ data.rows.T
        # (component, row): the whitened miss of the data by the prior's mean.
        self.innovation = (self.whitener @ miss[..., None])[..., 0]
        log_volume = np.log(np.einsum("kii->ki", factor) / data.noise).sum(axis=1)
        self.log_weight = priors.log_weight - log_volume - (self.innovation**2).sum(axis=1) / 2

    @cached_property
    def gain(self) -> Array:
        """(component, row, mode): the change in z for each unit of innovation."""
        return self.whitener @ self.response

    def curves(self, z: Array, which: np.ndarray) -> Array:
        """f - mean for z of (component, any, mode)."""
        priors = self.priors
        nodes, modes = priors.root.shape
        smooth = (z[..., :modes].reshape(-1, modes) @ priors.root.T).reshape(*z.shape[:2], nodes)
        return smooth * priors.envelope[which, None] + z[..., modes:] @ priors.shifts[which]

    def moments(self, which: np.ndarray) -> tuple[Array, ...]:
        """The mean and variance at each node, and three arrays that the noise's share needs.

        With the data in units of their noise, these are the mean's response to them (row, node),
        its residual (row), and the residual's response (row, row).
        """
        priors = self.priors
        gain = self.curves(self.gain[which], which)
        mean = priors.mean[which] + (self.innovation[which, None] @ gain)[:, 0]
        before = priors.envelope[which] ** 2 * (priors.root**2).sum(axis=1)
        before += (priors.shifts[which] ** 2).sum(axis=1)
        after = np.maximum(before - np.einsum("krn,krn->kn", gain, gain), 1e-14 * before)
        seen = self.whitener[which] * self.data.noise
        residual = (self.innovation[which, None] @ seen)[:, 0]
        return mean, after, seen.mT @ gain, residual, seen.mT @ seen

    def draws(self, which: np.ndarray, rng: np.random.Generator) -> tuple[Array, Array]:
        """A draw of the prior, corrected by its own miss of the data, is one of the posterior.

        Gives the curves, and their residuals in units of the noise.
        """
        gain, seen = self.gain[which], self.whitener[which] * self.data.noise
        z = rng.standard_normal((which.size, 1, gain.shape[2]))
        noise = rng.standard_normal((which.size, 1, gain.shape[1]))
        miss = self.innovation[which, None] - z @ gain.mT - noise @ seen.mT
        curves = self.priors.mean[which] + self.curves(z + miss @ gain, which)[:, 0]
        return curves, (noise + miss @ seen)[:, 0]


class Mixture:
    """The posterior at the nodes, with every component weighted by its evidence."""

    def __init__(self, groups: list[Posteriors]) -> None:
        self.groups = groups
        weight = softmax(np.concatenate([group.log_weight for group in groups]))
        order = np.argsort(weight)
        kept = np.sort(order[np.cumsum(weight[order]) > DROPPED_WEIGHT])
        self.weight = weight[kept] / weight[kept].sum()
        starts = np.cumsum([0, *(group.log_weight.size for group in groups)])
        self.group = np.searchsorted(starts, kept, side="right") - 1
        self.member = kept - starts[self.group]
        parts = [groups[g].moments(self.member[self.group == g]) for g in np.unique(self.group)]
        self.means, self.variances, responses, residuals, residual_responses = map(
            np.concatenate, zip(*parts, strict=True)
        )
        self.mean = self.weight @ self.means
        self.variance = self.weight @ (self.variances + (self.means - self.mean) ** 2)
        self.residual = self.weight @ residuals
        # The data move each component, and also shift the weight to those that then fit better.
        shifts = (self.residual - residuals).T * self.weight
        # (row, node): the change of the mean for each unit of noise.
        self.response = np.tensordot(self.weight, responses, 1) + shifts @ (self.means - self.mean)
        # (row, row): the same for the fit of the data. It is also that fit's posterior covariance.
        self.hat = np.eye(self.residual.size) - np.tensordot(self.weight, residual_responses, 1)
        self.hat += shifts @ (self.residual - residuals)
        self.noise_variance = np.minimum((self.response**2).sum(axis=0), self.variance)

    @property
    def prior_chi2(self) -> float:
        """The least chi^2 of the data against a component's prior, spread included."""
        return float(min((group.innovation**2).sum(axis=1).min() for group in self.groups))

    @property
    def directions(self) -> int:
        """The degrees of freedom of `prior_chi2`."""
        return self.groups[0].data.values.size

    @property
    def parameters(self) -> float:
        """The effective number of fitted parameters."""
        return float(self.hat.trace())

    def leading(self, names: list[str]) -> str:
        """The most probable of the groups' names. Groups of one name count together."""
        distinct, which = np.unique(names, return_inverse=True)
        return str(distinct[np.bincount(which[self.group], self.weight).argmax()])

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

    def draws(self, count: int, seed: int) -> tuple[Array, Array]:
        """Draws of the posterior, and the part of each that the noise causes."""
        rng = np.random.default_rng(seed)
        picked = np.searchsorted(np.cumsum(self.weight), (np.arange(count) + 0.5) / count)
        group, member = self.group[picked], self.member[picked]
        parts = [self.groups[g].draws(member[group == g], rng) for g in np.unique(group)]
        order = rng.permutation(count)
        curves, residuals = (np.concatenate(part)[order] for part in zip(*parts, strict=True))
        variance, axes = np.linalg.eigh(self.hat)
        fits = (self.residual - residuals) @ axes
        return curves, matching_noise(fits, variance, rng) @ axes.T @ self.response


class Fit(NamedTuple):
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
