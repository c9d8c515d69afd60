"""The least and greatest value of a smeared f, or a moment, over all positive f that fit."""

from math import sqrt

import numpy as np
from pydantic import Field, NonNegativeInt
from scipy.interpolate import CubicSpline

from latrecon.base.arrays import Array
from latrecon.base.errors import LatreconError
from latrecon.estimate import LEVELS, SIGMAS, Estimate
from latrecon.problem.fit_quality import chi2_quantile
from latrecon.problem.problem import Problem
from latrecon.solvers.least_squares import Floor, LeastSquares
from latrecon.solvers.newton import Newton, NotConvergedError, with_enough_precision
from latrecon.solvers.priors import PositivePrior
from latrecon.solvers.support import SmearingOptions, Support

# The barrier is weakened until a bound moves by less than this share of its distance from the
# centre. What it could still gain is several times less.
GAIN_TOLERANCE = 0.1
# On a finer grid, bounds are solved for this many times in a width, and interpolated.
CENTRES_PER_WIDTH = 3
# A remote ceiling, in units of the data's size, keeps finite what the data do not bound.
CEILING = 1e7
# The relative miss of chi^2 at a start, and in a stage, whose duality gap makes up for it.
START_TOLERANCE, STAGE_TOLERANCE = 0.02, 0.15
# So many stages lower the barrier far below rounding.
MAX_STAGES = 30


class Options(SmearingOptions):
    moments: tuple[NonNegativeInt, ...] = Field((), max_length=100)
    """Orders n for which int x^n f dx is bounded too, as `moment_lower` and `moment_upper`."""


class LinearCost(PositivePrior):
    """-S = cost . u, with a barrier that is taken away. Without a cost, the centre of the fits."""

    barrier_factor = 8.0

    def __init__(self, system: LeastSquares) -> None:
        self.model = np.full(system.scale.size, CEILING * (1 + np.linalg.norm(system.target)))
        self.barrier = np.full(self.model.size, 1 / self.model.size)
        self.cost = np.zeros(self.model.size)

    def first_guess(self, system: LeastSquares) -> Array:
        return self.model / (CEILING * self.model.size)

    def linearise(self, u: Array, z: Array, alpha: float) -> tuple[Array, Array]:
        return alpha * (self.cost + self.barrier * (1 / self.model - 1 / u)), u / z

    def raise_barrier(self, u: Array, z: Array, alpha: float) -> Array:
        return np.maximum(z, alpha * self.barrier / u)


def _least(centre: Newton, floor: Floor, cost: Array, size: float, limit: float) -> float:
    """A lower bound on cost . u for chi^2 <= limit, which duality guarantees."""
    solver = centre.fork()
    prior = solver.prior
    assert isinstance(prior, LinearCost)
    # Start with a cost that is too weak to move the centre far.
    unit = max(3 * float(np.abs(cost) @ centre.u), 1e-200)
    prior.cost = cost / unit
    best, central = -np.inf, float(cost @ centre.u)
    for _ in range(MAX_STAGES):
        # At the centre the barrier held all of chi^2. The cost's part, which grows as alpha^2,
        # must make up for what a weaker barrier gives away.
        share = min(float(prior.barrier.sum()) * solver.alpha / centre.alpha, 1 - 1e-9)
        linear, quadratic = share / prior.barrier_factor, 1 - share
        solver.alpha *= 2 / (linear + sqrt(linear**2 + 4 * quadratic))
        prior.barrier = prior.barrier / prior.barrier_factor
        try:
            solver.fit_to(limit, floor.chi2, STAGE_TOLERANCE, exact=False)
            solver.converge()
        except NotConvergedError:
            # An earlier bound is looser, but holds.
            if best == -np.inf:
                raise
            break
        # The barrier's total weight is the duality gap.
        slack = float(prior.barrier.sum()) + (limit - solver.chi2) / (2 * solver.alpha)
        previous, best = best, max(best, float(cost @ solver.u) - unit * slack)
        if best - previous < GAIN_TOLERANCE * max(central - best, 1e-3 * size):
            break
    return best


def solve(problem: Problem, options: Options, errors: bool) -> Estimate:
    if not problem.n_measured:
        raise LatreconError("bounds needs data with errors, and these are all exact")
    support = Support(problem, options)
    system, floor = support.positive_fit(step=1 / 6, growth=0.025, thorough=True)
    x, mass = system.grid.x, system.grid.weight / system.scale
    # Where chance puts the floor near or above a quantile, the set of fits is widened.
    limits = np.maximum([chi2_quantile(problem, 1 - p) for p in LEVELS], floor.chi2 + SIGMAS**2)
    grid = problem.grid.x
    count = int(CENTRES_PER_WIDTH * np.ptp(grid) / support.width) + 4
    centres = grid if grid.size <= 2 * count else np.linspace(grid[0], grid[-1], count)

    def work(extended: bool) -> Estimate:
        centre = Newton(system, LinearCost(system), extended)
        excess = min(floor.directions, (limits[0] - floor.chi2) / 2)
        centre.fit_to(floor.chi2 + excess, floor.chi2, START_TOLERANCE)
        fitted = mass * centre.u
        blocks = np.array_split(grid, 1 + grid.size // 500)
        value = np.concatenate([support.at(block, x) @ fitted for block in blocks])
        estimate = Estimate(
            value, system.predict(centre.u), smearing=support.smearing, judge_fit=False
        )
        estimate.diagnostics = {"chi2_floor": floor.chi2, **support.diagnostics}

        def extremes(functions: Array, least_size: float) -> tuple[Array, Array]:
            lower, upper = np.empty((2, len(LEVELS), len(functions)))
            for level, limit in enumerate(limits):
                start = centre.fork()
                start.fit_to(limit, floor.chi2, START_TOLERANCE)
                for i, cost in enumerate(functions * mass):
                    size = max(float(np.abs(cost) @ floor.solution), least_size)
                    lower[level, i] = _least(start, floor, cost, size, limit)
                    upper[level, i] = -_least(start, floor, -cost, size, limit)
            return np.where((functions >= 0).all(axis=1), np.maximum(lower, 0.0), lower), upper

        if options.moments:
            orders = np.array(options.moments, float)
            low, high = extremes(x ** orders[:, None], 1e-200)
            estimate.extras = {
                "order": (("order",), orders),
                "moment_lower": (("level", "order"), low),
                "moment_upper": (("level", "order"), high),
            }
        if errors:
            functions = support.at(centres, x)
            lower, upper = extremes(functions, 1e-3 * float(np.abs(value).max()))
            middle = functions @ fitted
            least = 0.0 if (functions >= 0).all() else -np.inf
            estimate.lower = np.maximum(value - _interpolated(grid, centres, middle - lower), least)
            estimate.upper = value + _interpolated(grid, centres, upper - middle)
            # Bounds do not part the error into statistical and systematic.
            estimate.stat = (estimate.upper[0] - estimate.lower[0]) / 2
        return estimate

    return with_enough_precision(work)


def _interpolated(grid: Array, centres: Array, distance: Array) -> Array:
    """A band's distance from the central value. Of a line and a spline, the wider is kept."""
    if centres is not grid:
        straight = [np.interp(grid, centres, level) for level in distance]
        distance = np.maximum(CubicSpline(centres, distance, axis=1)(grid), straight)
    return np.maximum.accumulate(np.maximum(distance, 0.0))
