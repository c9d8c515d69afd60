"""A posterior over sums of poles, peaks and thresholds, whose number and kinds are unknown."""

from typing import TYPE_CHECKING

import numpy as np
from pydantic import Field, NonNegativeInt

from latrecon.base.arrays import Array
from latrecon.base.errors import LatreconError
from latrecon.estimate import LEVELS, Estimate
from latrecon.methods.mixture.mean_curve import mean_masses
from latrecon.methods.mixture.response import response_of
from latrecon.options import BaseOptions
from latrecon.problem.problem import Problem
from latrecon.solvers.least_squares import LeastSquares, fitting_system
from latrecon.solvers.linear import meet_exact_rows
from latrecon.solvers.positive_fit import best_positive_fit
from latrecon.solvers.resampling import check_draws, noise_parts

if TYPE_CHECKING:
    from latrecon.methods.mixture.sampler import Run, Sampler

FAMILIES = ("spectrum",)

# Chains that disagree by more than the first R-hat run for as long again. Beyond the second, where
# a chain has seen under a quarter of the variance, they go on doubling, at most so often.
GOOD_R_HAT, WORST_R_HAT, MOST_DOUBLINGS = 1.4, 2.0, 6
# The states that each chain keeps, and the most values of them that the bands are taken from.
KEPT, BAND_VALUES = 200, 1_500_000
# A component that the data hardly see may outweigh what they need by this factor.
HIDDEN_WEIGHT = 10.0
# The weight that they need is the least with which chi^2 comes this close to its floor.
NEEDED_WITHIN = 9.0


class Options(BaseOptions):
    chains: int = Field(6, ge=2, le=1000)
    """Independent chains."""
    sweeps: int = Field(120, ge=20, le=10_000_000)
    """Sweeps over all components that each chain keeps. They double while the chains disagree."""
    draws: int = Field(200, ge=2, le=100_000)
    """The number of posterior draws that the result holds, for derived quantities."""
    seed: NonNegativeInt = 0
    """Seeds the chains."""


def solve(problem: Problem, options: Options, errors: bool) -> Estimate:
    # numba is slow to import, and a list of methods or a check of a config does without.
    from latrecon.methods.mixture.sampler import Sampler

    check_draws("draws", options.draws, len(problem.grid))
    system, floor = fitting_system(problem, positive=True)
    table, basis = response_of(problem, HIDDEN_WEIGHT * _needed_weight(system))
    best = basis.slack * problem.whiten(system.predict(floor.solution)) @ basis.directions
    least_chi2 = float(np.sum((best - table.target) ** 2))
    sampler = Sampler(table, problem.kernel, least_chi2, options.seed)
    used = floor.solution > 0
    poles = system.grid.x[used], (floor.solution * system.grid.weight / system.scale)[used]
    states = [sampler.start(*poles) for _ in range(options.chains)]
    run, diagnostics = _converged(sampler, [s for s in states if s is not None], options)

    grid, fits = problem.grid, run.fits.reshape(-1, table.target.size)
    one, other = (sampler.masses(half, grid.x, True) for half in np.array_split(run.components, 2))
    response = (basis.directions.T * basis.slack) @ problem.white_matrix / grid.weight
    value = mean_masses(one[0], other[0], response) / grid.weight
    white = basis.directions @ fits.mean(axis=0) / basis.slack
    estimate = Estimate(value, problem.whiten.colour(white), positive=True)
    # Each direction that the data, and not the prior, have fixed varies by one error.
    estimate.parameters = float(np.minimum(fits.var(axis=0), 1.0).sum())
    estimate.judge_fit = bool(problem.n_measured)
    estimate.diagnostics = {"draws_are": "posterior", **diagnostics}
    meet_exact_rows(problem, estimate)
    if errors:
        size = min(len(fits), max(options.draws, BAND_VALUES // len(grid)))
        chosen = np.linspace(0, len(fits) - 1, size).astype(int)
        components = run.components.reshape(len(fits), -1)[chosen]
        curves = sampler.masses(components, grid.x) / grid.weight
        _add_bands(estimate, curves, fits[chosen], options)
    return estimate


def _needed_weight(system: LeastSquares) -> float:
    """About the least total weight that fits. At late times, far more can absorb some noise."""
    floor, weight = system.positive_floor, system.grid.weight / system.scale
    needed = system.level * float(system.grid.weight.sum())
    while needed < weight @ floor.solution:
        norm = np.hypot(1.0, weight / needed)
        rows = np.vstack([system.matrix, weight / needed]) / norm
        u = best_positive_fit(rows, np.append(system.target, 0.0)) / norm
        if system.chi2(u) < floor.chi2 + NEEDED_WITHIN:
            return max(float(weight @ u), needed)
        needed *= HIDDEN_WEIGHT
    return needed


def _converged(
    sampler: "Sampler", states: list[Array], options: Options
) -> tuple["Run", dict[str, float | int | str]]:
    if len(states) < options.chains:
        raise LatreconError("method mixture: a chain found no spectrum that fits; try br or mem")
    kept = min(max(KEPT, -(-options.draws // options.chains)), options.sweeps)
    sampler.run(states, options.sweeps // 4, 1)
    sweeps, run = options.sweeps, sampler.run(states, options.sweeps, kept)
    r_hat = sampler.r_hat(run)
    for limit in [GOOD_R_HAT] + [WORST_R_HAT] * (MOST_DOUBLINGS - 1):
        if r_hat > limit:
            sweeps, run = 2 * sweeps, run.joined(sampler.run(states, sweeps, kept))
            r_hat = sampler.r_hat(run)
    if r_hat > WORST_R_HAT:
        raise LatreconError(
            f"method mixture: after {sweeps} sweeps its chains still disagree (R-hat = "
            f"{r_hat:.2f}). Raise the option sweeps, or use bounds, br or mem"
        )
    components = float((run.components[..., 0] >= 0).sum(axis=-1).mean())
    return run, {"r_hat": r_hat, "sweeps": sweeps, "components": components}


def _add_bands(estimate: Estimate, curves: Array, fits: Array, options: Options) -> None:
    tails = (1 - np.array(LEVELS)) / 2
    ranks = np.round(np.array([tails, 1 - tails]) * (len(curves) - 1)).astype(int)
    estimate.lower, estimate.upper = np.sort(curves, axis=0)[ranks]
    noise = noise_parts(curves, fits, options.seed)
    estimate.stat, estimate.syst = noise.std(axis=0), (curves - noise).std(axis=0)
    chosen = np.linspace(0, len(curves) - 1, options.draws).astype(int)
    estimate.draws, estimate.noise_draws = curves[chosen], estimate.value + noise[chosen]
