"""Labels that a user sets for a whole file, and those that a kernel takes without being told."""

import re
from collections.abc import Collection

import numpy as np

from latrecon.base.errors import LatreconError
from latrecon.problem.data import Data
from latrecon.problem.labels import checked_labels
from latrecon.readers.cells import number
from latrecon.readers.options import ReadOptions, option
from latrecon.readers.table import Table


def with_label_columns(table: Table, options: ReadOptions, usual: Collection[str]) -> ReadOptions:
    """The options, with the further columns to read as labels.

    Args:
        table: What the file holds.
        options: The products in its `set_labels` each name a column.
        usual: Labels to take from the one column of that name, if it has no other task.
    """
    more = {name: table.index(column) for name, (column, _) in _products(options).items()}
    named = table.label_columns(options)
    roles = (options.point_column, options.value_column, options.sample_column)
    taken = {table.index(column) for column in roles if column is not None}
    taken |= {*named.values(), *more.values(), *table.indices(options.skip_columns)}
    # Where no other column holds the points, z does. Wide samples have no rows to label.
    has_points = options.point_column is not None or "point" in table.roles
    is_long = options.layout in (("long",) if options.samples else (None, "table", "long"))
    if has_points and is_long:
        for name in (name for name in usual if name not in {*named, *options.set_labels}):
            heading = rf"{name}([ _]*[(\[]?fm[)\]]?)?"
            found = [i for i, text in enumerate(table.names) if re.fullmatch(heading, text)]
            if len(found) == 1 and found[0] not in taken:
                more[name] = found[0]
    # In Ioffe-time data a column nu holds the points, and one called T only the lattice's extent.
    if usual and is_long and options.point_column is None and table.names.count("nu") == 1:
        options = options.model_copy(update={"point_column": "nu"})
    items = [f"{name}={_spelling(table, column)}" for name, column in (named | more).items()]
    return options.model_copy(update={"labels": ",".join(items)}) if more else options


def _spelling(table: Table, column: int) -> str:
    """A column's number, unless that is also a heading and would be taken for one."""
    return table.names[column] if str(column + 1) in table.names else str(column + 1)


def set_labels(data: Data, options: ReadOptions) -> None:
    """Give `data` the labels of the option `set_labels`, once the products' columns are read."""
    products = _products(options)
    given = {
        name: text if (value := number(text)) is None else value
        for name, text in options.set_labels.items()
        if name not in products
    }
    data.labels = labels = data.labels | checked_labels(given, len(data))
    for name, (column, text) in products.items():
        factors = [np.asarray(labels.get(name)), np.asarray(labels.get(text, number(text)))]
        if any(factor.dtype.kind not in "fi" for factor in factors):
            raise LatreconError(
                f"the label {name} = {column}*{text} needs a table with numbers in the column "
                f"{column}, and {text} to be a number or a label; set one as in "
                f"{option('set_labels', 'a=0.094')}"
            )
        labels |= checked_labels({name: np.multiply(*factors)}, len(data))


def _products(options: ReadOptions) -> dict[str, tuple[str, str]]:
    """The column and the factor of each label that is given as a product."""
    parts = {name: str(text).rpartition("*") for name, text in options.set_labels.items()}
    return {name: (a.strip(), b.strip()) for name, (a, star, b) in parts.items() if star}
