"""The numbers inside objects of gvar, pyerrors and xarray, which are imported only if met."""

import copy
from typing import Any, NamedTuple

import numpy as np

from latrecon.base.arrays import Array
from latrecon.base.errors import LatreconError
from latrecon.problem import autocorrelation


class Unpacked(NamedTuple):
    """`present` marks the entries that hold a value, of which the other fields speak."""

    mean: Any
    error: Any = None
    cov: Any = None
    points: Any = None
    n_samples: int | None = None
    present: np.ndarray | None = None
    attrs: dict[str, str | float] | None = None


def library_of(thing: Any) -> str:
    return type(thing).__module__.partition(".")[0]


def unpack(thing: Any) -> Unpacked | None:
    """None for anything that has no errors of its own."""
    if library_of(thing) == "xarray":
        return _of_xarray(thing)
    if library_of(thing) == "pyerrors" and hasattr(thing, "content"):
        thing = [None if entry is None else entry[0] for entry in thing.content]
    if not isinstance(thing, list | tuple) and getattr(thing, "dtype", None) != np.dtype(object):
        return None
    library = next((library_of(entry) for entry in thing if entry is not None), None)
    if library == "gvar":
        import gvar

        values = list(thing)
        if any(library_of(entry) != "gvar" for entry in values):
            raise LatreconError("every entry must be a gvar; write an exact one as gvar(1, 0)")
        return Unpacked(gvar.mean(values), cov=gvar.evalcov(values))
    return _of_observables(thing) if library == "pyerrors" else None


def _of_observables(entries: Any) -> Unpacked:
    import pyerrors

    present = np.array([entry is not None for entry in entries])
    observables = [copy.copy(entry) for entry in entries if entry is not None]
    if not all(isinstance(entry, pyerrors.Obs) for entry in observables):
        raise LatreconError("every entry must be a real pyerrors Obs; pass .real or .imag")
    for observable in observables:
        # An analysis that the user has made, with their own window, stands.
        if not hasattr(observable, "e_dvalue"):
            observable.gamma_method()
    # pyerrors.covariance adds up correlations, not covariances, over the sources of error.
    cov = np.zeros((len(observables), len(observables)))
    counts: list[tuple[bool, int]] = []
    for ensemble in sorted({name for each in observables for name in each.mc_names}):
        spread = _fluctuations(observables, ensemble)
        size = np.linalg.norm(spread, axis=0)
        if not size.any():
            continue
        unit = spread / np.where(size > 0, size, 1.0)
        correlation = unit.T @ unit
        error = np.array([each.e_dvalue.get(ensemble, 0.0) for each in observables])
        cov += correlation * np.outer(error, error)
        found = autocorrelation.measure(spread)
        # An ensemble that gives only a common factor has no small eigenvalues to get wrong.
        only_a_factor = np.allclose(np.abs(correlation[np.ix_(size > 0, size > 0)]), 1, 0, 1e-10)
        counts.append((only_a_factor, found.effective_samples if found else len(spread)))
    for name in sorted({name for each in observables for name in each.cov_names}):
        parts = [each.covobs.get(name) for each in observables]
        source = next(part for part in parts if part is not None)
        absent = np.zeros(source.N)
        slopes = np.array([absent if part is None else part.grad.ravel() for part in parts])
        cov += slopes @ source.cov @ slopes.T
    mean = [observable.value for observable in observables]
    if not counts:
        return Unpacked(mean, cov=cov, present=present)
    tau = max(tau for each in observables for tau in each.e_tauint.values())
    treatment = f"the errors allow for tau_int up to {tau:.2g} (Gamma method of pyerrors)"
    attrs: dict[str, str | float] = {"autocorrelation_treatment": treatment}
    return Unpacked(mean, cov=cov, n_samples=min(counts)[1], present=present, attrs=attrs)


def _fluctuations(observables: list[Any], ensemble: str) -> Array:
    """(configuration, observable), replica after replica; zero where one was not measured."""
    blocks = []
    replicas = {name for each in observables for name in each.e_content.get(ensemble, ())}
    for replica in sorted(replicas):
        measured = {i: each for i, each in enumerate(observables) if replica in each.deltas}
        numbers = np.unique(np.concatenate([each.idl[replica] for each in measured.values()]))
        block = np.zeros((numbers.size, len(observables)))
        for column, each in measured.items():
            block[np.searchsorted(numbers, each.idl[replica]), column] = each.deltas[replica]
        blocks.append(block)
    return np.vstack(blocks)


def _of_xarray(thing: Any) -> Unpacked | None:
    if not hasattr(thing, "data_vars"):
        inner = unpack(thing.values) if thing.ndim == 1 else None
        return inner and inner._replace(points=coordinate(thing, thing.dims[0]))
    name = next((name for name in ("mean", "value") if name in thing), None)
    if name is None or thing[name].ndim != 1 or not ("error" in thing or "cov" in thing):
        raise LatreconError(
            "a Dataset must hold `mean` along one dimension, and `error` or `cov`; samples go to "
            "Data.from_samples"
        )
    points = coordinate(thing, thing[name].dims[0])
    if "cov" in thing:
        return Unpacked(thing[name].values, cov=thing["cov"].values, points=points)
    return Unpacked(thing[name].values, thing["error"].values, points=points)


def coordinate(labelled: Any, dim: str) -> Any:
    return labelled[dim].values if dim in labelled.coords else None


def labelled_samples(points: Any, samples: Any) -> tuple[Any, Any]:
    """A DataArray as (sample, point). `points` names its dimension, or is that coordinate."""
    if library_of(samples) != "xarray":
        return points, samples
    dim = points if isinstance(points, str) else next(iter(getattr(points, "dims", ())), None)
    if dim is None:
        return points, samples
    if dim not in samples.dims or (isinstance(points, str) and dim not in samples.coords):
        raise LatreconError(f"the samples have no dimension {dim!r} with a coordinate")
    others = [name for name in samples.dims if name != dim]
    # In a matrix, i and j are the two of one length, and the samples may come after them.
    if len(others) == 3 and samples.sizes[others[1]] != samples.sizes[others[2]]:
        others = [others[2], *others[:2]]
    ordered = samples.transpose(*others[:1], dim, *others[1:])
    return samples[dim] if isinstance(points, str) else points, ordered
