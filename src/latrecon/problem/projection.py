"""One state's correlator from a matrix, by the generalised eigenvalue problem (GEVP).

With C(t1) v = lambda C(t0) v solved once, v C(t) v is linear in the data, and has the positive
weights (v . Z_n)^2 whatever v is. A poor v leaves other states in the spectrum, but moves none.
See Blossier et al., arXiv:0902.1265.
"""

import json
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from latrecon.base.arrays import Array, finite_array
from latrecon.base.errors import LatreconError
from latrecon.problem.data import Data
from latrecon.problem.folding import fold
from latrecon.problem.kernels._base import SLACK, Kernel
from latrecon.problem.labels import PART
from latrecon.problem.matrices import (
    CHOICE,
    choice_attrs,
    elements,
    is_matrix,
    matrix_of_row,
    source_names,
    symmetrised,
    without_elements,
)
from latrecon.problem.sets import split, stacked

# An eigenvalue of C(t) is resolved if it lies this many errors above zero, and above rounding.
_RESOLVED, _ROUNDING = 5.0, 1e-10
# The noise of the vector may shift the energy by about this share of its error.
_SHIFT = 0.1


class _Slice(NamedTuple):
    """The matrix at one time, and its resolved directions as columns, with basis C basis = 1."""

    time: float
    rows: np.ndarray
    matrix: Array
    basis: Array


def for_method(
    data: Data,
    kernel: Kernel,
    whole: bool = False,
    state: int | None = None,
    gevp_times: Sequence[float] | None = None,
) -> Data:
    """What a method fits: a matrix `whole` or else projected, and any other data as they are.

    `state` and `gevp_times` are those of `reconstruct`, and by default the data's attributes.
    """
    if not is_matrix(data):
        if state is not None or gevp_times is not None:
            raise LatreconError("state and gevp_times apply to a matrix of correlators only")
        return data
    if data.sets:
        kernels = kernel.for_sets(len(data.sets))
        parts = {
            n: for_method(one, kernels[n], whole, state, gevp_times) if is_matrix(one) else one
            for n, one in split(data).items()
        }
        return stacked(parts, data.sets)
    data = symmetrised(data)
    if whole:
        data.attrs = {name: value for name, value in data.attrs.items() if name not in CHOICE}
        return data
    if gevp_times is None and "gevp_times" in data.attrs:
        gevp_times = json.loads(str(data.attrs["gevp_times"]))
    chosen = int(data.attrs.get("state", 0)) if state is None else state
    return _projected(data, kernel, chosen, gevp_times)


def _projected(data: Data, kernel: Kernel, state: int, times: Sequence[float] | None) -> Data:
    if kernel.family != "spectrum" or PART in data.labels:
        raise LatreconError(
            f"a state is projected out of a real matrix that decays in time, which the "
            f"{kernel.name} kernel does not describe; pass one element of the matrix"
        )
    names = source_names(data)
    size = len(names)
    if not np.issubdtype(type(state), np.integer) or not 0 <= state < size:
        raise LatreconError(
            f"state is {state!r}, but {size} sources give the states 0 to {size - 1}"
        )
    _require_complete(data, size)
    folded = fold(data, kernel).data
    slices = _slices(folded, kernel, size)
    early, late = _usual_times(folded, slices, state) if times is None else _at_times(slices, times)
    resolved = early.basis.shape[1]
    if state >= resolved:
        raise LatreconError(
            f"the matrix at t = {early.time:g} has {resolved} eigenvalues clearly above zero, too "
            f"few for state {state}; choose a lower state or earlier gevp_times (--gevp-times), "
            "and check the sign of the data"
        )
    own = _gevp(early, late)[1][:, state]
    # C(t0) v is proportional to the state's overlaps Z_i, so its weight becomes sum Z_i^2.
    overlaps = early.matrix @ own
    vector = own * np.linalg.norm(overlaps) * np.sign(own[np.abs(own).argmax()])
    weights = _slopes(data, slice(None), vector[:, None], vector[:, None])[:, 0]
    result = data.combined(matrix_of_row(data), weights, without_elements(data.labels))
    terms = ", ".join(f"{name}: {entry:.3g}" for name, entry in zip(names, vector, strict=True))
    text = (
        f"state {state} of the {size} x {size} matrix, with the fixed vector "
        f"({terms}) from the GEVP at t = {early.time:g} and {late.time:g}"
    )
    if resolved < size:
        text += f", in the {resolved} directions that stand out from the noise"
    result.attrs |= choice_attrs(int(state), (early.time, late.time))
    result.attrs |= {"projection": text, "gevp_vector": json.dumps(vector.tolist())}
    return result


def _require_complete(data: Data, size: int) -> None:
    times, count = np.unique(data.points, return_counts=True)
    needed = size * (size + 1) // 2
    if (wrong := count != needed).any():
        raise LatreconError(
            f"t = {times[wrong][0]:g} has {count[wrong][0]} rows, but a projection needs each of "
            f"the {needed} elements i <= j once at every time; keep one whole matrix"
        )


def _slices(data: Data, kernel: Kernel, size: int) -> list[_Slice]:
    """One for each time at which the states still decay, in order."""
    i, j = elements(data)
    slices = []
    for time in np.unique(data.points[np.isclose(kernel.distance(data.points), data.points)]):
        rows = np.flatnonzero(data.points == time)
        a, b, matrix = i[rows], j[rows], np.zeros((size, size))
        matrix[a, b] = matrix[b, a] = data.mean[rows]
        # With a unit diagonal, nothing depends on how the sources are normalised.
        scale = np.sqrt(np.abs(np.diag(matrix)))
        scale[scale == 0] = np.inf
        values, axes = np.linalg.eigh(matrix / scale / scale[:, None])
        axes /= scale[:, None]
        errors = _errors(data, rows, _slopes(data, rows, axes, axes))
        clear = values > np.maximum(_RESOLVED * errors, _ROUNDING)
        slices.append(_Slice(float(time), rows, matrix, axes[:, clear] / np.sqrt(values[clear])))
    if len(slices) < 2:
        raise LatreconError("the GEVP needs the matrix at two times or more; keep more of them")
    return slices


def _gevp(early: _Slice, late: _Slice) -> tuple[Array, Array]:
    """The eigenvalues, and the vectors as columns, from the lowest state up."""
    values, vectors = np.linalg.eigh(early.basis.T @ late.matrix @ early.basis)
    return values[::-1], early.basis @ vectors[:, ::-1]


def _slopes(data: Data, rows: Any, left: Array, right: Array) -> Array:
    """The derivatives of left C right by these rows of the data, for each pair of columns."""
    i, j = (index[rows] for index in elements(data))
    return (left[i] * right[j] + left[j] * right[i]) / np.where(i == j, 2, 1)[:, None]


def _errors(data: Data, rows: np.ndarray, slopes: Array) -> Array:
    return np.sqrt(np.abs(np.sum(slopes * (data.take(rows).cov @ slopes), axis=0)))


def _mixing(data: Data, early: _Slice, late: _Slice, state: int) -> float:
    """The angle by which noise turns the state's vector towards the others, to first order."""
    values, vectors = _gevp(early, late)
    if state >= values.size:
        return np.inf
    own, others = vectors[:, [state]], np.delete(vectors, state, axis=1)
    before, after = (_slopes(data, one.rows, others, own) for one in (early, late))
    rows, slopes = np.append(early.rows, late.rows), np.vstack([-values[state] * before, after])
    gaps = np.abs(np.delete(values, state) - values[state]).clip(_ROUNDING * abs(values[state]))
    return float(np.linalg.norm(_errors(data, rows, slopes) / gaps))


def _usual_times(data: Data, slices: list[_Slice], state: int) -> tuple[_Slice, _Slice]:
    """The latest t0 = t1/2 at which noise leaves the vector alone, or else the least noisy pair.

    Late times suppress the states that the matrix is too small to hold. They are sought in the
    first run of times that resolve the most directions.
    """
    ranks = np.array([one.basis.shape[1] for one in slices])
    first = int(ranks[:-1].argmax())
    length = int(np.logical_and.accumulate(ranks[first:] >= ranks[first]).sum())
    run = slices[first : first + max(2, length)]
    times = np.array([one.time for one in run])
    halfway = np.searchsorted(times, times / 2)
    late_pairs = [(run[min(halfway[n], n - 1)], run[n]) for n in range(len(run) - 1, 0, -1)]
    pairs = late_pairs + [(run[0], late) for late in run[1:]]
    angles = np.array([_mixing(data, *pair, state) for pair in pairs])
    # An angle shifts the energy by its square times the gap, and the least angle times the gap
    # is about the energy's error.
    harmless = np.flatnonzero(angles[: len(late_pairs)] ** 2 <= _SHIFT * angles.min())
    return pairs[harmless[0] if harmless.size else angles.argmin()]


def _at_times(slices: list[_Slice], times: Sequence[float]) -> tuple[_Slice, _Slice]:
    wanted, known = finite_array(times, "gevp_times", 1), np.array([one.time for one in slices])
    places = np.abs(known - wanted[:, None]).argmin(axis=1)
    missed = np.abs(known[places] - wanted).max() > SLACK * known[-1]
    if wanted.size != 2 or missed or places[0] >= places[1]:
        raise LatreconError(
            f"gevp_times must be two of the times in use, t0 < t1, from {known[0]:g} to "
            f"{known[-1]:g}, not {', '.join(f'{time:g}' for time in wanted)}"
        )
    return slices[places[0]], slices[places[1]]
