"""The prior for a PDF: f = N x^a (1 - x)^b (1 + g), with g one of several Gaussian processes.

Given (a, b) and the process, everything is Gaussian. The integral over (a, b) is a sum over the
cells of a cubature rule that follows the posterior, and within a cell f is linear in the exponents.
"""

from functools import lru_cache
from typing import NamedTuple

import numpy as np
from scipy.special import softmax

from latrecon.base.arrays import Array
from latrecon.methods.gp.correlations import Kind, correlation, root_of
from latrecon.methods.gp.gaussian_process import Fit, IndependentData, Mixture, Posteriors, Priors
from latrecon.methods.gp.mesh import UnitMesh, unit_mesh
from latrecon.problem.problem import Problem

# The normal prior of ln(a + 1) and ln(b + 1), and the range that they are held to.
CENTRE, SPREAD = np.array([0.0, 1.35]), np.array([0.6, 0.45])
LIMITS = (-3.0, 4.5)
# The relative width of the prior of N about its estimate.
NORM_SPREAD = 0.3
# A datum of fewer errors than this may be large by noise alone, and does not set the data's size.
SIGNIFICANT = 5.0


class Texture(NamedTuple):
    """A process g: its prior odds, and the amplitude of each of its independent terms."""

    odds: float
    trend: float
    shoulders: float
    bumps: float
    ripples: float
    small_x: float


# Chosen on the design part of the population. The last two take over for unusual shapes.
TEXTURES = {
    "power_law": Texture(0.25, 0.008, 0.002, 0.0, 0.0, 0.002),
    "smooth": Texture(1.0, 0.37, 0.02, 0.0, 0.0002, 0.025),
    "shoulders": Texture(1.0, 0.37, 0.1, 0.0, 0.001, 0.08),
    "strong_shoulders": Texture(1.2, 0.37, 0.25, 0.0, 0.002, 0.18),
    "ripples": Texture(0.6, 0.2, 0.08, 0.05, 0.007, 0.06),
    "bumps": Texture(0.2, 0.37, 0.115, 0.12, 0.004, 0.08),
    "rough": Texture(0.03, 0.7, 0.35, 0.5, 0.05, 0.25),
    "free": Texture(0.002, 2.0, 0.35, 2.0, 0.5, 0.5),
}
# The search for (a, b) starts under the first of these. The others may favour distant exponents,
# and also try a start of their own.
START_TEXTURES = ("bumps", "rough", "free")


@lru_cache(8)
def _roots(mesh: UnitMesh) -> dict[str, Array]:
    x = mesh.x

    def term(kind: Kind, place: Array, size: Array) -> Array:
        return correlation(kind, place) * np.outer(size, size)

    # Real fits depart further from a power law, in relative terms, as they fall towards x = 1.
    rise = 1 / (1.05 - x)
    terms = [
        correlation("squared_exponential", np.sqrt(x) / 0.4),
        term("matern52", np.log(x + 0.5) / 0.55, rise**1.2),
        term("matern52", np.log(x + 0.15) / 0.3, rise**0.5),
        term("matern32", x / 0.05, rise),
        term("matern32", np.log(x) / 3, np.log1p(0.03 / x)),
    ]
    return {
        name: root_of(np.tensordot(np.square(texture[1:]), terms, 1))
        for name, texture in TEXTURES.items()
    }


class Cubature(NamedTuple):
    """Cells that cover a two-dimensional unit normal."""

    points: Array
    step: float

    @classmethod
    def of(cls, side: int, step: float) -> "Cubature":
        points = np.indices((side, side)).reshape(2, -1).T - side // 2
        return cls(step * points[np.hypot(*points.T) < 0.5 * side], step)


WIDE, COARSE, FINE = Cubature.of(9, 0.8), Cubature.of(3, 1.5), Cubature.of(5, 1.3)


class Region(NamedTuple):
    """The mean and the root of the covariance of (ln(a + 1), ln(b + 1))."""

    centre: Array
    root: Array


class _Shapes:
    def __init__(self, problem: Problem, mesh: UnitMesh, matrix: Array, weight: Array) -> None:
        self.matrix, self.weight = matrix, weight
        self.logs = np.array([np.log(mesh.x), np.log1p(-mesh.x)])
        self.data = IndependentData.of(problem, matrix, weight**-0.5)
        # N is estimated as if no datum were better than 5%, which a mere shape cannot match.
        mean, error = problem.mean, problem.whiten.scale
        size = np.abs(mean).max(initial=0.0, where=np.abs(mean) > SIGNIFICANT * error)
        self.precision = 1 / (error**2 + (0.05 * size) ** 2)
        self.target, self.power = self.precision * mean, self.precision @ (mean**2 + error**2)

    def condition(
        self, region: Region, cubature: Cubature, root: Array, odds: float
    ) -> tuple[Posteriors, Region]:
        """The cells of a cubature over `region` given the data, and the region that they favour."""
        places = np.clip(region.centre + cubature.points @ region.root.T, *LIMITS)
        cell = region.root * cubature.step / 2
        powers = np.exp(places)
        shapes = np.exp((powers - 1) @ self.logs)
        shapes /= (shapes @ self.weight)[:, None]
        mean_logs = (shapes * self.weight) @ self.logs.T
        log_slopes = powers[..., None] * (self.logs - mean_logs[..., None])

        unit = shapes @ self.matrix.T
        reach = unit**2 @ self.precision
        mean = shapes * (unit @ self.target / reach)[:, None]
        # Unlike the mean, this keeps its size where f changes sign or drowns in noise.
        envelope = shapes * np.sqrt(self.power / reach)[:, None]
        shifts = [NORM_SPREAD * envelope[:, None], cell.T @ log_slopes * mean[:, None]]
        log_weight = np.log(odds * np.linalg.det(cell))
        log_weight -= (((places - CENTRE) / SPREAD) ** 2).sum(axis=1) / 2
        priors = Priors(log_weight, mean, envelope, root, np.concatenate(shifts, axis=1))
        cells = Posteriors(priors, self.data)

        share, gain = softmax(cells.log_weight), cells.whitener @ cells.response[..., -2:]
        places += (cells.innovation[:, None] @ gain)[:, 0] @ cell.T
        centre = share @ places
        within = (1 + 1e-6) * np.eye(2) - np.tensordot(share, gain.mT @ gain, 1)
        covariance = ((places - centre).T * share) @ (places - centre) + cell @ within @ cell.T
        return cells, Region(centre, np.linalg.cholesky(covariance))

    def follow(self, region: Region, root: Array, odds: float) -> Posteriors:
        for cubature in (COARSE, COARSE, FINE):
            cells, region = self.condition(region, cubature, root, odds)
        return cells


def fit_pdf(problem: Problem) -> Fit:
    edges = problem.grid.edges
    density = int(np.clip(2 * np.abs(problem.data.points).max(), 80, 400))
    mesh = unit_mesh(density, 10 ** np.clip(np.floor(np.log10(edges[1])), -40, -12))
    x, masses = mesh.quadrature(np.linspace(0, 1, density + 1))
    matrix = problem.kernel_at(x) @ masses
    shapes, roots = _Shapes(problem, mesh, matrix, np.gradient(mesh.x)), _roots(mesh)

    anywhere = Region(CENTRE, np.diag(SPREAD))
    starts = {n: shapes.condition(anywhere, WIDE, roots[n], 1.0)[1] for n in START_TEXTURES}
    groups = []
    for name, texture in TEXTURES.items():
        regions = [start for key, start in starts.items() if key in (START_TEXTURES[0], name)]
        found = [shapes.follow(region, roots[name], texture.odds) for region in regions]
        groups.append(max(found, key=lambda cells: np.logaddexp.reduce(cells.log_weight)))
    mixture = Mixture(groups)
    leading = int(np.argmax(mixture.shares))
    diagnostics = {"prior": "pdf", "texture": list(TEXTURES)[leading]}
    return Fit(mixture, mesh.averaging(edges), matrix, diagnostics)
