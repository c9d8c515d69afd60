"""The numbers inside objects of gvar, pyerrors and xarray, which are imported only if met."""

import copy
import warnings
from typing import Any, NamedTuple

import numpy as np

from latrecon.errors import LatreconError


class Unpacked(NamedTuple):
    """`present` marks the entries that hold a value, of which the other fields speak."""

    mean: Any
    error: Any = None
    cov: Any = None
    points: Any = None
    n_samples: int | None = None
    present: np.ndarray | None = None


def library_of(thing: Any) -> str:
    return type(thing).__module__.partition(".")[0]


def unpack(thing: Any) -> Unpacked | None:
    """None for anything that has no errors of its own."""
    if library_of(thing) == "xarray":
        return _of_xarray(thing)
    if library_of(thing) == "pyerrors" and hasattr(thing, "content"):
        if thing.N != 1:
            raise LatreconError("this Corr is a matrix; pass one element, as corr.item(0, 0)")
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
    noisy = np.array([observable.dvalue > 0 for observable in observables])
    measured = [observable for observable in observables if observable.dvalue > 0]
    cov = np.zeros((noisy.size, noisy.size))
    if measured:
        # Its warnings are about singular matrices, which the whitening treats.
        with warnings.catch_warnings(action="ignore", category=RuntimeWarning):
            cov[np.ix_(noisy, noisy)] = pyerrors.covariance(measured)
    count = min((observable.N for observable in measured), default=0)
    mean = [observable.value for observable in observables]
    return Unpacked(mean, cov=cov, n_samples=count or None, present=present)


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
    return samples[dim] if isinstance(points, str) else points, samples.transpose(..., dim)
