"""The first stage of mock data: a truth's exact integrals."""

import json
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from latrecon.base.arrays import finite_array
from latrecon.base.errors import LatreconError
from latrecon.problem.data import MAX_POINTS, Data
from latrecon.problem.data_arrays import label_arrays
from latrecon.problem.labels import PART
from latrecon.scenarios.base import Truth
from latrecon.scenarios.matrix_data import matrix_rows

Exact = Mapping[str, Any]

# The ranges of t that the scenarios take by default, for a kernel without an extent.
USUAL_SPAN = {"pdf": 10.0, "spectrum": 20.0}
# The size of Ioffe-time data is read here, so that it does not depend on the points asked for.
USUAL_IOFFE_TIMES = np.linspace(0.0, USUAL_SPAN["pdf"], 12)


def exact_data(truth: Truth, points: ArrayLike) -> dict[str, np.ndarray]:
    """All that `add_noise` needs, as arrays that np.savez can hold without pickling."""
    times = finite_array(points, "points", 1)
    if times.size > MAX_POINTS:
        raise LatreconError(f"{times.size} points exceed the limit of {MAX_POINTS}")
    if truth.rows is None:
        mean, parts = truth.exact(times), {}
    else:
        times, mean, labels, momentum = truth.rows(times)
        parts = label_arrays(Data(times, mean, 0.0, labels=labels))
        parts |= {"momentum": momentum, "z": labels["z"], "imaginary": labels[PART] == "im"}
    if np.iscomplexobj(mean):
        rows = Data(times, mean, 0.0)
        parts = label_arrays(rows) | {"modulus": np.tile(np.abs(mean), 2)}
        times, mean = rows.points, rows.mean
    extent = getattr(truth.kernel, "extent", None)
    usual_span = USUAL_SPAN[truth.kernel.family] if extent is None else extent / 2
    exact: dict[str, np.ndarray] = {
        "points": times,
        "mean": finite_array(mean, "the scenario's exact data", 1),
        # From the source, which a finite time direction repeats at its far end.
        "distance": np.abs(times if extent is None else np.minimum(times, extent - times)),
        "span": np.array(truth.noise_span or usual_span),
        "attrs": np.array(json.dumps(truth.attrs, default=float)),
        **parts,
        **truth.measured,
    }
    for key in ("slope", "replicas", "replica_slopes"):
        if (function := getattr(truth, key)) is not None:
            exact[key] = np.asarray(function(times), float)
    # A closure test brings its own errors, and its kernel may hold for its own rows only.
    if truth.kernel.on_unit_interval and not truth.measured and truth.rows is None:
        for key, function in (("mean", truth.exact), ("slope", truth.slope)):
            if function is not None:
                exact[f"largest_{key}"] = np.array(np.abs(function(USUAL_IOFFE_TIMES)).max())
    return exact if truth.matrix is None else matrix_rows(exact, truth.matrix(times))
