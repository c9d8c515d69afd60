"""The best fit of a model from many starts, and its refits to perturbed data."""

import numpy as np

from latrecon.base.arrays import Array
from latrecon.methods.model.assembly import Model
from latrecon.methods.model.fitting import Fits, Fitter
from latrecon.problem.fit_quality import chi2_quantile
from latrecon.solvers.resampling import unit_noise

# Each start is the best of this many random shapes.
_CANDIDATES = 12
# The most steps for all starts, for the best of them, and for a refit.
_SEARCH_STEPS, _FINAL_STEPS, _REFIT_STEPS = 20, 200, 25
# A fit ends when a step promises less than this in chi^2: 1e-4 errors, or 0.1 for a refit.
_CONVERGED, _ROUGHLY = 1e-8, 1e-2
# While a fit is on a bound or has a p-value below this, the search goes on, for so many rounds.
_DOUBTFUL, _ROUNDS = 0.05, 3
# A parameter without bounds is taken to range over this many times its size.
_OPEN_RANGE = 10.0
# Unit columns of finite differences are dependent below this singular value.
_SINGULAR = 3e-8


class Search:
    def __init__(self, model: Model, starts: int, seed: int) -> None:
        self.model, self.seed, self.problem = model, seed, model.space.problem
        centre, width = np.array([one.prior or (0.0, np.inf) for one in model.parameters]).T
        self.fitter = Fitter(model, model.free / width)
        self.target = np.append(self.problem.white_mean, centre * self.fitter.stiffness)
        rng, found = np.random.default_rng(seed), []
        for turn in range(_ROUNDS):
            candidates = model.starts(starts * _CANDIDATES, rng)
            if turn:
                # In half of them one piece tries its luck elsewhere, and the others stay.
                stays = model.piece_of != rng.integers(len(model.pieces), size=(len(candidates), 1))
                candidates[::2] = np.where(stays, self.best.values, candidates)[::2]
            found.append(self._descended(candidates, starts))
            self.minima = Fits(*map(np.concatenate, zip(*found, strict=True)))
            self.best: Fits = self.minima.take([int(self.minima.chi2.argmin())])
            good = self.best.chi2[0] < chi2_quantile(self.problem, _DOUBTFUL)
            if (good and not self.on_bound.any()) or not self.fitter.moving.size:
                break
        fits, blocked = self.fitter.descend(self.best, self.target[None], _FINAL_STEPS, _CONVERGED)
        if blocked[0]:
            raise model.not_finite()
        self.best = self.fitter.at(model.ordered(fits.values[0])[None], self.target)

    def _descended(self, candidates: Array, starts: int) -> Fits:
        _, first = np.unique(candidates[:, ~self.model.linear], axis=0, return_index=True)
        fits = self.fitter.at(candidates[np.sort(first)], self.target)
        if np.isinf(fits.chi2).all():
            raise self.model.not_finite()
        # The first holds the user's starts.
        fits = fits.take(np.union1d([0], np.argsort(fits.chi2)[: starts - 1]))
        targets = np.tile(self.target, (starts, 1))
        return self.fitter.descend(fits, targets, _SEARCH_STEPS, _ROUGHLY)[0]

    @property
    def on_bound(self) -> np.ndarray:
        values, model = self.best.values[0], self.model
        return model.free & ((values <= model.low) | (values >= model.high))

    def determination(self) -> tuple[float, np.ndarray]:
        """How many parameters the measured rows fix, and which parameters nothing fixes."""
        model, exact = self.model, self.problem.whiten.exact
        slopes = np.zeros((self.target.size, model.free.size))
        slopes[:, model.linear] = self.best.columns[0]
        slopes[:, self.fitter.moving] = self.fitter.slopes(self.best)[0]
        slopes, loose = slopes[:, model.free], np.zeros(model.free.size, bool)
        # An exact row would outweigh all others, and make the columns look alike.
        slopes[: exact.size][exact] *= 1 if exact.all() else 1e-4
        size = np.linalg.norm(slopes, axis=0)
        left, singular, right = np.linalg.svd(slopes / np.where(size, size, 1), full_matrices=False)
        fixed = singular > _SINGULAR
        loose[model.free] = np.linalg.norm(right[~fixed], axis=0) > 1e-2
        return float(np.sum(left[: exact.size][~exact][:, fixed] ** 2)), loose

    def refits(self, count: int) -> Array:
        """(count, parameter) fits to data and priors with fresh noise.

        Each is also drawn to a random point of a shape's range, by a prior as wide as that range.
        That moves nothing which the data fix, and spreads whatever they leave open.
        """
        model, best, stiffness = self.model, self.best.values[0], self.fitter.stiffness
        noisy = np.append(~self.problem.whiten.exact, stiffness > 0)
        targets = np.tile(self.target, (count, 1))
        if noisy.any():
            targets[:, noisy] += unit_noise(count, int(noisy.sum()), self.seed)
        # Each starts from the minimum that suits its data best.
        found = Fits(*map(np.concatenate, zip(self.best, self.minima, strict=True)))
        costs = found.chi2 - 2 * (targets - self.target) @ np.nan_to_num(found.residual).T
        values = found.values[costs.argmin(axis=1)]

        reach = _OPEN_RANGE * (np.abs(best) + model.space.resolution)
        low = np.where(np.isfinite(model.low), model.low, best - reach)
        high = np.where(np.isfinite(model.high), model.high, best + reach)
        weak = (model.free & ~model.linear & (stiffness == 0)) / (high - low)
        centres = np.random.default_rng(self.seed).uniform(low, high, values.shape)
        targets[:, -best.size :] += weak * centres
        fitter = Fitter(model, stiffness + weak)
        fits, _ = fitter.descend(fitter.at(values, targets), targets, _REFIT_STEPS, _ROUGHLY)
        effect = np.zeros(best.size)
        effect[model.linear] = np.sum((self.best.columns[0] * best[model.linear]) ** 2, axis=0)
        return model.matched(fits.values, best, effect)
