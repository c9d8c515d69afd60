"""The peaks of a spectrum that is given on a grid."""

from typing import NamedTuple

import numpy as np

from latrecon.base.arrays import Array

# Two maxima are one peak unless the curve between them falls below this share of the lower.
DIP = 0.8
# A peak counts if it moves the data by this many standard deviations.
MIN_SIGNIFICANCE = 3.0


class FoundPeak(NamedTuple):
    position: float
    # Half width at half maximum, which is half a bin at the least.
    width: float
    # The integral between the minima on either side.
    weight: float
    # How far the part above those minima moves the data, in standard deviations; NaN if unknown.
    significance: float


def find_peaks(
    x: Array, weight: Array, value: Array, response: Array | None = None
) -> list[FoundPeak]:
    """The peaks from left to right, whatever their size. Negative values count as zero.

    `response` maps the curve to the data in units of their errors (`Problem.white_matrix`).
    Given that, peaks that the data cannot see are left out.
    """
    height = np.maximum(value, 0.0)
    masses = height * weight
    found = []
    for first, top, last in peak_ranges(height):
        span = slice(first, last + 1)
        significance = np.nan
        if response is not None:
            base = max((height[end] for end in (first, last) if end != top), default=0.0)
            excess = np.maximum(height[span] - base, 0.0)
            significance = float(np.linalg.norm(response[:, span] @ excess))
            if significance < MIN_SIGNIFICANCE:
                continue
        left, low = _half_maximum(x[first : top + 1][::-1], height[first : top + 1][::-1])
        right, high = _half_maximum(x[top : last + 1], height[top : last + 1])
        core = slice(top - left, top + right + 1)
        # The centre of mass finds a pole that two bins share; of a resolved peak it takes only
        # the upper half, which a shoulder does not drag.
        level = 0.0 if left + right <= 3 else height[top] / 2
        shares = np.maximum(height[core] - level, 0.0) * weight[core]
        position = shares @ x[core] / shares.sum()
        if level and not left:
            # A broad peak at the end of the grid, as a transport peak is, shows only one half.
            position = x[top]
        width = (high - low) / (2 if left and right else 1)
        shared = sum(masses[end] for end in (first, last) if 0 < end < x.size - 1)
        total = masses[span].sum() - shared / 2
        found.append(FoundPeak(float(position), float(width), float(total), significance))
    return found


def peak_ranges(height: Array) -> list[tuple[int, int, int]]:
    """The indices (left minimum, maximum, right minimum) of each peak."""
    steps = np.sign(np.diff(height, prepend=-1.0, append=-1.0))
    moving = np.flatnonzero(steps)
    # Maxima and minima alternate, with a maximum at each end.
    turning = np.diff(steps[moving]) != 0
    tops = moving[:-1][turning][::2].tolist()
    # A flat valley is cut in its middle.
    valleys = ((moving[:-1] + moving[1:] - 1) // 2)[turning][1::2].tolist()
    if height.min() == height.max():
        return []
    ranges: list[tuple[int, int, int]] = []
    ends = [0, *valleys, height.size - 1]
    for first, top, last in zip(ends[:-1], tops, ends[1:], strict=True):
        while ranges and height[first] > DIP * min(height[top], height[ranges[-1][1]]):
            earlier, other, _ = ranges[-1]
            # A ripple joins the neighbour behind the higher pass, so it waits for the next peak.
            if height[top] < height[other] and height[last] > height[first] and last != ends[-1]:
                break
            ranges.pop()
            first, top = earlier, top if height[top] > height[other] else other
        ranges.append((first, top, last))
    return ranges


def _half_maximum(x: Array, height: Array) -> tuple[int, float]:
    """Going out from a maximum: the steps until half height (or the end), and the x there."""
    half = height[0] / 2
    steps = int(np.argmax(height <= half))
    if not steps:
        return x.size - 1, x[-1]
    share = (height[steps - 1] - half) / (height[steps - 1] - height[steps])
    return steps, x[steps - 1] + share * (x[steps] - x[steps - 1])
