"""Data from the samples of a matrix of correlators."""

from collections.abc import Callable, Sequence

import numpy as np

from latrecon.base.errors import LatreconError
from latrecon.problem.data import INDICES, Data
from latrecon.readers.families import Family
from latrecon.readers.options import ReadOptions, option, refuse_unused
from latrecon.readers.samples import sample_kind, with_origin
from latrecon.readers.selection import in_range

# The axis of time is that along which the averages vary this many times more than along the other.
_CLEARLY = 5.0


def stacked_elements(family: Family, load: Callable[[str], np.ndarray]) -> np.ndarray:
    """The arrays of a family as one, with i and j as its last axes."""
    arrays = {name: load(name) for name in dict.fromkeys(family.names)}
    first, size = family.names[0], len(family.sources)
    for name, values in arrays.items():
        if values.shape != arrays[first].shape or values.ndim != 2:
            raise LatreconError(
                f"{first} has the shape {arrays[first].shape} and {name} {values.shape}, but the "
                "elements of a matrix must be tables of the same samples and times"
            )
    stack = np.stack([arrays[name] for name in family.names], axis=-1)
    return stack.reshape(*stack.shape[:2], size, size)


def source_axes(shape: tuple[int, ...], name: str) -> list[int]:
    """Those of i and j in four dimensions: the last two neighbours of one length."""
    for axis in (2, 0, 1):
        if shape[axis] == shape[axis + 1]:
            return [axis, axis + 1]
    raise LatreconError(
        f"{name} has the shape {shape}, but the samples of a matrix are (sample, point, i, j), "
        "with as many i as j"
    )


def with_layout(values: np.ndarray, options: ReadOptions) -> ReadOptions:
    """The options, with the order of the first two axes of `values`, which end in (i, j)."""
    if options.layout in ("rows", "columns"):
        return options
    if options.layout is None:
        trace = np.abs(np.einsum("abii->ab", values))
        along = np.array([trace.mean(axis=1).std(), trace.mean(axis=0).std()])
        is_time = along > _CLEARLY * along[::-1]
        if isinstance(options.points, tuple) and trace.shape.count(len(options.points)) == 1:
            is_time = np.equal(trace.shape, len(options.points))
        if is_time.any():
            return options.model_copy(update={"layout": "columns" if is_time[0] else "rows"})
    raise LatreconError(
        f"each element has the shape {values.shape[:2]}; say with {option('layout')} whether the "
        "samples are its rows or its columns"
    )


def data_of_matrix(
    values: np.ndarray, options: ReadOptions, sources: Sequence[str] | None = None
) -> Data:
    """`values` end in (i, j), and `options.layout` gives the order of the samples and points."""
    kind = sample_kind(options)
    used = ["samples", "bin_size", "layout", "n_samples", *["points"] * (options.points != "first")]
    refuse_unused(options, "the samples of a matrix", *used, table=False)
    values = values.swapaxes(0, 1) if options.layout == "columns" else values
    given = isinstance(options.points, tuple)
    points = np.array(options.points if given else range(values.shape[1]), float)
    if points.size != values.shape[1]:
        raise LatreconError(f"{points.size} points are given, but a sample has {values.shape[1]}")
    keep = in_range(points, options)
    data = Data.from_samples(points[keep], values[:, keep], kind, options.bin_size, sources=sources)
    data.attrs |= {} if given else INDICES
    return with_origin(data, options, len(values))
