"""The priors of br and mem. On a spectrum, each method's band includes the other's answer."""

import numpy as np

from latrecon.arrays import Array
from latrecon.solvers.least_squares import LeastSquares
from latrecon.solvers.priors import PositivePrior


class BRPrior(PositivePrior):
    """S = sum w (1 - f/m + ln(f/m)). The logarithm is its own barrier."""

    def __init__(self, system: LeastSquares, model: Array) -> None:
        self.set_model(system, model)
        self.pull = system.grid.weight / self.model
        self.excess, self.barrier = self.boost, self.boost * system.grid.weight

    def linearise(self, u: Array, z: Array, alpha: float) -> tuple[Array, Array]:
        return alpha * (self.pull - self.barrier / u), u / z


class EntropyPrior(PositivePrior):
    """S = sum w (f - m - f ln(f/m)).

    A barrier guides the iterates where f falls by many decades, and is then taken away.
    """

    notch = 100.0

    def __init__(self, system: LeastSquares, model: Array) -> None:
        self.set_model(system, model)
        self.inverse_start = 1 / (self.boost * self.model)
        self.weight = system.grid.weight / system.scale
        # As a share of the model's weight in an average bin, the barrier ends near 1e-8.
        share, self.excess = (1e-4, 1e4) if system.problem.kernel.family == "pdf" else (3e-2, 1e6)
        self.barrier = np.full(model.size, share * self.boost * np.mean(model * system.grid.weight))

    def entropy(self, u: Array) -> float:
        change = u / self.model - 1
        # log1p keeps the digits close to the model, where the terms cancel.
        logarithm = np.where(change > -0.5, np.log1p(change), np.log(u / self.model))
        return float(self.weight @ (self.model * change - u * logarithm))

    def stiffness(self, u: Array) -> float:
        return float(self.weight @ u + self.barrier.sum())

    def linearise(self, u: Array, z: Array, alpha: float) -> tuple[Array, Array]:
        weight = alpha * self.weight
        # The barrier is centred on the model, which so stays the optimum at infinite alpha.
        push = (alpha * self.barrier) * (self.inverse_start - 1 / u)
        return weight * np.log(u / self.model) + push, u / (z + weight)

    def reached(self, u: Array, z: Array, alpha: float) -> float:
        return alpha if self.hardened else super().reached(u, z, alpha)
