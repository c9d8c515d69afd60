"""The Bayesian reconstruction of Burnier and Rothkopf: S = sum w (1 - f/m + ln(f/m))."""

from latrecon.arrays import Array
from latrecon.estimate import Estimate
from latrecon.problem import Problem
from latrecon.solvers.bayesian import TargetOptions, bayesian_estimate, target_rule
from latrecon.solvers.least_squares import LeastSquares
from latrecon.solvers.priors import PositivePrior


class Options(TargetOptions):
    pass


class BRPrior(PositivePrior):
    """The logarithm is its own barrier, so the optima in alpha are an interior-point path."""

    def __init__(self, system: LeastSquares, model: Array) -> None:
        self.set_model(system, model)
        self.pull = system.grid.weight / self.model
        self.excess, self.barrier = self.boost, self.boost * system.grid.weight

    def linearise(self, u: Array, z: Array, alpha: float) -> tuple[Array, Array]:
        return alpha * (self.pull - self.barrier / u), u / z


def solve(problem: Problem, options: Options, errors: bool) -> Estimate:
    rule = target_rule(problem, options)
    return bayesian_estimate(problem, options, errors, BRPrior, rule, positive=True)
