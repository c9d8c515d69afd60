"""The reversible jump: change, add or remove one component.

Its amplitude is integrated out. The other amplitudes shift by their regression on it, which keeps
the fit as far as they can, and is a shear, so it has a unit Jacobian.
"""

from math import exp, log, sqrt

import numpy as np

from latrecon.base.arrays import Array
from latrecon.methods.mixture.algebra import (
    FAR_TAIL,
    dot,
    factorise,
    log_normal_mass,
    project,
    solve,
    truncated_normal,
)
from latrecon.methods.mixture.compiling import compiled, gamma, normal, random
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
    fill_odds,
    group_of,
)
from latrecon.methods.mixture.prior import Prior
from latrecon.methods.mixture.response import Response
from latrecon.methods.mixture.shapes import Shapes

# Proposals for one slot share the factorisation of the others.
STEPS_PER_VISIT = 4
# The share of the proposals that remove a component.
DEATH = 0.12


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
def _conditional(
    q: Array, row: int, rest: int, length: int, scale: float
) -> tuple[float, float, float]:
    """An amplitude's mean and error, and ln of its likelihood integrated over any amplitude."""
    error = 1 / sqrt(dot(q, row, row, length) + scale**-2)
    mean = dot(q, row, rest, length) * error**2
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
        draw_shape(new, odds, shapes, prior)
        if choice < 0.23:
            new[POSITION] = random()
        elif choice < 0.35:
            new[POSITION] += normal() * 0.2 * finest ** random()
        return 1.0 if 0 <= new[POSITION] <= 1 else 0.0
    group = group_of(new, shapes, prior)
    if pole or choice < 0.75:
        new[POSITION] += normal() * 0.2 * finest ** random()
    else:
        new[WIDTH] += normal() * 0.3 * finest ** (random() ** 2)
    if not (0 <= new[POSITION] <= 1 and 0 <= new[WIDTH] <= 1):
        return 0.0
    after = group_of(new, shapes, prior)
    spans = (1.0, prior.narrow, 1 - prior.narrow, 1.0)
    return odds[after] / spans[after] * spans[group] / odds[group]


@compiled
def move_one(
    slot: int, state: Array, columns: Array, gain: float, table: Response, shapes: Shapes,
    prior: Prior, used: np.ndarray, q: Array, r: Array, without: Array, odds: Array,
) -> None:  # fmt: skip
    """The last rows of `state` and `columns`, and the arrays from `used` on, are work space."""
    count = 0
    fill_odds(slot, state, shapes, prior, odds)
    for other in range(SLOTS):
        if other != slot and state[other, SHAPE] != EMPTY:
            used[count] = other
            count += 1
    length, now, new, rest = table.target.size + count, count, count + 1, count + 2
    _load_system(state, columns, used, count, table.target, gain, prior, q, rest, length)
    factorise(q, 0, count, length, r)
    part, trial = state[slot], state[SLOTS]
    amplitude = part[AMPLITUDE] if part[SHAPE] != EMPTY else 0.0
    _load(q, now, columns[slot], gain, length)
    for i in range(length):
        q[rest, i] -= amplitude * q[now, i]
    project(q, 0, count, rest, length, r)
    project(q, 0, count, now, length, r)
    # What the others cannot account for, with this slot empty.
    for i in range(length):
        q[rest, i] += amplitude * q[now, i]
    solve(r, 0, count, r[now])
    absent = present = -dot(q, rest, rest, length) / 2
    removable = True
    for k in range(count):
        without[k] = state[used[k], AMPLITUDE] + amplitude * r[now, k]
        removable &= without[k] > 0
    if amplitude:
        mean, error, present = _conditional(q, now, rest, length, part[SCALE])
        low, high = _allowed(without, r[now], count, part[SCALE])
        present += log_normal_mass((low - mean) / error, (high - mean) / error)
    finest = min(1 / (gain * prior.signal), 0.1)
    for _ in range(STEPS_PER_VISIT):
        for i in range(trial.size):
            trial[i] = part[i]
        if part[SHAPE] == EMPTY:
            draw_shape(trial, odds, shapes, prior)
            trial[POSITION], trial[SCALE] = (
                random(),
                gamma(prior.scale_shape, prior.usual_scale) + 1e-30,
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
        if ratio == 0 or not fill_column(trial, table, shapes, prior, columns[SLOTS]) > 0:
            continue
        _load(q, new, columns[SLOTS], gain, length)
        project(q, 0, count, new, length, r)
        needed, scale = present + log((1 - random()) / ratio), trial[SCALE]
        mean, error, evidence = _conditional(q, new, rest, length, scale)
        if not evidence + log(2.0) > needed:
            continue
        solve(r, 0, count, r[new])
        low, high = _allowed(without, r[new], count, scale)
        if not low < high:
            continue
        start, end = (low - mean) / error, (high - mean) / error
        evidence += log_normal_mass(start, end)
        if not evidence > needed:
            continue
        trial[AMPLITUDE] = amplitude = low + (high - low) * truncated_normal(start, end)
        for k in range(count):
            state[used[k], AMPLITUDE] = max(without[k] - amplitude * r[new, k], 1e-300)
        for i in range(trial.size):
            part[i] = trial[i]
        for i in range(columns.shape[1]):
            columns[slot, i] = columns[SLOTS, i]
        present = evidence
