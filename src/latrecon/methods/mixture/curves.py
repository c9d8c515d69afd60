"""Sums of components as weights on a grid."""

from latrecon.base.arrays import Array
from latrecon.methods.mixture.compiling import compiled
from latrecon.methods.mixture.components import panel_of
from latrecon.methods.mixture.shapes import Shapes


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
                _share_out(row, x, panel_of(x, position), weight, position)
            for knot in range(shapes.size[shape] - 1 if shape >= 0 else 0):
                start = position + width * shapes.knots[shape, knot]
                end = position + width * shapes.knots[shape, knot + 1]
                first = shapes.heights[shape, knot] * weight / width
                slope = (shapes.heights[shape, knot + 1] * weight / width - first) / (end - start)
                a, end = max(start, low), min(end, high)
                right = panel_of(x, a)
                while a < end:
                    b = min(x[right], end) if right < x.size else end
                    left_height = max(first + slope * (a - start), 0.0)
                    right_height = max(first + slope * (b - start), 0.0)
                    both = left_height + right_height
                    if both > 0:
                        centre = a + (b - a) * (both + right_height) / (3 * both)
                        _share_out(row, x, right, (b - a) * both / 2, centre)
                    a, right = b, right + 1
