"""What the priors share, for the Newton solver: those on u > 0, and those on any u."""

from math import log

import numpy as np

from latrecon.arrays import Array
from latrecon.errors import LatreconError
from latrecon.solvers.least_squares import LeastSquares


def safe_share(change: Array) -> float:
    """The share of a step that leaves 5% of each positive number, given their relative changes."""
    return 0.95 / max(0.95, -float(change.min()))


class PositivePrior:
    """-S = a smooth part - sum barrier ln(u), and z is the barrier's multiplier."""

    model: Array
    barrier: Array
    # The barrier is this many times stronger than it will be in the end, by steps of `notch`.
    excess = 1.0
    notch = 4.0
    hardened = False
    # The iterates start near this multiple of the model.
    boost = 1.0

    def set_model(self, system: LeastSquares, model: Array) -> None:
        """A model far too low for the data is approached from above, where steps are long."""
        self.model = model * system.scale
        shortfall = system.level / np.average(model, weights=system.grid.weight)
        self.boost = 4.0 ** max(0, int(log(shortfall, 4) + 0.25))

    def first_guess(self, system: LeastSquares) -> Array:
        size = max(float(np.linalg.norm(system.target)), 1.0)
        if self.boost == 1 and system.chi2(self.model) < size**2:
            return self.model
        problem = system.problem
        if problem.kernel.family == "pdf":
            return np.minimum(self.boost * self.model, 3 * system.level * system.scale)
        # A start that overshoots a datum by many decades takes a step for each of them.
        overshoot = np.abs(system.raw) / (np.abs(problem.mean) + problem.whiten.scale)[:, None]
        harmless = np.maximum(size, system.scale / np.maximum(overshoot.max(axis=0), 1e-200))
        return np.minimum(self.boost * self.model, harmless / self.model.size)

    def start(self, system: LeastSquares) -> tuple[Array, Array, float]:
        u = self.first_guess(system)
        force = (system.matrix @ u - system.target) @ system.matrix
        alpha = max(float(np.abs(u * force).sum()), 1.0) / self.stiffness(u)
        return u, alpha * self.barrier / u, alpha

    def stiffness(self, u: Array) -> float:
        """The cost in -S of changing every unknown by its own size."""
        return float(self.barrier.sum())

    def reached(self, u: Array, z: Array, alpha: float) -> float:
        return float(u @ z / self.barrier.sum())

    def rescaled(self, z: Array, factor: float) -> Array:
        return z * factor

    def advance(self, u: Array, z: Array, du: Array, alpha: float) -> tuple[float, Array]:
        change = du / u
        z_change = alpha * self.barrier / (u * z) - change - 1
        return safe_share(change), z * (1 + z_change * safe_share(z_change))

    def size(self, u: Array) -> Array:
        return u

    def soften(self, u: Array, z: Array, alpha: float) -> Array:
        factor = max(self.notch, 16.0)
        if self.hardened:
            # The last notch was too large a step.
            factor, self.notch = self.notch, max(self.notch**0.5, 1.3)
        self.excess, self.barrier = self.excess * factor, self.barrier * factor
        return np.maximum(z, alpha * self.barrier / u)

    def harden(self) -> bool:
        if self.excess == 1:
            return False
        factor = self.excess if self.excess < 1.1 * self.notch else self.notch
        self.excess, self.barrier, self.hardened = self.excess / factor, self.barrier / factor, True
        return True


class SignedPrior:
    """-S = sum weight phi((u - model)/unit), with phi(v) = v^2/2 near zero."""

    # Unit and weight grow together by this factor, which rounds phi and keeps its wings.
    excess = 1.0

    def __init__(self, system: LeastSquares, model: Array, unit: Array) -> None:
        self.model, self.unit = model * system.scale, unit * system.scale
        self.weight = system.grid.weight
        if not np.abs(self.unit).sum() < 1e13:
            raise LatreconError(
                "this kernel spans too many decades for a prior that allows negative values: "
                "the fit would rest on cancellations below rounding. Use br or mem, or start the "
                "grid closer to the lowest peak"
            )

    def start(self, system: LeastSquares) -> tuple[Array, Array, float]:
        force = (system.matrix @ self.model - system.target) @ system.matrix
        alpha = max(float(np.abs(self.unit * force).sum()), 1.0) / float(self.weight.sum())
        return self.model, np.zeros(self.model.size), alpha

    def reached(self, u: Array, z: Array, alpha: float) -> float:
        return alpha

    def rescaled(self, z: Array, factor: float) -> Array:
        return z

    def size(self, u: Array) -> Array:
        return self.unit + np.abs(u - self.model)

    def soften(self, u: Array, z: Array, alpha: float) -> Array:
        self.excess, self.unit, self.weight = self.excess * 16, self.unit * 16, self.weight * 16
        return z / 2

    def harden(self) -> bool:
        if self.excess < 1.5:
            return False
        self.excess, self.unit, self.weight = self.excess / 4, self.unit / 4, self.weight / 4
        return True
