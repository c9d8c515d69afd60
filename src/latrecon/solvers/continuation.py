"""The search for alpha: path following, with an update of alpha after each Newton step.

The optima form a path in alpha. The iterate follows it loosely, under a barrier that keeps peaks
broad, until the criterion is near zero. From there on it follows strictly: alpha moves only between
centred iterates, while the barrier is lowered to its final height.

The constants set how many steps that takes. The answer is fixed by the solver's certificate.
"""

from collections.abc import Callable
from math import exp, inf, log
from typing import TYPE_CHECKING, NamedTuple

from latrecon.base.arrays import Array

if TYPE_CHECKING:
    from latrecon.solvers.newton import Newton

# (u, chi^2, alpha) -> a number that rises with alpha, about as ln(alpha), and is zero at the goal.
Criterion = Callable[[Array, float, float], float]

# The iterate has stalled after this many Newton steps in a row that were cut below this length.
STALLED_STEPS, STALLED_LENGTH = 4, 0.12
# Each further stall must last this much longer, so that the barrier cannot rise without end.
EXTRA_PATIENCE = 2

# The goal is near once the criterion is below this, which is a factor of 1.6 in alpha.
NEAR = 0.5
# Loose following is given up after this many steps that came no nearer, since it may be cycling.
MAX_IDLE_STEPS = 20
# The path's tangent is worth computing below this criterion, or after a relative step this small.
TANGENT_CRITERION, TANGENT_STEP = 3.0, 0.1
# Without a tangent the criterion is taken to rise as ln(chi^2) does, and chi^2 goes as alpha^2.
DEFAULT_SLOPE = 2.0
# Off the path a flatter slope is not believed. On it, a slope need only be positive.
LEAST_SLOPE, LEAST_CENTRED_SLOPE = 0.5, 1e-9
# The tangent is a finite difference over this relative change of u.
DIFFERENCE = 1e-4

# Speed is the largest change of ln(u) per unit of ln(alpha). The path is flat below the first
# value, as where only exact points are being fitted, and has ended below the second.
FLAT_SPEED, RESTING_SPEED = 1e-2, 1e-6
# A leap over a flat stretch ends where a speed that grows as 1/alpha would reach this.
SPEED_AFTER_LEAP = 0.1
# It starts only if the iterate's own alpha lags by less than this share.
LAG = 0.1

# Limits on one move in ln(alpha). A decade is the usual reduction in an interior-point method.
DECADE = log(10)
# After a Newton step that was cut to half or less, the iterate needs time to catch up.
SHORT_LENGTH, MOVE_AFTER_SHORT_STEP = 0.5, 1.0
# A strict move may change ln(u) by this much, but is never held below the second value.
STRICT_CHANGE, LEAST_STRICT_MOVE = 3.0, 0.05
# A lower barrier moves the optimum already, and makes the tangent out of date.
MOVE_WITH_BARRIER = 0.5


class Tangent(NamedTuple):
    """Per unit of ln(alpha): the change of the criterion, and the largest one of ln(u)."""

    slope: float = DEFAULT_SLOPE
    speed: float = inf


class TrustRegion:
    """The longest move in ln(alpha). It halves, as in bisection, when moves overshoot the zero."""

    # A change of sign is an overshoot if more than this share of the criterion is left.
    OVERSHOOT = 0.3
    # Two half steps cross a bracket. More on one side show that it was false, and the radius grows.
    STEPS_IN_BRACKET = 2
    # A sign may change at one and the same alpha, which must not leave a radius of zero.
    LEAST_RADIUS = 1e-6
    # Newton's method finds a smooth zero in fewer tries, and overshoots it once at most.
    TRIES_AT_JUMP, OVERSHOOTS_AT_JUMP = 5, 2

    def __init__(self) -> None:
        self.radius, self.value, self.alpha = DECADE, 0.0, 1.0
        self.overshoots = self.since_overshoot = self.tries = 0

    def observe(self, value: float, alpha: float) -> None:
        if value * self.value < 0 and abs(value) > self.OVERSHOOT * abs(self.value):
            self.overshoots, self.since_overshoot = self.overshoots + 1, 0
            bracket = min(abs(log(alpha / self.alpha)), self.radius)
            self.radius = max(bracket / 2, self.LEAST_RADIUS)
        else:
            self.since_overshoot += 1
            if self.since_overshoot > self.STEPS_IN_BRACKET:
                self.radius = min(2 * self.radius, DECADE)
        self.value, self.alpha = value, alpha
        self.tries += abs(value) < NEAR

    @property
    def brackets_jump(self) -> bool:
        return self.tries >= self.TRIES_AT_JUMP and self.overshoots >= self.OVERSHOOTS_AT_JUMP


class Continuation:
    """The state of one search. `Newton.search` explains the arguments."""

    def __init__(
        self, solver: "Newton", criterion: Criterion, tolerance: float, exact: bool, jumps: bool
    ) -> None:
        self.solver, self.prior, self.criterion = solver, solver.prior, criterion
        self.tolerance, self.exact, self.jumps = tolerance, exact, jumps
        self.region = TrustRegion()
        # Whether alpha waits for a centred iterate before each move.
        self.strict = False
        self.nearest, self.idle_steps = inf, 0
        self.short_steps, self.patience = 0, STALLED_STEPS

    def update(self) -> bool:
        """After a Newton step, set the barrier and alpha for the next. True at the goal."""
        solver = self.solver
        self._raise_barrier_if_stalled()
        if self.strict and not solver.centred:
            return False
        alpha, value = self._position()
        tangent = self._tangent(alpha, value)
        # The path rests at the default model, but also where the data fix everything.
        resting = value < 0 and tangent.speed < RESTING_SPEED
        ends_at_model = resting and solver.at_model
        near = solver.centred and (abs(value) < NEAR or resting)
        self._note_progress(value, near)

        lowered = near and (self.exact or resting) and self.prior.lower_barrier()
        if lowered:
            self.region = TrustRegion()
        elif (abs(value) < self.tolerance or ends_at_model) and self._converged():
            return True
        elif solver.centred and value:
            self.region.observe(value, alpha)

        limit = 0.0 if ends_at_model else self._longest_move(alpha, tangent.speed, lowered)
        self._move(alpha, min(max(-value / tangent.slope, -limit), limit), leap=limit > DECADE)
        return False

    def _converged(self) -> bool:
        return self.solver.certified if self.exact else self.solver.centred

    def _note_progress(self, value: float, near: bool) -> None:
        self.idle_steps = 0 if abs(value) < self.nearest else self.idle_steps + 1
        self.nearest = min(self.nearest, abs(value))
        self.strict |= near or self.idle_steps >= MAX_IDLE_STEPS

    def _raise_barrier_if_stalled(self) -> None:
        """A sharp peak creeps along the grid, a bin for each step. Broadened, it moves at once."""
        solver = self.solver
        self.short_steps = self.short_steps + 1 if solver.step_length < STALLED_LENGTH else 0
        if self.short_steps >= self.patience:
            solver.z = self.prior.raise_barrier(solver.u, solver.z, solver.alpha)
            self.short_steps, self.patience = 0, self.patience + EXTRA_PATIENCE

    def _position(self) -> tuple[float, float]:
        """The iterate's alpha, and the criterion there.

        Aiming from where the iterate is, not from where it was sent, keeps it close to the path.
        """
        solver = self.solver
        alpha = solver.alpha
        if not self.strict:
            alpha = self.prior.reached(solver.u, solver.z, alpha)
        if self.jumps and self.region.brackets_jump:
            return alpha, 0.0
        return alpha, self.criterion(solver.u, solver.chi2, alpha)

    def _tangent(self, alpha: float, value: float) -> Tangent:
        solver = self.solver
        useful = abs(value) < TANGENT_CRITERION or solver.last_step < TANGENT_STEP
        if solver.step_length < 1 or not value or not useful:
            return Tangent()
        du, dchi2 = solver.path_derivative()
        speed = solver.relative_size(du)
        h = DIFFERENCE / max(speed, 1.0)
        ahead = self.criterion(solver.u + h * du, solver.chi2 + h * dchi2, alpha * exp(h))
        least = LEAST_CENTRED_SLOPE if solver.centred else LEAST_SLOPE
        return Tangent(max((ahead - value) / h, least), speed)

    def _longest_move(self, alpha: float, speed: float, lowered: bool) -> float:
        limit = self.region.radius
        if self.solver.step_length <= SHORT_LENGTH:
            limit = min(limit, MOVE_AFTER_SHORT_STEP)
        if lowered:
            limit = min(limit, MOVE_WITH_BARRIER)
        if speed < FLAT_SPEED and limit == DECADE and abs(alpha / self.solver.alpha - 1) < LAG:
            return -log(max(speed / SPEED_AFTER_LEAP, RESTING_SPEED))
        if self.strict:
            limit = min(limit, max(STRICT_CHANGE / speed, LEAST_STRICT_MOVE))
        return limit

    def _move(self, alpha: float, move: float, leap: bool) -> None:
        """A falling alpha leaves z to the next Newton step, which then follows the tangent."""
        self.solver.alpha = alpha * exp(move)
        if move > 0 or leap:
            self.solver.z = self.prior.rescaled(self.solver.z, exp(move))
