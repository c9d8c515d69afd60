"""One Markov chain over sums of components, compiled by numba.

Each of SLOTS slots is empty, or holds a shape, an amplitude and three numbers that are uniform on
[0, 1] under the prior: the quantiles of its position, of its width and of its amplitude's scale.
An amplitude is half-normal about zero with that scale, so the amplitudes are linear.

Precise data leave the posterior a thin, curved sheet, and both moves follow it:

- `_move_one` changes, adds or removes a component. Its amplitude is integrated out, and the others
  shift by their regression on it, which is a shear and so has a unit Jacobian.
- `_move_all` is a Gauss-Newton proposal for many positions and widths at once. The amplitudes keep
  their deviation from their conditional mean, in units of their conditional errors.

All compiled code is in this one file, since numba's cache does not notice an edit to another.
"""

from math import erfc, exp, expm1, log, log1p, sqrt

import numpy as np
from numba import njit

from latrecon.base.arrays import Array
from latrecon.methods.mixture.prior import Prior
from latrecon.methods.mixture.response import Response
from latrecon.methods.mixture.shapes import Shapes

SLOTS = 20
# The columns of a chain's state. A slot's shape is EMPTY if it holds no component.
SHAPE, POSITION, WIDTH, SCALE, AMPLITUDE = range(5)
EMPTY = -1.0
# Proposals for one slot share the factorisation of the others.
STEPS_PER_VISIT = 4
# The share of the proposals that remove a component.
DEATH = 0.12
GLIDE_STEPS = 6
# The natural units of a glide, by column of the state: in the logit, or in the logarithm.
UNITS = (0.0, 0.3, 1.0, 0.0, 1.0)
# A point is on the sheet within this many errors. Broyden's method has so many iterations to get
# there, each of at most this length.
ON_SHEET, ITERATIONS, LONGEST_CORRECTION = 0.01, 14, 1.5
NO_ENERGY = 1e300
# Beyond this many standard deviations, a normal tail is exponential.
FAR_TAIL = 25.0

compiled = njit(cache=True, fastmath=True, error_model="numpy", nogil=True)
random, normal = np.random.random, np.random.standard_normal


@compiled
def _place(part: Array, table: Response, shapes: Shapes, prior: Prior) -> tuple[float, float]:
    """The position and the width of a component."""
    shape, steps = int(part[SHAPE]), table.positions.size - 1
    place = 0.0 if shapes.at_origin[shape] else part[POSITION] * steps
    i = min(int(place), steps - 1)
    position = table.positions[i] + (place - i) * (table.positions[i + 1] - table.positions[i])
    unit = table.resolutions[i] + (place - i) * (table.resolutions[i + 1] - table.resolutions[i])
    low, high = prior.log_widths[shapes.kind[shape], 0], prior.log_widths[shapes.kind[shape], 1]
    return position, unit * exp(low + (high - low) * part[WIDTH])


@compiled
def _panel(edges: Array, x: float) -> int:
    """How many edges lie at or below x."""
    first, count = 0, edges.size
    while count > 1:
        half = count // 2
        first += half * (edges[first + half - 1] <= x)
        count -= half
    return first + (edges[first] <= x)


@compiled
def _column(part: Array, table: Response, shapes: Shapes, prior: Prior, out: Array) -> float:
    """Fill in a component's data at unit amplitude. Returns the reach of its polygon or pole."""
    position, width = _place(part, table, shapes, prior)
    shape, edges, rows = int(part[SHAPE]), table.edges, out.size
    if shapes.size[shape] == 0:
        i = min(max(_panel(edges, position) - 1, 0), edges.size - 2)
        c, d = table.kernel, position - edges[i]
        for row in range(rows):
            high = c[i, 3, row] + d * (c[i, 4, row] + d * c[i, 5, row])
            out[row] = c[i, 0, row] + d * (c[i, 1, row] + d * (c[i, 2, row] + d * high))
    else:
        c = table.twice_integrated
        for row in range(rows):
            out[row] = 0.0
        for knot in range(shapes.size[shape]):
            x = position + width * shapes.knots[shape, knot]
            i = _panel(edges, x)
            d, bend = x - edges[max(i - 1, 0)], shapes.bends[shape, knot] / width**2
            for row in range(rows):
                high = c[i, 4, row] + d * (c[i, 5, row] + d * (c[i, 6, row] + d * c[i, 7, row]))
                middle = c[i, 2, row] + d * (c[i, 3, row] + d * high)
                out[row] += bend * (c[i, 0, row] + d * (c[i, 1, row] + d * middle))
    reach = out[rows - 1]
    for row in range(rows):
        out[row] /= reach
    return reach


@compiled
def _group(part: Array, shapes: Shapes, prior: Prior) -> int:
    """0 for a pole, 1 for a narrow peak, 2 for a broad one and 3 for a threshold."""
    kind = shapes.kind[int(part[SHAPE])]
    return kind + (kind == 2 or (kind == 1 and part[WIDTH] > prior.narrow))


@compiled
def _width_range(group: int, prior: Prior) -> tuple[float, float]:
    return prior.narrow if group == 2 else 0.0, prior.narrow if group == 1 else 1.0


@compiled
def _draw_shape(part: Array, odds: Array, shapes: Shapes, prior: Prior) -> None:
    """A shape and a width from the prior, in which the groups have these odds."""
    group, left = 0, random() * odds.sum()
    while group < 3 and left > odds[group]:
        left -= odds[group]
        group += 1
    kind, left = group - (group > 1), random()
    for shape in range(shapes.kind.size):
        if shapes.kind[shape] == kind and shapes.share[shape] > 0 and left >= 0:
            part[SHAPE] = shape
            left -= shapes.share[shape]
    low, high = _width_range(group, prior)
    part[WIDTH] = low + (high - low) * random()


@compiled
def _project(q: Array, first: int, last: int, row: int, length: int, r: Array) -> None:
    """Take the orthonormal q[first:last] out of q[row], by modified Gram-Schmidt, into r[row]."""
    for k in range(first, last):
        along = 0.0
        for i in range(length):
            along += q[k, i] * q[row, i]
        for i in range(length):
            q[row, i] -= along * q[k, i]
        r[row, k] = along


@compiled
def _dot(q: Array, one: int, other: int, length: int) -> float:
    total = 0.0
    for i in range(length):
        total += q[one, i] * q[other, i]
    return total


@compiled
def _factorise(q: Array, first: int, last: int, length: int, r: Array) -> float:
    """Make q[first:last] orthonormal too, with r as the transpose of R. Returns ln det R."""
    volume = 0.0
    for k in range(first, last):
        _project(q, 0, k, k, length, r)
        r[k, k] = norm = sqrt(_dot(q, k, k, length))
        for i in range(length):
            q[k, i] /= norm
        volume += log(norm)
    return volume


@compiled
def _solve(r: Array, first: int, last: int, values: Array) -> None:
    """Replace values[first:last] by R^-1 times them."""
    for k in range(last - 1, first - 1, -1):
        values[k] /= r[k, k]
        for i in range(first, k):
            values[i] -= r[k, i] * values[k]


@compiled
def _load(q: Array, row: int, column: Array, gain: float, length: int) -> None:
    for i in range(column.size - 1):
        q[row, i] = gain * column[i]
    for i in range(column.size - 1, length):
        q[row, i] = 0.0


@compiled
def _load_system(
    state: Array, columns: Array, used: np.ndarray, count: int, target: Array, gain: float,
    prior: Prior, q: Array, residual: int, length: int,
) -> None:  # fmt: skip
    """The least-squares problem for the amplitudes of `used`, their priors as further rows."""
    rank = target.size
    for i in range(length):
        q[residual, i] = gain * target[i] if i < rank else 0.0
    for k in range(count):
        _load(q, k, columns[used[k]], gain, length)
        q[k, rank + k] = 1 / state[used[k], SCALE]
        for i in range(rank + k + 1):
            q[residual, i] -= state[used[k], AMPLITUDE] * q[k, i]


@compiled
def _log_normal_mass(low: float, high: float) -> float:
    """ln of twice the probability that a unit normal lies in an interval."""
    if high < 0:
        low, high = -high, -low
    if low < FAR_TAIL:
        return log(max(erfc(low / sqrt(2.0)) - erfc(high / sqrt(2.0)), 1e-300))
    return -low * low / 2 + log(-expm1(low * (low - high)) * sqrt(2 / np.pi) / low)


@compiled
def _truncated_normal(low: float, high: float) -> float:
    """A unit normal in an interval, as the share of the way from `low` to `high`."""
    flipped, span = high < 0, high - low
    if flipped:
        low, high = -high, -low
    while True:
        if low > 0.5:
            excess = -log1p(random() * expm1(-low * span)) / low
            accepted = random() < exp(-excess * excess / 2)
        elif span < 2.5:
            excess = span * random()
            accepted = random() < exp((max(low, 0.0) ** 2 - (low + excess) ** 2) / 2)
        else:
            excess = normal() - low
            accepted = 0 < excess < span
        if accepted:
            return 1 - excess / span if flipped else excess / span


@compiled
def _conditional(
    q: Array, row: int, rest: int, length: int, scale: float
) -> tuple[float, float, float]:
    """An amplitude's mean and error, and ln of its likelihood integrated over any amplitude."""
    error = 1 / sqrt(_dot(q, row, row, length) + scale**-2)
    mean = _dot(q, row, rest, length) * error**2
    misfit = (mean / scale) ** 2
    for i in range(length):
        misfit += (q[rest, i] - mean * q[row, i]) ** 2
    return mean, error, log(error / scale) - misfit / 2


@compiled
def _allowed(without: Array, regression: Array, count: int, scale: float) -> tuple[float, float]:
    """The amplitudes at which all others, without - amplitude * regression, stay positive."""
    low, high = 0.0, FAR_TAIL * scale
    for k in range(count):
        limit = without[k] / (regression[k] or 1e-300)
        if regression[k] >= 0:
            high = min(high, limit)
        else:
            low = max(low, limit)
    return low, high


@compiled
def _propose(new: Array, odds: Array, finest: float, shapes: Shapes, prior: Prior) -> float:
    """Change a component in one of several ways. Returns the prior and proposal ratio."""
    choice, pole = random(), shapes.size[int(new[SHAPE])] == 0
    if choice < 0.15:
        before, factor = new[SCALE], exp(normal())
        new[SCALE] *= factor
        return factor**prior.scale_shape * exp((before - new[SCALE]) / prior.usual_scale)
    if choice < 0.45:
        _draw_shape(new, odds, shapes, prior)
        if choice < 0.23:
            new[POSITION] = random()
        elif choice < 0.35:
            new[POSITION] += normal() * 0.2 * finest ** random()
        return 1.0 if 0 <= new[POSITION] <= 1 else 0.0
    group = _group(new, shapes, prior)
    if pole or choice < 0.75:
        new[POSITION] += normal() * 0.2 * finest ** random()
    else:
        new[WIDTH] += normal() * 0.3 * finest ** (random() ** 2)
    if not (0 <= new[POSITION] <= 1 and 0 <= new[WIDTH] <= 1):
        return 0.0
    after = _group(new, shapes, prior)
    spans = (1.0, prior.narrow, 1 - prior.narrow, 1.0)
    return odds[after] / spans[after] * spans[group] / odds[group]


@compiled
def _move_one(
    slot: int, state: Array, columns: Array, gain: float, table: Response, shapes: Shapes,
    prior: Prior, used: np.ndarray, q: Array, r: Array, without: Array, odds: Array,
) -> None:  # fmt: skip
    """The last rows of `state` and `columns`, and the arrays from `used` on, are work space."""
    count = 0
    odds[:] = prior.group_odds
    for other in range(SLOTS):
        if other != slot and state[other, SHAPE] != EMPTY:
            used[count] = other
            odds[_group(state[other], shapes, prior)] += 1
            count += 1
    length, now, new, rest = table.target.size + count, count, count + 1, count + 2
    _load_system(state, columns, used, count, table.target, gain, prior, q, rest, length)
    _factorise(q, 0, count, length, r)
    part, trial = state[slot], state[SLOTS]
    amplitude = part[AMPLITUDE] if part[SHAPE] != EMPTY else 0.0
    _load(q, now, columns[slot], gain, length)
    for i in range(length):
        q[rest, i] -= amplitude * q[now, i]
    _project(q, 0, count, rest, length, r)
    _project(q, 0, count, now, length, r)
    # What the others cannot account for, with this slot empty.
    for i in range(length):
        q[rest, i] += amplitude * q[now, i]
    _solve(r, 0, count, r[now])
    absent = present = -_dot(q, rest, rest, length) / 2
    removable = True
    for k in range(count):
        without[k] = state[used[k], AMPLITUDE] + amplitude * r[now, k]
        removable &= without[k] > 0
    if amplitude:
        mean, error, present = _conditional(q, now, rest, length, part[SCALE])
        low, high = _allowed(without, r[now], count, part[SCALE])
        present += _log_normal_mass((low - mean) / error, (high - mean) / error)
    finest = min(1 / (gain * prior.signal), 0.1)
    for _ in range(STEPS_PER_VISIT):
        for i in range(trial.size):
            trial[i] = part[i]
        if part[SHAPE] == EMPTY:
            _draw_shape(trial, odds, shapes, prior)
            trial[POSITION], trial[SCALE] = (
                random(),
                np.random.gamma(prior.scale_shape, prior.usual_scale) + 1e-30,
            )
            ratio = prior.birth_odds[count] * DEATH
        elif random() < DEATH:
            if removable and absent - present > log(
                (1 - random()) * prior.birth_odds[count] * DEATH
            ):
                part[SHAPE], present = EMPTY, absent
                for k in range(count):
                    state[used[k], AMPLITUDE] = without[k]
            continue
        else:
            ratio = _propose(trial, odds, finest, shapes, prior)
        if ratio == 0 or not _column(trial, table, shapes, prior, columns[SLOTS]) > 0:
            continue
        _load(q, new, columns[SLOTS], gain, length)
        _project(q, 0, count, new, length, r)
        needed, scale = present + log((1 - random()) / ratio), trial[SCALE]
        mean, error, evidence = _conditional(q, new, rest, length, scale)
        if not evidence + log(2.0) > needed:
            continue
        _solve(r, 0, count, r[new])
        low, high = _allowed(without, r[new], count, scale)
        if not low < high:
            continue
        start, end = (low - mean) / error, (high - mean) / error
        evidence += _log_normal_mass(start, end)
        if not evidence > needed:
            continue
        trial[AMPLITUDE] = amplitude = low + (high - low) * _truncated_normal(start, end)
        for k in range(count):
            state[used[k], AMPLITUDE] = max(without[k] - amplitude * r[new, k], 1e-300)
        for i in range(trial.size):
            part[i] = trial[i]
        for i in range(columns.shape[1]):
            columns[slot, i] = columns[SLOTS, i]
        present = evidence


@compiled
def _derivatives(
    part: Array, table: Response, shapes: Shapes, prior: Prior, work: Array
) -> None:  # fmt: skip
    """The column of a component in work[0], and its derivatives by POSITION and WIDTH after it."""
    reach = _column(part, table, shapes, prior, work[0])
    position, width = _place(part, table, shapes, prior)
    shape, edges, rows = int(part[SHAPE]), table.edges, work.shape[1]
    work[POSITION], work[WIDTH] = 0.0, 0.0
    if shapes.size[shape] == 0:
        i = min(max(_panel(edges, position) - 1, 0), edges.size - 2)
        c, d = table.kernel, position - edges[i]
        for row in range(rows):
            high = 3 * c[i, 3, row] + d * (4 * c[i, 4, row] + d * 5 * c[i, 5, row])
            work[POSITION, row] = c[i, 1, row] + d * (2 * c[i, 2, row] + d * high)
    c = table.twice_integrated
    for knot in range(shapes.size[shape]):
        offset = width * shapes.knots[shape, knot]
        i = _panel(edges, position + offset)
        d, bend = position + offset - edges[max(i - 1, 0)], shapes.bends[shape, knot] / width**2
        for row in range(rows):
            high = 5 * c[i, 5, row] + d * (6 * c[i, 6, row] + d * 7 * c[i, 7, row])
            middle = 3 * c[i, 3, row] + d * (4 * c[i, 4, row] + d * high)
            slope = bend * (c[i, 1, row] + d * (2 * c[i, 2, row] + d * middle))
            work[POSITION, row] += slope
            work[WIDTH, row] += slope * offset
    steps = table.positions.size - 1
    i = min(int(part[POSITION] * steps), steps - 1)
    moving = 0 if shapes.at_origin[shape] else steps
    shift = moving * (table.positions[i + 1] - table.positions[i])
    stretch = moving * log(table.resolutions[i + 1] / table.resolutions[i])
    span = prior.log_widths[shapes.kind[shape], 1] - prior.log_widths[shapes.kind[shape], 0]
    for row in range(rows):
        by_position = (work[POSITION, row] - work[0, row] * work[POSITION, rows - 1]) / reach
        by_width = (work[WIDTH, row] - work[0, row] * work[WIDTH, rows - 1]) / reach
        work[POSITION, row], work[WIDTH, row] = (
            shift * by_position + stretch * by_width,
            span * by_width,
        )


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
            _derivatives(part, table, shapes, prior, work)
            source = 0
        else:
            low, high = free[k, 2], free[k, 3]
            factor *= (part[parameter] - low) * (high - part[parameter]) / (high - low)
        for row in range(rank):
            q[row, k] = factor * work[source, row]
    for row in range(rank):
        q[row, size + row] = 1.0
    return _factorise(q, 0, rank, size + rank, r)


@compiled
def _add_normals(vector: Array, q: Array, row: int, amount: float) -> None:
    for i in range(vector.size):
        vector[i] += amount * q[row, i]


@compiled
def _make_tangent(vector: Array, q: Array) -> float:
    """Remove the parts along the normals q. Returns half of the squared length that is left."""
    for row in range(len(q)):
        along = 0.0
        for i in range(vector.size):
            along += vector[i] * q[row, i]
        _add_normals(vector, q, row, -along)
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
                if not _column(state[slot], table, shapes, prior, column) > 0:
                    return NO_ENERGY
                for row in range(rank):
                    step[row] -= gain * state[slot, AMPLITUDE] * column[row]
        if _dot(steps, count, count, rank) < ON_SHEET**2:
            return energy
        for row in range(rank):
            for i in range(row):
                step[row] -= r[row, i] * step[i]
            step[row] /= r[row, row]
        for earlier in range(count):
            along = _dot(steps, count, earlier, rank) / _dot(steps, earlier, earlier, rank)
            for row in range(rank):
                if earlier < count - 1:
                    step[row] += along * steps[earlier + 1, row]
                else:
                    step[row] /= 1 - along
        longest = 4 * _dot(steps, 0, 0, rank) if count else LONGEST_CORRECTION**2
        if not _dot(steps, count, count, rank) < min(longest, LONGEST_CORRECTION**2):
            return NO_ENERGY
        for row in range(rank):
            _add_normals(point, q, row, step[row])
    return NO_ENERGY


@compiled
def _glide(
    state: Array, columns: Array, gain: float, time: float, table: Response, shapes: Shapes,
    prior: Prior,
) -> int:  # fmt: skip
    """Take GLIDE_STEPS steps of `time` along the sheet. Returns how many were accepted."""
    rank, size = table.target.size, 0
    free, start = np.empty((3 * SLOTS, 4)), np.empty(3 * SLOTS + rank)
    residual = gain * table.target
    for slot in range(SLOTS):
        part, shape = state[slot], int(state[slot, SHAPE])
        if shape == EMPTY:
            continue
        _add_normals(residual, columns, slot, -gain * part[AMPLITUDE])
        for parameter in (AMPLITUDE, POSITION, WIDTH):
            low, high = 0.0, part[SCALE] / part[AMPLITUDE] if parameter == AMPLITUDE else 1.0
            if parameter == WIDTH:
                low, high = _width_range(_group(part, shapes, prior), prior)
                if shapes.size[shape] == 0:
                    continue
            value = part[parameter]
            odds = value if parameter == AMPLITUDE else (value - low) / (high - value)
            free[size, 0], free[size, 1], free[size, 2], free[size, 3] = slot, parameter, low, high
            start[size] = log(odds) / UNITS[parameter]
            size += 1
    free, length = free[:size], size + rank
    vectors, work = np.zeros((8, length)), np.empty((3, rank + 1))
    point, new, back, force, new_force = vectors[0], vectors[1], vectors[2], vectors[3], vectors[4]
    momentum, new_momentum, spare = vectors[5], vectors[6], vectors[7]
    q, new_q = np.empty((rank, length)), np.empty((rank, length))
    r, new_r, steps = np.empty((rank, rank)), np.empty((rank, rank)), np.empty((ITERATIONS, rank))
    for i in range(length):
        point[i], momentum[i] = start[i] if i < size else residual[i - size], normal()
    energy = _unpack(point, free, state, prior, force)
    volume = _normals(state, free, gain, table, shapes, prior, work, q, r)
    kinetic, accepted = _make_tangent(momentum, q), 0
    for _ in range(GLIDE_STEPS):
        for i in range(length):
            new[i] = time * (momentum[i] + time / 2 * force[i])
        _make_tangent(new, q)
        for i in range(length):
            new[i] += point[i]
            # A rejected step leaves the momentum reversed.
            momentum[i] = -momentum[i]
        new_energy = _onto_sheet(
            new, q, r, free, state, gain, table, shapes, prior, new_force, work[0], steps
        )
        if new_energy == NO_ENERGY:
            continue
        new_volume = _normals(state, free, gain, table, shapes, prior, work, new_q, new_r)
        for i in range(length):
            back[i] = point[i] - new[i]
            new_momentum[i] = time / 2 * new_force[i] - back[i] / time
        new_kinetic = _make_tangent(new_momentum, new_q)
        gained = energy + volume + kinetic - new_energy - new_volume - new_kinetic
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
        point, new, force, new_force = new, point, new_force, force
        momentum, new_momentum, q, new_q, r, new_r = new_momentum, momentum, new_q, q, new_r, r
        energy, volume, kinetic, accepted = new_energy, new_volume, new_kinetic, accepted + 1
    _unpack(point, free, state, prior, force)
    _fill_columns(state, columns, table, shapes, prior)
    return accepted


@compiled
def _fill_columns(
    state: Array, columns: Array, table: Response, shapes: Shapes, prior: Prior
) -> None:
    for slot in range(SLOTS):
        if state[slot, SHAPE] != EMPTY:
            _column(state[slot], table, shapes, prior, columns[slot])


@compiled
def advance(
    state: Array, gain: float, sweeps: int, time: float, seed: int, table: Response, shapes: Shapes, prior: Prior,
    components: Array, fits: Array,
) -> float:  # fmt: skip
    """Sweep over `state` so many times, with `gain` as a factor on the whitened data.

    At even intervals, `components` gets each slot's shape, position, width and weight, and `fits`
    the data of their sum. Returns the share of the joint moves that were accepted.
    """
    np.random.seed(seed)  # noqa: NPY002 - numba's own generator, which is not NumPy's
    rank, room = table.target.size, SLOTS + 3
    columns, q = np.zeros((SLOTS + 1, rank + 1)), np.zeros((room, rank + room))
    r, without, odds = np.zeros((room, room)), np.zeros(room), np.zeros(4)
    used, accepted = np.zeros(SLOTS, np.int64), 0
    _fill_columns(state, columns, table, shapes, prior)
    interval = sweeps // len(fits)
    for sweep in range(sweeps):
        for slot in range(SLOTS):
            _move_one(slot, state, columns, gain, table, shapes, prior, used, q, r, without, odds)
        accepted += _glide(
            state, columns, gain, time * 2.0 ** (2 * random() - 1), table, shapes, prior
        )
        kept = sweep // interval
        if (sweep + 1) % interval or kept >= len(fits):
            continue
        for slot in range(SLOTS):
            part, out = state[slot], components[kept, slot]
            out[0] = part[SHAPE]
            if part[SHAPE] != EMPTY:
                out[1], out[2] = _place(part, table, shapes, prior)
                out[3] = part[AMPLITUDE] / _column(part, table, shapes, prior, columns[slot])
                for i in range(rank):
                    fits[kept, i] += part[AMPLITUDE] * columns[slot, i]
    return accepted / (sweeps * GLIDE_STEPS)


@compiled
def _share_out(masses: Array, x: Array, right: int, mass: float, centre: float) -> None:
    """Share a mass between two neighbouring points, so that it keeps its centre."""
    if right == 0 or right == x.size:
        masses[min(right, x.size - 1)] += mass
    else:
        share = min(max((centre - x[right - 1]) / (x[right] - x[right - 1]), 0.0), 1.0)
        masses[right - 1] += mass * (1 - share)
        masses[right] += mass * share


@compiled
def add_masses(
    components: Array, shapes: Shapes, x: Array, low: float, high: float, masses: Array
) -> None:
    """Add each draw's masses at the points x to its row of `masses`, or to the only row."""
    for draw in range(len(components)):
        row = masses[min(draw, len(masses) - 1)]
        for part in components[draw]:
            shape, position, width, weight = int(part[0]), part[1], part[2], part[3]
            if shape >= 0 and shapes.size[shape] == 0:
                _share_out(row, x, _panel(x, position), weight, position)
            for knot in range(shapes.size[shape] - 1 if shape >= 0 else 0):
                start = position + width * shapes.knots[shape, knot]
                end = position + width * shapes.knots[shape, knot + 1]
                first = shapes.heights[shape, knot] * weight / width
                slope = (shapes.heights[shape, knot + 1] * weight / width - first) / (end - start)
                a, end = max(start, low), min(end, high)
                right = _panel(x, a)
                while a < end:
                    b = min(x[right], end) if right < x.size else end
                    left_height = max(first + slope * (a - start), 0.0)
                    right_height = max(first + slope * (b - start), 0.0)
                    both = left_height + right_height
                    if both > 0:
                        centre = a + (b - a) * (both + right_height) / (3 * both)
                        _share_out(row, x, right, (b - a) * both / 2, centre)
                    a, right = b, right + 1
