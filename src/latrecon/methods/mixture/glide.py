"""Move all components at once, along the thin, curved sheet that precise data leave.

The residuals join the parameters as coordinates, so that the posterior lies on the sheet where
fit + residual = data, however small the errors are (manifold lifting). Hamiltonian steps follow it
by the RATTLE integrator. Each is accepted or not, and a rejection reverses the momentum.
The first steps also redraw one shape, and so land on another sheet of the same dimension.
"""

from math import exp, log

import numpy as np

from latrecon.base.arrays import Array
from latrecon.methods.mixture.algebra import add_row, dot, factorise
from latrecon.methods.mixture.compiling import compiled, compiled_with_arrays, normal, random
from latrecon.methods.mixture.components import (
    AMPLITUDE,
    EMPTY,
    POSITION,
    SCALE,
    SHAPE,
    SLOTS,
    WIDTH,
    draw_shape,
    fill_column,
    fill_columns,
    fill_derivatives,
    fill_odds,
    group_of,
    width_range,
)
from latrecon.methods.mixture.prior import Prior
from latrecon.methods.mixture.response import Response
from latrecon.methods.mixture.shapes import Shapes

RESHAPING_STEPS, GLIDE_STEPS = 3, 5
# The natural units of a glide, by column of the state: in the logit, or in the logarithm.
UNITS = (0.0, 0.3, 1.0, 0.0, 1.0)
# A point is on the sheet within this many errors. Broyden's method has so many iterations to get
# there, each of at most this length.
ON_SHEET, ITERATIONS, LONGEST_CORRECTION = 0.01, 14, 1.5
NO_ENERGY = 1e300


@compiled
def _unpack(point: Array, free: Array, state: Array, prior: Prior, force: Array) -> float:
    """Set the state from a point of the lifted space. Returns -ln density, and fills in its force.

    A row of `free` is (slot, parameter, low, high). Quantiles move by their logits within those
    ends. Amplitudes move by their logarithms, and their scales with them, at the ratio `high`.
    """
    energy = 0.0
    for k in range(len(free)):
        part, parameter = state[int(free[k, 0])], int(free[k, 1])
        unit = UNITS[parameter]
        if parameter == AMPLITUDE:
            part[AMPLITUDE] = exp(unit * point[k])
            part[SCALE] = part[AMPLITUDE] * free[k, 3]
            energy += part[SCALE] / prior.usual_scale - prior.scale_shape * unit * point[k]
            force[k] = unit * (prior.scale_shape - part[SCALE] / prior.usual_scale)
        else:
            share = 1 / (1 + exp(-unit * point[k]))
            part[parameter] = free[k, 2] + (free[k, 3] - free[k, 2]) * share
            energy -= log(share * (1 - share))
            force[k] = unit * (1 - 2 * share)
    for k in range(len(free), point.size):
        energy += point[k] ** 2 / 2
        force[k] = -point[k]
    return energy


@compiled
def _normals(
    state: Array, free: Array, gain: float, table: Response, shapes: Shapes, prior: Prior,
    work: Array, q: Array, r: Array,
) -> float:  # fmt: skip
    """Orthonormal normals q of the sheet, from the rows of [Jacobian, 1]. Returns ln det R."""
    rank, size = table.target.size, len(free)
    q[:] = 0.0
    for k in range(size):
        part, parameter = state[int(free[k, 0])], int(free[k, 1])
        factor, source = gain * part[AMPLITUDE] * UNITS[parameter], parameter
        if parameter == AMPLITUDE:
            fill_derivatives(part, table, shapes, prior, work)
            source = 0
        else:
            low, high = free[k, 2], free[k, 3]
            factor *= (part[parameter] - low) * (high - part[parameter]) / (high - low)
        for row in range(rank):
            q[row, k] = factor * work[source, row]
    for row in range(rank):
        q[row, size + row] = 1.0
    return factorise(q, 0, rank, size + rank, r)


@compiled
def _make_tangent(vector: Array, q: Array) -> float:
    """Remove the parts along the normals q. Returns half of the squared length that is left."""
    for row in range(len(q)):
        along = 0.0
        for i in range(vector.size):
            along += vector[i] * q[row, i]
        add_row(vector, q, row, -along)
    total = 0.0
    for i in range(vector.size):
        total += vector[i] ** 2
    return total / 2


@compiled
def _onto_sheet(
    point: Array, q: Array, r: Array, free: Array, state: Array, gain: float, table: Response,
    shapes: Shapes, prior: Prior, force: Array, column: Array, steps: Array,
) -> float:  # fmt: skip
    """Move along the normals q to where fit + residual = data, by Broyden's method.

    Returns the energy there, or NO_ENERGY if the iteration does not contract.
    """
    rank, size = table.target.size, len(free)
    for count in range(len(steps)):
        energy, step = _unpack(point, free, state, prior, force), steps[count]
        for row in range(rank):
            step[row] = gain * table.target[row] - point[size + row]
        for slot in range(SLOTS):
            if state[slot, SHAPE] != EMPTY:
                if not fill_column(state[slot], table, shapes, prior, column) > 0:
                    return NO_ENERGY
                for row in range(rank):
                    step[row] -= gain * state[slot, AMPLITUDE] * column[row]
        if dot(steps, count, count, rank) < ON_SHEET**2:
            return energy
        for row in range(rank):
            for i in range(row):
                step[row] -= r[row, i] * step[i]
            step[row] /= r[row, row]
        for earlier in range(count):
            along = dot(steps, count, earlier, rank) / dot(steps, earlier, earlier, rank)
            for row in range(rank):
                if earlier < count - 1:
                    step[row] += along * steps[earlier + 1, row]
                else:
                    step[row] /= 1 - along
        longest = 4 * dot(steps, 0, 0, rank) if count else LONGEST_CORRECTION**2
        if not dot(steps, count, count, rank) < min(longest, LONGEST_CORRECTION**2):
            return NO_ENERGY
        for row in range(rank):
            add_row(point, q, row, step[row])
    return NO_ENERGY


@compiled
def _pack(state: Array, shapes: Shapes, prior: Prior, free: Array, point: Array) -> int:
    """The inverse of `_unpack`, without the residuals. Returns the number of parameters."""
    size = 0
    for slot in range(SLOTS):
        part = state[slot]
        for parameter in (AMPLITUDE, POSITION, WIDTH):
            if part[SHAPE] == EMPTY:
                break
            low, high = 0.0, part[SCALE] / part[AMPLITUDE] if parameter == AMPLITUDE else 1.0
            if parameter == WIDTH:
                low, high = width_range(group_of(part, shapes, prior), prior)
            value = part[parameter]
            odds = value if parameter == AMPLITUDE else (value - low) / (high - value)
            free[size, 0], free[size, 1], free[size, 2], free[size, 3] = slot, parameter, low, high
            point[size] = log(odds) / UNITS[parameter]
            size += 1
    return size


@compiled
def _total_amplitude(point: Array, size: int) -> float:
    total = 0.0
    for k in range(0, size, 3):
        total += exp(UNITS[AMPLITUDE] * point[k])
    return total


@compiled
def _pick(point: Array, size: int) -> int:
    """The row of `free` with a component's width. Strong ones need this move most."""
    k, left = 0, random() * _total_amplitude(point, size)
    while k < size - 3 and (left := left - exp(UNITS[AMPLITUDE] * point[k])) > 0:
        k += 3
    return k + 2


@compiled
def _log_chance(point: Array, size: int, row: int) -> float:
    """ln of the probability that `_pick` gives this row."""
    return UNITS[AMPLITUDE] * point[row - 2] - log(_total_amplitude(point, size))


@compiled
def _reshape(state: Array, free: Array, row: int, shape: float, group: int, prior: Prior) -> None:
    state[int(free[row, 0]), SHAPE] = shape
    free[row, 2], free[row, 3] = width_range(group, prior)


@compiled_with_arrays
def glide(
    state: Array, columns: Array, gain: float, time: float, table: Response, shapes: Shapes,
    prior: Prior,
) -> None:  # fmt: skip
    """Take RESHAPING_STEPS and then GLIDE_STEPS steps of `time` along the sheet."""
    rank, free = table.target.size, np.empty((3 * SLOTS, 4))
    start = np.empty(3 * SLOTS + rank)
    size = _pack(state, shapes, prior, free, start)
    if not size:
        return
    free, length, residual = free[:size], size + rank, start[size : size + rank]
    for row in range(rank):
        residual[row] = gain * table.target[row]
    for k in range(0, size, 3):
        add_row(residual, columns, int(free[k, 0]), -gain * state[int(free[k, 0]), AMPLITUDE])
    vectors, work, odds = np.zeros((7, length)), np.empty((3, rank + 1)), np.empty(4)
    point, new, back, force, new_force = (
        start[:length],
        vectors[0],
        vectors[1],
        vectors[2],
        vectors[3],
    )
    momentum, new_momentum, spare = vectors[4], vectors[5], vectors[6]
    q, new_q = np.empty((rank, length)), np.empty((rank, length))
    r, new_r, steps = np.empty((rank, rank)), np.empty((rank, rank)), np.empty((ITERATIONS, rank))
    energy = _unpack(point, free, state, prior, force)
    volume, kinetic = _normals(state, free, gain, table, shapes, prior, work, q, r), 0.0
    for step in range(RESHAPING_STEPS + GLIDE_STEPS):
        if step <= RESHAPING_STEPS:
            for i in range(length):
                momentum[i] = normal()
            kinetic = _make_tangent(momentum, q)
        row = _pick(point, size)
        part, other = state[int(free[row, 0])], state[SLOTS]
        _unpack(point, free, state, prior, force)
        old_shape, old_group = part[SHAPE], group_of(part, shapes, prior)
        new_shape, new_group = old_shape, old_group
        if step < RESHAPING_STEPS:
            fill_odds(int(free[row, 0]), state, shapes, prior, odds)
            draw_shape(other, odds, shapes, prior)
            new_shape, new_group = other[SHAPE], group_of(other, shapes, prior)
        for i in range(length):
            new[i] = time * (momentum[i] + time / 2 * force[i])
        _make_tangent(new, q)
        for i in range(length):
            new[i] += point[i]
            # A rejected step leaves the momentum reversed.
            momentum[i] = -momentum[i]
        _reshape(state, free, row, new_shape, new_group, prior)
        new_energy = _onto_sheet(
            new, q, r, free, state, gain, table, shapes, prior, new_force, work[0], steps
        )
        new_volume = 0.0
        if new_energy != NO_ENERGY:
            new_volume = _normals(state, free, gain, table, shapes, prior, work, new_q, new_r)
        _reshape(state, free, row, old_shape, old_group, prior)
        if new_energy == NO_ENERGY:
            continue
        for i in range(length):
            back[i] = point[i] - new[i]
            new_momentum[i] = time / 2 * new_force[i] - back[i] / time
        new_kinetic = _make_tangent(new_momentum, new_q)
        gained = energy + volume + kinetic - new_energy - new_volume - new_kinetic
        if step < RESHAPING_STEPS:
            gained += _log_chance(new, size, row) - _log_chance(point, size, row)
        if not gained > log(1 - random()):
            continue
        # The move is reversible only if the way back is found too.
        _make_tangent(back, new_q)
        for i in range(length):
            back[i] += new[i]
        found = _onto_sheet(
            back, new_q, new_r, free, state, gain, table, shapes, prior, spare, work[0], steps
        )
        missed = 0.0
        for i in range(length):
            missed += (back[i] - point[i]) ** 2
        if found == NO_ENERGY or missed > (3 * ON_SHEET) ** 2:
            continue
        _reshape(state, free, row, new_shape, new_group, prior)
        point, new, force, new_force = new, point, new_force, force
        momentum, new_momentum, q, new_q, r, new_r = new_momentum, momentum, new_q, q, new_r, r
        energy, volume, kinetic = new_energy, new_volume, new_kinetic
    _unpack(point, free, state, prior, force)
    fill_columns(state, columns, table, shapes, prior)
