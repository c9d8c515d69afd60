"""How to read a data file. The same names serve Python, config.yaml and the command line."""

from typing import Literal

from pydantic import Field, NonNegativeFloat, NonNegativeInt, PositiveFloat, PositiveInt

from latrecon.data import SampleKind
from latrecon.options import BaseOptions

Format = Literal["text", "gvar", "xlsx", "numpy", "hdf5", "netcdf", "pyerrors"]
# A name, or a number counted from 1.
Column = PositiveInt | str


class ReadOptions(BaseOptions):
    format: Format | None = None
    """The kind of file, where its name does not tell."""
    dataset: str | int | None = None
    """The array, variable, sheet or gvar tag, where the file has several."""
    samples: SampleKind | None = None
    """The kind of samples that the file holds."""
    layout: Literal["table", "rows", "columns", "long"] | None = None
    """`table` has a mean for each point. Samples come one to each of the `rows` or `columns`, or
    `long`, with a line for each point of each sample."""
    point_column: Column | None = None
    """The column of t or nu, by name or counted from 1."""
    value_column: Column | None = None
    """The column of the means, or of the samples' values in the long layout."""
    error_column: Column | None = None
    """The column of the errors of the means."""
    sample_column: Column | None = None
    """The column that labels the samples, such as the number of the configuration."""
    cov_columns: str | None = None
    """The columns that hold the covariance of the means, as a pattern (`stat_*`) or a range of
    numbers (`4-15`)."""
    cov_file: str | None = None
    """A file with the covariance of the means, in the order of the table's rows."""
    error: NonNegativeFloat | None = None
    """One absolute error for all points, where the file has none."""
    n_samples: int | None = Field(default=None, ge=2)
    """The number of independent measurements behind a covariance or bootstrap samples."""
    points: tuple[float, ...] | Literal["first", "index"] | None = None
    """The points of samples in rows or columns: their values, the `first` row or column, or the
    `index` 0, 1, 2, ..."""
    where: dict[str | int, float | str | tuple[float, float]] = Field(default_factory=dict)
    """Keep the rows in which a column has a value, or lies in a range."""
    t_min: float | None = None
    """Drop the points (t or nu) below this."""
    t_max: float | None = None
    """Drop the points above this."""
    symmetric_extent: PositiveFloat | None = None
    """The extent of a symmetric correlator: the two limits then apply to min(t, extent - t)."""
    bin_size: PositiveInt = 1
    """Average this many consecutive samples, against autocorrelation."""
    point_scale: PositiveFloat = 1.0
    """Multiply the points by this, before the limits apply: beta turns tau/beta into tau."""
    scale: float = 1.0
    """Multiply the data by this: -1 for a Green's function that is defined to be negative."""
    skip_rows: NonNegativeInt = 0
    """Ignore this many lines at the top."""


def option(name: str, value: object = None) -> str:
    """How a message names an option, for users of Python and of the command line alike."""
    flag = "--" + name.replace("_", "-")
    return f"{name} ({flag})" if value is None else f"{name}={value} ({flag} {value})"
