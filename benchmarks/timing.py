"""CPU time."""

from statistics import median
from time import process_time


def timed(work, repeats=1):
    """The median CPU seconds of `work()`, and its last result. Repeats follow one warm-up."""
    if repeats > 1:
        work()
    seconds = []
    for _ in range(repeats):
        began = process_time()
        result = work()
        seconds.append(process_time() - began)
    return median(seconds), result


def row(work, against, target, ours, theirs, agreement):
    return {
        "work": work,
        "against": against,
        "target": target,
        "ours": ours,
        "theirs": theirs,
        "agreement": agreement,
    }
