"""Linear unknowns besides f: data = K f + the sum of c column, with a Gaussian prior on each c."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from latrecon.base.arrays import Array, finite_array
from latrecon.base.errors import LatreconError
from latrecon.problem.covariance import Whitening
from latrecon.problem.data import Data
from latrecon.problem.labels import label_parameters, named_labels

# Unknowns correlate all points. At this many, the decomposition takes about a minute.
MAX_POINTS = 4_000


class Unknown(NamedTuple):
    # A number, one for each row, or a function of t and of the labels that it names.
    column: ArrayLike | Callable[..., Any]
    # The standard deviation of the coefficient's prior, whose mean is 0.
    width: float


def prior_columns(unknowns: Mapping[str, Unknown], data: Data) -> tuple[Array, Array]:
    """The (row, unknown) shifts of the data by one prior width of each unknown, and the widths."""
    if unknowns and len(data) > MAX_POINTS:
        raise LatreconError(f"unknowns allow {MAX_POINTS:,} points; thin or average the data")
    columns, widths = np.empty((len(data), len(unknowns))), np.empty(len(unknowns))
    for place, (name, unknown) in enumerate(unknowns.items()):
        try:
            column, widths[place] = unknown
        except (TypeError, ValueError):
            raise LatreconError(f"unknown {name} must be a pair (column, width)") from None
        if not 0 < widths[place] < np.inf:
            raise LatreconError(f"the prior of unknown {name} needs a finite width above 0")
        if callable(column):
            labels = named_labels(label_parameters(column, 1), data.labels, f"unknown {name}")
            column = column(data.points, **labels)
        values = finite_array(np.atleast_1d(column), f"the column of unknown {name}", 1)
        if values.size not in (1, len(data)):
            raise LatreconError(
                f"the column of unknown {name} has {values.size} values, but {len(data)} rows are "
                "in use; give a real function of t and the labels"
            )
        columns[:, place] = values
    return columns * widths, widths


def posterior(noise: Whitening, columns: Array) -> tuple[Array, Array]:
    """The map from whitened residuals to the unknowns, and their errors, in prior widths."""
    gain = np.linalg.pinv(np.vstack([noise(columns), np.eye(columns.shape[1])]))
    return gain[:, : len(columns)], np.linalg.norm(gain, axis=1)
