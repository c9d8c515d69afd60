"""Data as named arrays, which np.savez holds without pickling."""

import json
from collections.abc import Mapping
from typing import Any

import numpy as np

from latrecon.problem.data import Data
from latrecon.problem.sets import Origin


def to_arrays(data: Data) -> dict[str, Any]:
    """All but the slope, which only mock data have."""
    arrays = {"points": data.points, "mean": data.mean, "error": data.error}
    if data.correlation is not None:
        arrays["correlation"] = data.correlation
    return arrays | label_arrays(data) | {"origin": json.dumps([data.n_samples, data.attrs])}


def from_arrays(arrays: Mapping[str, Any]) -> Data:
    n_samples, attrs = json.loads(str(arrays["origin"]))
    data = Data(arrays["points"], arrays["mean"], arrays["error"], n_samples=n_samples, attrs=attrs)
    data.correlation = arrays.get("correlation")
    return with_labels(data, arrays)


def label_arrays(data: Data) -> dict[str, Any]:
    """The labels and sets alone, which the mock data of a closure test take over."""
    labels = {name: values.tolist() for name, values in data.labels.items()}
    return {"labels": np.array(json.dumps([labels, data.sets]))} if labels else {}


def with_labels(data: Data, arrays: Mapping[str, Any]) -> Data:
    """`data`, after it is given any labels and sets that `arrays` hold."""
    if "labels" in arrays:
        labels, sets = json.loads(str(arrays["labels"]))
        data.labels = {name: np.array(values) for name, values in labels.items()}
        data.sets = tuple(Origin(*origin) for origin in sets)
    return data
