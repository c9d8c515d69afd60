"""The first stage of mock data: a truth's exact integrals."""

import json
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from latrecon.arrays import finite_array
from latrecon.data import MAX_POINTS
from latrecon.errors import LatreconError
from latrecon.scenarios.base import Truth

Exact = Mapping[str, Any]


def exact_data(truth: Truth, points: ArrayLike) -> dict[str, np.ndarray]:
    """All that `add_noise` needs, as arrays that np.savez can hold without pickling."""
    times = finite_array(points, "points", 1)
    if times.size > MAX_POINTS:
        raise LatreconError(f"{times.size} points exceed the limit of {MAX_POINTS}")
    extent = getattr(truth.kernel, "extent", None)
    exact: dict[str, np.ndarray] = {
        "points": times,
        "mean": finite_array(truth.exact(times), "the scenario's exact data", 1),
        # From the source, which a finite time direction repeats at its far end.
        "distance": np.abs(times if extent is None else np.minimum(times, extent - times)),
        "family": np.array(truth.kernel.family),
        "attrs": np.array(json.dumps(truth.attrs, default=float)),
        **truth.measured,
    }
    for key in ("slope", "replicas", "replica_slopes"):
        if (function := getattr(truth, key)) is not None:
            exact[key] = np.asarray(function(times), float)
    return exact
