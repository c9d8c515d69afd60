"""What a scenario tells the rest of the package about its truth."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

from latrecon.base.arrays import Array
from latrecon.problem.grids import Grid
from latrecon.problem.kernels import Kernel
from latrecon.problem.labels import Labels


class Peak(NamedTuple):
    position: float
    weight: float
    # Half width at half maximum; zero for a pole.
    width: float = 0.0


class Rows(NamedTuple):
    """Exact data on a grid of z and momenta."""

    points: Array
    mean: Array
    labels: Labels
    # Of each row, in GeV.
    momentum: Array


@dataclass(frozen=True)
class Truth:
    kernel: Kernel
    # The points of the reconstruction grid.
    grid: Array
    # (n_points, nu_max) -> points. A spectrum has its own range of times and ignores nu_max.
    points: Callable[[int, float | None], Array]
    # points -> D, from exact integrals and never from the reconstruction grid.
    exact: Callable[[Array], Array]
    # The average of f over each bin of any grid.
    density: Callable[[Grid], Array]
    # The range of x that scores are taken over.
    window: tuple[float, float]
    # points -> dD/dt, for the derivative method.
    slope: Callable[[Array], Array] | None = None
    # points -> (replica, point), where the truth is the mean of an ensemble.
    replicas: Callable[[Array], Array] | None = None
    replica_slopes: Callable[[Array], Array] | None = None
    # Bin edges -> (x, mass): f as point masses that resolve those bins and cover all of its
    # support, for smearing it. By default the bins themselves are used.
    masses: Callable[[Array], tuple[Array, Array]] | None = None
    peaks: tuple[Peak, ...] = ()
    # Re V + i Im V, for Wilson correlators.
    potential: complex | None = None
    # {n: int x^n f dx}, which the methods are told.
    sum_rules: dict[float, float] = field(default_factory=dict)
    # The range of t over which correlated noise grows; see `exact_data` for the default.
    noise_span: float | None = None
    # In a closure test, what `noise_models.measured_noise` returns.
    measured: dict[str, Array] = field(default_factory=dict)
    # Provenance, and the keys x_units, f_units and point_units.
    attrs: dict[str, str | float] = field(default_factory=dict)
    # The unit of the smearing widths that are scored; by default they follow the window's length.
    smearing_unit: float | None = None
    # points -> (point, i, j), where the data are a matrix of correlators. f is that of C_00.
    matrix: Callable[[Array], Array] | None = None
    # A vector v -> the truth of v C v, by which the methods that take no matrix are scored.
    projected: Callable[[Array], "Truth"] | None = None
    # points -> the labelled rows that they stand for, where each point has several.
    rows: Callable[[Array], Rows] | None = None
    # The points that `mock` takes when it is given none.
    usual_points: Array | None = None
