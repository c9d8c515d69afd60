"""`compare`: how a peak changes between two temperatures."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import get_args

import numpy as np
import xarray as xr
from numpy.typing import ArrayLike

from latrecon.api.comparison.closure import closure_scores
from latrecon.api.comparison.dataset import change_dataset
from latrecon.api.comparison.matching import (
    check_normalisation,
    check_sets,
    check_times,
    kernel_pair,
)
from latrecon.api.comparison.pair import Pair
from latrecon.api.comparison.peak_change import Below, fits_of
from latrecon.api.comparison.reference import reference_of
from latrecon.api.comparison.window import peak_window
from latrecon.base.arrays import Array, finite_array
from latrecon.base.errors import LatreconError, unknown_name
from latrecon.derived.likelihood import likelihood_of
from latrecon.derived.spectrum import spectrum_of
from latrecon.methods import load_method
from latrecon.options import Spec
from latrecon.problem.data import Data
from latrecon.problem.folding import select
from latrecon.problem.kernels import KernelSpec
from latrecon.problem.problem import Problem

# Nodes that are spread evenly over the window, besides those that each set's own fit needs.
_WINDOW_NODES = 41
# A closure test of this many draws takes about an hour.
MOST_CLOSURE_DRAWS = 5000


def compare(
    cold: Data,
    hot: Data,
    kernel: KernelSpec,
    method: Spec = "br",
    *,
    peak: int = 0,
    window: ArrayLike | None = None,
    below: Below = "auto",
    t_min: float | None = None,
    t_max: float | None = None,
    closure: int = 0,
) -> xr.Dataset:
    """The shift, broadening and survival of a peak of the cold data in the hot ones.

    Args:
        cold: The data at the lower temperature.
        hot: Independent data of the same correlator, lattice spacing and normalisation.
        kernel: One for both sets, or a list of the cold and the hot one.
        method: What finds the peaks of the cold data. The changes come from a fit of both sets.
        peak: Which of the peaks that the cold data demand, counted from 0.
        window: The range (low, high) of x that holds the peak, in place of `method` and `peak`.
        below: Whether the spectra are "free" below the window, or "empty". "auto" frees them
            under a kernel with an extent, and where the data demand it.
        t_min: The least time to keep, in both sets.
        t_max: The greatest time to keep, in both sets.
        closure: The number of draws of a closure test on these times and covariances.
    """
    if not isinstance(closure, int | np.integer) or not 0 <= closure <= MOST_CLOSURE_DRAWS:
        raise LatreconError(f"closure = {closure!r} must be a count, up to {MOST_CLOSURE_DRAWS}")
    if below not in get_args(Below):
        raise LatreconError(unknown_name("choice of below", below, get_args(Below)))
    kernels, solver = kernel_pair(kernel), load_method(method)
    check_sets(cold, hot, kernels)
    with _about("cold"):
        cold = select(cold, kernels[0], t_min, t_max)
    with _about("hot"):
        hot = select(hot, kernels[1], t_min, t_max)
    check_times(cold, hot, kernels)
    with _about("cold"):
        first = Problem(cold, kernels[0])
        nodes = _nodes(first)
    with _about("hot"):
        second = Problem(hot, kernels[1])
        nodes = np.union1d(nodes, _nodes(second))
    if window is None:
        low, high = peak_window(spectrum_of(solver(first, False), first), peak)
    else:
        low, high = _checked_window(window)
    nodes = np.union1d(nodes, np.linspace(low, high, _WINDOW_NODES).clip(nodes[0], nodes[-1]))
    pair = Pair(first, second, nodes)
    if not pair.cold_masses[(nodes >= low) & (nodes <= high)].any():
        raise LatreconError(f"the cold data have no weight in the window [{low:g}, {high:g}]")
    reference = reference_of(pair)
    check_normalisation(second.mean / reference.mean)
    change = change_dataset(fits_of(pair, (low, high), below), reference)
    return change.assign(closure_scores(pair, (low, high), below, closure)) if closure else change


@contextmanager
def _about(which: str) -> Iterator[None]:
    """Says which of the two sets a message is about."""
    try:
        yield
    except LatreconError as error:
        raise type(error)(f"the {which} data: {error}") from None


def _nodes(problem: Problem) -> Array:
    if (likelihood := likelihood_of(problem, smeared=False)) is None:
        raise LatreconError(
            f"no positive spectrum fits them under the {problem.kernel.name} kernel; check the "
            "kernel and this set's extent (--extent COLD,HOT), or drop early times with t_min"
        )
    return likelihood.nodes


def _checked_window(window: ArrayLike) -> tuple[float, float]:
    ends = finite_array(window, "window", 1)
    if ends.size != 2 or ends[0] >= ends[1]:
        raise LatreconError(f"window = {ends.tolist()} must be (low, high) with low < high")
    return float(ends[0]), float(ends[1])
