"""One primal-dual Newton method for min chi^2/2 - alpha S(u), whatever the prior.

The Hessian is a diagonal plus rank N, so each step solves an N x N system for the residual y:

    (1 + A D A^T) dy = (A u - b - y) - A D rho,    du = -D (rho + A^T dy),

with D the inverse of the prior's curvature and rho = grad(-alpha S) + A^T y. Both right-hand
sides vanish at the optimum, so the error of one step is repaired by the next.
"""

import copy
from collections.abc import Callable
from math import exp, inf, log
from typing import Any, Protocol, TypeVar

import numpy as np
from scipy.linalg.blas import dsyrk
from scipy.linalg.lapack import dpotrf, dpotrs

from latrecon.arrays import Array
from latrecon.errors import LatreconError
from latrecon.solvers.least_squares import LeastSquares

# The certificate: the last Newton step, relative to each unknown and in units of chi^2.
STEP_TOLERANCE = 1e-3
DECREMENT_TOLERANCE = 1e-6
EXTENDED_BITS = 192
MAX_STEPS = 800
# Matrix entries times steps in extended precision, for one result: about a minute.
MAX_EXTENDED_WORK = 100_000_000
_DECADE = log(10)


class NotConvergedError(LatreconError):
    pass


class Prior(Protocol):
    """-S in the solver's variables, with a multiplier z for each unknown."""

    model: Array

    def start(self, system: LeastSquares) -> tuple[Array, Array, float]:
        """u, z and an alpha at which they are nearly optimal."""

    def linearise(self, u: Array, z: Array, alpha: float) -> tuple[Array, Array]:
        """The gradient of -alpha S, and the inverse of its curvature."""

    def advance(self, u: Array, z: Array, du: Array, alpha: float) -> tuple[float, Array]:
        """The share of the step du that is safe, and the next z."""

    def reached(self, u: Array, z: Array, alpha: float) -> float:
        """The alpha that the iterate belongs to, which lags behind the one aimed at."""

    def rescaled(self, z: Array, factor: float) -> Array:
        """z for the same u at `factor` times alpha."""

    def size(self, u: Array) -> Array:
        """What a change of u is compared with."""

    def soften(self, u: Array, z: Array, alpha: float) -> Array:
        """Strengthen an auxiliary barrier, and return z for it."""

    def harden(self) -> bool:
        """Weaken an auxiliary barrier. False if none is left."""


# (u, chi^2, alpha) -> a number that rises with alpha, about as ln(alpha), and is zero at the goal.
Criterion = Callable[[Array, float, float], float]


class _Stride:
    """The longest move in ln(alpha). It shrinks when the search jumps to and fro over the zero."""

    def __init__(self) -> None:
        self.length, self.value, self.alpha = _DECADE, 0.0, 1.0
        self.crossings = self.near = 0
        self.cornered = False

    def observe(self, value: float, alpha: float) -> None:
        if value * self.value < 0 and abs(value) > 0.3 * abs(self.value):
            distance = abs(log(alpha / self.alpha))
            self.crossings += 1
            self.length = max(min(distance, self.length) / 2, 0.01)
        elif self.crossings < 3:
            self.length = min(1.5 * self.length, _DECADE)
        self.value, self.alpha = value, alpha
        self.near += abs(value) < 0.5
        self.cornered = self.near >= 5 and self.crossings >= 2


class Newton:
    """With `extended`, iterates and residuals carry EXTENDED_BITS and only steps are float64."""

    def __init__(self, system: LeastSquares, prior: Prior, extended: bool = False) -> None:
        self.system, self.prior, self.extended = system, prior, extended
        self.u, self.z, self.alpha = prior.start(system)
        self.matrix = system.matrix
        self._rotation = np.eye(system.target.size)
        self._matrix, self._target = self._lift(system.matrix), self._lift(system.target)
        self._u, self._y = self._lift(self.u), self._lift(np.zeros(system.target.size))
        self.residual = system.matrix @ self.u - system.target
        self._residual = self._matrix @ self._u - self._target
        self.steps = 0
        self.last_step = self.decrement = inf

    def _lift(self, values: Array) -> Any:
        if not self.extended:
            return values
        import gmpy2

        return np.frompyfunc(gmpy2.mpfr, 1, 1)(values)

    def fork(self, noise: Array | None = None) -> "Newton":
        """An independent copy, with `noise` added to the system's target."""
        twin = copy.copy(self)
        twin.prior = copy.copy(self.prior)
        if noise is not None:
            shift = self._rotation @ noise
            twin._target, twin._residual = self._target + shift, self._residual - shift
        return twin

    @property
    def chi2(self) -> float:
        return float(self.residual @ self.residual) + self.system.offset

    @property
    def certified(self) -> bool:
        return self.last_step < STEP_TOLERANCE and self.decrement < DECREMENT_TOLERANCE

    @property
    def at_model(self) -> bool:
        return bool(np.abs((self.u - self.prior.model) / self.prior.size(self.u)).max() < 1e-4)

    def solve_gram(self, right: Array) -> Array:
        """(1 + A D A^T)^-1 right, at the last step's D."""
        return dpotrs(self.factor, right, lower=1)[0]

    def _factorise(self) -> None:
        """Cholesky is blind to the scale of rows, so rotate them until they are well separated."""
        root = np.sqrt(self.softness)
        for _ in range(6):
            gram = dsyrk(1.0, (self.matrix * root).T, trans=1, lower=1)
            diagonal = gram.ravel("K")[:: gram.shape[0] + 1]
            diagonal += 1.0
            self.factor, failed = dpotrf(gram, lower=1, clean=0)
            if not failed and (self.factor.diagonal() ** 2 / diagonal).min() > 1e-7:
                return
            if not np.isfinite(diagonal).all():
                break
            rotation = np.linalg.eigh(gram)[1][:, ::-1].T
            self._rotation = rotation @ self._rotation
            self._matrix, self._target, self._y = (
                self._lift(rotation) @ rows for rows in (self._matrix, self._target, self._y)
            )
            self._residual = self._matrix @ self._u - self._target
            self.matrix = np.asarray(self._matrix, float)
        raise NotConvergedError("the Newton system is singular")

    def step(self) -> None:
        self.steps += 1
        if self.extended:
            self.system.extended_work += self.matrix.size
            if self.system.extended_work > MAX_EXTENDED_WORK:
                raise NotConvergedError("no convergence within the limit on work")
        gradient, self.softness = self.prior.linearise(self.u, self.z, self.alpha)
        self._factorise()
        gap = np.asarray(self._residual - self._y, float)
        rho = np.asarray(self._y @ self._matrix + gradient, float)
        dy = self.solve_gram(gap - self.matrix @ (self.softness * rho))
        push = -dy @ self.matrix - rho
        du = self.softness * push
        self.last_step = float(np.abs(du / self.prior.size(self.u)).max())
        self.decrement = inf
        if self.last_step < STEP_TOLERANCE:
            moved = self.matrix @ du
            self.decrement = float(moved @ moved + du @ push)
        self.share, self.z = self.prior.advance(self.u, self.z, du, self.alpha)
        self._u, self._y = self._u + self.share * du, self._y + dy
        self._residual = self._matrix @ self._u - self._target
        self.u, self.residual = np.asarray(self._u, float), np.asarray(self._residual, float)

    def converge(self, max_steps: int = MAX_STEPS) -> None:
        """Step until the certificate holds at the present alpha and barrier."""
        for _ in range(max_steps):
            self.step()
            if self.certified:
                return
        raise NotConvergedError(f"no convergence in {max_steps} Newton steps")

    def search(
        self, criterion: Criterion, tolerance: float = 1e-4, exact: bool = True, jumps: bool = False
    ) -> None:
        """Follow the optima in alpha to the criterion's zero, or up to the default model.

        Without `exact`, stop as soon as the iterate is roughly there. With `jumps`, the criterion
        may leap across zero, as when a new peak appears, and the leap is then the goal.
        """
        stride = _Stride()
        blocked, patience, holding = 0, 4, False
        for _ in range(MAX_STEPS):
            self.step()
            settled = self.share == 1 and self.last_step < 1
            blocked = blocked + 1 if self.share < 0.12 else 0
            if blocked >= patience:
                # A sharp feature is creeping along the grid. Blurred, it moves in a few steps.
                self.z = self.prior.soften(self.u, self.z, self.alpha)
                blocked, patience = 0, patience + 2
            if holding and not settled:
                continue
            # Aiming from where the iterate is, not from where it was sent, keeps it centred.
            reached = self.alpha if holding else self.prior.reached(self.u, self.z, self.alpha)
            value = 0.0 if jumps and stride.cornered else criterion(self.u, self.chi2, reached)
            slope, speed = 2.0, inf
            if self.share == 1 and value and (abs(value) < 3 or self.last_step < 0.1):
                slope, speed = self._tangent(criterion, value, reached)
                slope = max(slope, 1e-9 if settled else 0.5)
            # Nothing moves at very high alpha, but nor does it where the data fix everything.
            still = value < 0 and speed < 1e-6
            idle = still and self.at_model
            near = settled and (abs(value) < 0.5 or still)
            hardened = near and exact and self.prior.harden()
            arrived = abs(value) < tolerance or idle
            if arrived and not hardened and (self.certified if exact else settled):
                return
            # From the goal's neighbourhood on, alpha moves only between settled iterates.
            holding = holding or near
            if hardened:
                stride = _Stride()
            elif settled and value:
                stride.observe(value, reached)
            reach = stride.length if self.share > 0.5 else min(stride.length, 1.0)
            if speed < 0.01 and reach == _DECADE and abs(reached / self.alpha - 1) < 0.1:
                # The solution hardly moves here, so many decades can be crossed at once.
                reach = -log(max(10 * speed, 1e-6))
            elif holding:
                reach = min(reach, max(3 / speed, 0.05), 0.5 if hardened else inf)
            move = 0.0 if idle else min(max(-value / slope, -reach), reach)
            self.alpha = reached * exp(move)
            if move > 0 or reach > _DECADE:
                self.z = self.prior.rescaled(self.z, exp(move))
        raise NotConvergedError(f"no convergence in {MAX_STEPS} Newton steps")

    def _tangent(self, criterion: Criterion, value: float, alpha: float) -> tuple[float, float]:
        """Per unit of ln(alpha): the change of the criterion, and the largest relative one of u."""
        y = np.asarray(self._y, float)
        solved = self.solve_gram(y)
        du = self.softness * (solved @ self.matrix)
        speed = float(np.abs(du / self.prior.size(self.u)).max())
        small = 1e-4 / max(speed, 1.0)
        chi2 = self.chi2 + 2 * small * float(y @ (y - solved))
        return (criterion(self.u + small * du, chi2, alpha * exp(small)) - value) / small, speed

    def fit_to(self, target: float, floor: float, tolerance: float, exact: bool = True) -> None:
        """Search for chi^2 = target, where `floor` is the least possible one."""
        excess = target - floor
        self.search(lambda _u, chi2, _a: log(max((chi2 - floor) / excess, 1e-3)), tolerance, exact)

    def move_to(self, alpha: float, exact: bool = True) -> None:
        self.search(lambda _u, _chi2, now: log(now / alpha), 1e-6 if exact else 0.05, exact)


Outcome = TypeVar("Outcome")


def with_enough_precision(work: Callable[[bool], Outcome], precision: str = "auto") -> Outcome:
    """Run work(extended) in float64, and again in extended precision if that is not certified."""
    with np.errstate(all="ignore"):
        if precision != "extended":
            try:
                return work(False)
            except NotConvergedError as error:
                if precision == "double":
                    raise LatreconError(f"{error}; allow precision 'auto'") from None
        import gmpy2

        try:
            with gmpy2.context(precision=EXTENDED_BITS):
                return work(True)
        except NotConvergedError as error:
            raise LatreconError(
                f"{error}, even with {EXTENDED_BITS} bits. Check that the errors are not below "
                "the rounding of the data, and that the default model has the data's scale"
            ) from None
