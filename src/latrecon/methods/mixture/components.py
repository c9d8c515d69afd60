"""A chain's state, and the data that each of its components implies.

Each of SLOTS slots is empty, or holds a shape, the quantiles of its position and width under the
prior, and an amplitude. That is half-normal with a scale of its own, so amplitudes are linear.
"""

from math import exp, log

from latrecon.base.arrays import Array
from latrecon.methods.mixture.compiling import compiled, random
from latrecon.methods.mixture.prior import Prior
from latrecon.methods.mixture.response import Response
from latrecon.methods.mixture.shapes import Shapes

SLOTS = 20
# The columns of a state, which has a row for each slot and a last one for proposals.
SHAPE, POSITION, WIDTH, SCALE, AMPLITUDE = range(5)
EMPTY = -1.0


@compiled
def place_of(part: Array, table: Response, shapes: Shapes, prior: Prior) -> tuple[float, float]:
    """The position and the width of a component."""
    shape, steps = int(part[SHAPE]), table.positions.size - 1
    place = 0.0 if shapes.at_origin[shape] else part[POSITION] * steps
    i = min(int(place), steps - 1)
    position = table.positions[i] + (place - i) * (table.positions[i + 1] - table.positions[i])
    unit = table.resolutions[i] + (place - i) * (table.resolutions[i + 1] - table.resolutions[i])
    low, high = prior.log_widths[shapes.kind[shape], 0], prior.log_widths[shapes.kind[shape], 1]
    return position, unit * exp(low + (high - low) * part[WIDTH])


@compiled
def panel_of(edges: Array, x: float) -> int:
    """How many edges lie at or below x."""
    first, count = 0, edges.size
    while count > 1:
        half = count // 2
        first += half * (edges[first + half - 1] <= x)
        count -= half
    return first + (edges[first] <= x)


@compiled
def group_of(part: Array, shapes: Shapes, prior: Prior) -> int:
    """0 for a pole, 1 for a narrow peak, 2 for a broad one and 3 for a threshold."""
    kind = shapes.kind[int(part[SHAPE])]
    return kind + (kind == 2 or (kind == 1 and part[WIDTH] > prior.narrow))


@compiled
def width_range(group: int, prior: Prior) -> tuple[float, float]:
    return prior.narrow if group == 2 else 0.0, prior.narrow if group == 1 else 1.0


@compiled
def fill_odds(slot: int, state: Array, shapes: Shapes, prior: Prior, odds: Array) -> None:
    """The prior odds of the groups for one slot, given what the others hold."""
    for group in range(odds.size):
        odds[group] = prior.group_odds[group]
    for other in range(SLOTS):
        if other != slot and state[other, SHAPE] != EMPTY:
            odds[group_of(state[other], shapes, prior)] += 1


@compiled
def draw_shape(part: Array, odds: Array, shapes: Shapes, prior: Prior) -> None:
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
    low, high = width_range(group, prior)
    part[WIDTH] = low + (high - low) * random()


@compiled
def fill_column(part: Array, table: Response, shapes: Shapes, prior: Prior, out: Array) -> float:
    """Fill in a component's data at unit amplitude. Returns the reach of its polygon or pole."""
    position, width = place_of(part, table, shapes, prior)
    shape, edges, rows = int(part[SHAPE]), table.edges, out.size
    if shapes.size[shape] == 0:
        i = min(max(panel_of(edges, position) - 1, 0), edges.size - 2)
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
            i = panel_of(edges, x)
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
def fill_columns(
    state: Array, columns: Array, table: Response, shapes: Shapes, prior: Prior
) -> None:
    for slot in range(SLOTS):
        if state[slot, SHAPE] != EMPTY:
            fill_column(state[slot], table, shapes, prior, columns[slot])


@compiled
def fill_derivatives(
    part: Array, table: Response, shapes: Shapes, prior: Prior, work: Array
) -> None:  # fmt: skip
    """The column of a component in work[0], and its derivatives by POSITION and WIDTH after it."""
    reach = fill_column(part, table, shapes, prior, work[0])
    position, width = place_of(part, table, shapes, prior)
    shape, edges, rows = int(part[SHAPE]), table.edges, work.shape[1]
    work[POSITION], work[WIDTH] = 0.0, 0.0
    if shapes.size[shape] == 0:
        i = min(max(panel_of(edges, position) - 1, 0), edges.size - 2)
        c, d = table.kernel, position - edges[i]
        for row in range(rows):
            high = 3 * c[i, 3, row] + d * (4 * c[i, 4, row] + d * 5 * c[i, 5, row])
            work[POSITION, row] = c[i, 1, row] + d * (2 * c[i, 2, row] + d * high)
    c = table.twice_integrated
    for knot in range(shapes.size[shape]):
        offset = width * shapes.knots[shape, knot]
        i = panel_of(edges, position + offset)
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
