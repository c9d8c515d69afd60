"""Checks that two sets are one correlator, on one lattice spacing, at two temperatures."""

from typing import Any

import numpy as np

from latrecon.base.arrays import Array
from latrecon.base.errors import LatreconError
from latrecon.problem.data import Data
from latrecon.problem.kernels import Kernel, load_kernel
from latrecon.problem.matrices import is_matrix

# Times that differ by less than this share of the last are the same, as printed to five digits.
_SAME_TIME = 1e-4
# No temperature changes a correlator by this factor at every time.
_OTHER_NORMALISATION = 10.0
_ORDER = "give the cold set first"
# One more than a peak has parameters.
_FEWEST_TIMES = 4


def kernel_pair(spec: Any) -> tuple[Kernel, Kernel]:
    """The cold and the hot kernel, from one for both or a list of two."""
    specs = list(spec) if isinstance(spec, list | tuple) else [spec, spec]
    if len(specs) != 2:
        raise LatreconError("give one kernel for both sets, or a list of two: cold, then hot")
    cold, hot = map(load_kernel, specs)
    if not (cold.peaked and hot.peaked):
        raise LatreconError("compare follows a peak of a spectrum, so it needs a spectral kernel")
    if cold.complex_valued or hot.complex_valued:
        raise LatreconError("compare needs correlators in Euclidean time, and so a real kernel")
    if cold.symbols.f != hot.symbols.f:
        raise LatreconError(
            f"f is {cold.symbols.f} under the {cold.name} kernel, but {hot.symbols.f} under the "
            f"{hot.name} kernel; use one kind for both sets, with an extent for each"
        )
    if hot.t_range[1] > cold.t_range[1]:
        raise LatreconError(
            f"the hot extent, {hot.t_range[1]:g}, exceeds the cold one, {cold.t_range[1]:g}; "
            f"{_ORDER}, and its extent too"
        )
    return cold, hot


def check_sets(cold: Data, hot: Data, kernels: tuple[Kernel, Kernel]) -> None:
    """Refuse what is not one correlator each, in the order of the extents."""
    if not (isinstance(cold, Data) and isinstance(hot, Data)):
        raise LatreconError("compare takes two latrecon.Data: the cold set, and the hot one")
    if is_matrix(cold) or is_matrix(hot):
        raise LatreconError(
            "compare takes one correlator at each temperature, not a matrix; pass the same "
            "diagonal element of both, or project both with the same vector"
        )
    if cold.points.max() <= kernels[1].t_range[1] < hot.points.max() <= kernels[0].t_range[1]:
        raise LatreconError(
            f"the hot times reach {hot.points.max():g}, which suits the cold extent and not the "
            f"hot one, so the sets seem to be swapped; {_ORDER}"
        )


def places_among(times: Array, known: Array) -> np.ndarray:
    """For each of `times`, its place in `known`, or -1."""
    order = np.argsort(known)
    slack = _SAME_TIME * np.abs(known).max()
    place = order[np.searchsorted(known[order], times - slack).clip(max=known.size - 1)]
    return np.where(np.abs(known[place] - times) <= slack, place, -1)


def check_times(cold: Data, hot: Data, kernels: tuple[Kernel, Kernel]) -> None:
    """Refuse hot times that the cold data do not span, or that have another spacing."""
    units = [data.attrs.get("point_units") for data in (cold, hot)]
    if all(units) and units[0] != units[1]:
        raise LatreconError(f"the cold times are in {units[0]}, but the hot ones in {units[1]}")
    known, times = kernels[0].mirror(cold.points)[0], kernels[1].mirror(hot.points)[0]
    known, times = np.unique(known), np.unique(times)
    if min(known.size, times.size) < _FEWEST_TIMES:
        raise LatreconError(
            f"there are {known.size} cold and {times.size} hot times, but a peak's position, "
            f"width and weight need {_FEWEST_TIMES} in each set; check t_min"
        )
    steps = [float(np.median(np.diff(one))) for one in (known, times)]
    missing = times[places_among(times, known) < 0]
    if not missing.size:
        return
    if ((missing > known[0]) & (missing < known[-1])).any() or missing.size == times.size:
        raise LatreconError(
            f"the sets have different times: the cold ones go from {known[0]:g} in steps of "
            f"{steps[0]:g}, and the hot ones from {times[0]:g} in steps of {steps[1]:g}. Both need "
            "the same lattice spacing and units; convert with point_scale or Data.scaled"
        )
    if missing[-1] > known[-1]:
        raise LatreconError(
            f"the hot times reach {times[-1]:g}, beyond the last cold one, {known[-1]:g}; "
            f"{_ORDER}, check the units, or drop the late hot times"
        )
    raise LatreconError(
        f"the hot times start at {times[0]:g}, before the first cold one; set t_min = "
        f"{known[0]:g} (--t-min)"
    )


def check_normalisation(ratio: Array) -> None:
    """Refuse hot data that are far from the reference at every time."""
    size = np.abs(ratio[np.isfinite(ratio)])
    if size.size and (size.min() > _OTHER_NORMALISATION or size.max() < 1 / _OTHER_NORMALISATION):
        raise LatreconError(
            f"the hot data are about {np.median(size):.2g} times the cold ones at the same times; "
            "give both the same normalisation, with scale or Data.scaled"
        )
