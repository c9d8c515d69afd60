"""Data from named arrays, as NumPy, HDF5 and netCDF files hold them."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from latrecon.errors import LatreconError
from latrecon.readers.options import ReadOptions, option
from latrecon.readers.roles import role_of
from latrecon.readers.selection import pick
from latrecon.readers.table import Table

MAX_VALUES = 200_000_000

# A table, its covariance, and the options with what the file says about itself.
Contents = tuple[Table, Table | None, ReadOptions]


def contents_of_arrays(arrays: Mapping[str, Any], options: ReadOptions) -> Contents:
    """The arrays need only `shape` and `[...]`, so that those not asked for are never loaded."""
    group = f"{options.dataset}/".lstrip("/")
    if inside := {k.removeprefix(group): v for k, v in arrays.items() if k.startswith(group)}:
        arrays, options = inside, options.model_copy(update={"dataset": None})
    roles = {name: role_of(name) for name in arrays}
    vectors = {name: array for name, array in arrays.items() if len(array.shape) == 1}
    means = [name for name in vectors if roles[name] == "value" or name == options.value_column]
    if vectors and options.dataset is None and (means or len(vectors) == len(arrays) > 1):
        shape = arrays[means[-1] if means else next(iter(vectors))].shape
        columns = {name: _load(array) for name, array in vectors.items() if array.shape == shape}
        covs = [name for name in arrays if roles[name] == "cov" and len(arrays[name].shape) == 2]
        own_errors = (options.error_column, options.error, options.cov_file) != (None,) * 3
        cov = Table.of_array(_load(arrays[covs[0]])) if covs and not own_errors else None
        if options.samples is None or options.layout == "long":
            return _of_columns(columns), cov, options
    candidates = [name for name, array in arrays.items() if len(array.shape) > 1]
    name = pick(candidates if options.dataset is None and candidates else arrays, options, "array")
    array = arrays[name]
    values = _load(array)
    if values.dtype.names:
        return _of_columns({field: values[field] for field in values.dtype.names}), None, options
    if values.ndim != 2:
        raise LatreconError(
            f"{name} has the shape {values.shape}, but a table or samples have two dimensions"
        )
    return Table.of_array(values), None, _described(array, name, vectors, options)


def _described(
    array: Any, name: str, vectors: Mapping[str, Any], options: ReadOptions
) -> ReadOptions:
    """Take the layout from named dimensions, and the points from a coordinate or a neighbour."""
    update: dict[str, Any] = {}
    dims = [str(dim) for dim in array.dims] if hasattr(array, "coords") else []
    across = [role_of(dim) == "sample" for dim in dims]
    if sum(across) != 1:
        across = [role_of(dim) != "point" for dim in dims]
    if sum(across) == 1 and options.layout is None:
        update["layout"] = "rows" if across[0] else "columns"
    layout = update.get("layout", options.layout)
    folder = name.rpartition("/")[0]
    names = [
        key
        for key in vectors
        if key.rpartition("/")[0] == folder and role_of(key.rpartition("/")[2]) == "point"
    ]
    if dims and layout in ("rows", "columns") and dims[layout == "rows"] in vectors:
        names = [dims[layout == "rows"]]
    if options.point_column in vectors:
        names, update["point_column"] = [str(options.point_column)], None
    if options.points is None and options.samples is not None and names:
        if len(names) > 1:
            raise LatreconError(f"choose among {', '.join(names)} with {option('point_column')}")
        points = _of_columns({names[0]: _load(vectors[names[0]])}).numbers([0])
        update["points"] = tuple(points[:, 0])
    return options.model_copy(update=update)


def _load(array: Any) -> np.ndarray:
    if np.prod(array.shape, dtype=float) > MAX_VALUES:
        raise LatreconError(f"an array of shape {array.shape} exceeds {MAX_VALUES:,} values")
    values = np.asarray(array[...])
    if not values.size:
        raise LatreconError("the array is empty")
    return values.astype(str) if values.dtype.kind == "S" else values


def _of_columns(columns: Mapping[str, np.ndarray]) -> Table:
    cells = [Table.of_array(column.reshape(len(column), -1)).cells for column in columns.values()]
    return Table.of_array(np.hstack(cells), list(columns))
