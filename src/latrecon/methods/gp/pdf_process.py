"""The prior for a PDF: f = N x^a (1 - x)^b (1 + g), with g one of several Gaussian processes.

Some components have a factor x0 - x, which changes sign, or the steep exponents of the sea.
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
from latrecon.methods.gp.normalisation import NORM_SPREAD, Normalisation
from latrecon.problem.problem import Problem

# The range that ln(a + 1) and ln(b + 1) are held to.
LIMITS = (-3.0, 4.5)


class Region(NamedTuple):
    """The mean and the root of the covariance of (ln(a + 1), ln(b + 1))."""

    centre: Array
    root: Array


# The normal priors of the exponents.
VALENCE = Region(np.array([0.0, 1.35]), np.diag([0.6, 0.45]))
SIGNED = Region(np.array([-0.1, 1.2]), np.diag([0.6, 0.5]))
SEA = Region(np.array([-0.9, 2.1]), np.diag([0.55, 0.3]))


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


class Form(NamedTuple):
    """A part of the prior: its name, odds, texture and exponents, and where it changes sign."""

    name: str
    odds: float
    texture: str
    exponents: Region = VALENCE
    node: float | None = None


# Chosen on the design parts of the signed and the sea populations.
UNUSUAL_FORMS = (
    Form("sea", 0.15, "shoulders", SEA),
    *(Form("sign_change", 0.45, "shoulders", SIGNED, x0) for x0 in (0.04, 0.12, 0.24, 0.4, 0.6)),
)
# The node moves by about half the way to its neighbours, which is this times its square root.
NODE_SPREAD = 0.15
# g acts on the root of (x0 - x)^2 + (NODE_FLOOR x0)^2, which does not vanish at the node.
NODE_FLOOR = 0.3
# A form whose first, coarse sum is e^this below the best evidence is not refined.
HOPELESS = 12.0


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


class _Shapes:
    def __init__(self, problem: Problem, mesh: UnitMesh, matrix: Array) -> None:
        self.x, self.weight, self.roots = mesh.x, np.gradient(mesh.x), _roots(mesh)
        self.logs = np.array([np.log(mesh.x), np.log1p(-mesh.x)])
        self.data = IndependentData.of(problem, matrix, self.weight**-0.5)
        self.normalisation = Normalisation(problem, matrix)

    def _scaled(self, shapes: Array, node: float | None) -> tuple[Array, Array, list[Array]]:
        """The mean, the envelope of g, and the shifts by N and by the node."""
        if node is None:
            best, size = self.normalisation(shapes)
            return best * shapes, size * shapes, [NORM_SPREAD * size * shapes]
        signed = shapes * (node - self.x)
        best, size = self.normalisation(signed)
        envelope = size * shapes * np.hypot(node - self.x, NODE_FLOOR * node)
        shifts = [NORM_SPREAD * size * signed, NODE_SPREAD * node**0.5 * size * shapes]
        return best * signed, envelope, shifts

    def condition(
        self, form: Form, region: Region, cubature: Cubature
    ) -> tuple[Posteriors, Region]:
        """The cells of a cubature over `region` given the data, and the region that they favour."""
        places = np.clip(region.centre + cubature.points @ region.root.T, *LIMITS)
        cell = region.root * cubature.step / 2
        powers = np.exp(places)
        shapes = np.exp((powers - 1) @ self.logs)
        shapes /= (shapes @ self.weight)[:, None]
        mean_logs = (shapes * self.weight) @ self.logs.T
        log_slopes = powers[..., None] * (self.logs - mean_logs[..., None])

        mean, envelope, own = self._scaled(shapes, form.node)
        shifts = np.concatenate([np.stack(own, 1), cell.T @ log_slopes * mean[:, None]], axis=1)
        usual, spread = form.exponents.centre, form.exponents.root.diagonal()
        log_weight = np.log(form.odds * np.linalg.det(cell) / spread.prod())
        log_weight -= (((places - usual) / spread) ** 2).sum(axis=1) / 2
        priors = Priors(log_weight, mean, envelope, self.roots[form.texture], shifts)
        cells = Posteriors(priors, self.data)

        share, gain = softmax(cells.log_weight), cells.whitener @ cells.response[..., -2:]
        places += (cells.innovation[:, None] @ gain)[:, 0] @ cell.T
        centre = share @ places
        within = (1 + 1e-6) * np.eye(2) - np.tensordot(share, gain.mT @ gain, 1)
        covariance = ((places - centre).T * share) @ (places - centre) + cell @ within @ cell.T
        return cells, Region(centre, np.linalg.cholesky(covariance))

    def follow(self, form: Form, region: Region, coarse_steps: int = 2) -> Posteriors:
        for _ in range(coarse_steps):
            region = self.condition(form, region, COARSE)[1]
        return self.condition(form, region, FINE)[0]


def _log_evidence(cells: Posteriors) -> float:
    return float(np.logaddexp.reduce(cells.log_weight))


def fit_pdf(problem: Problem) -> Fit:
    edges = problem.grid.edges
    density = int(np.clip(2 * np.abs(problem.data.points).max(), 80, 400))
    mesh = unit_mesh(density, 10 ** np.clip(np.floor(np.log10(edges[1])), -40, -12))
    x, masses = mesh.quadrature(np.linspace(0, 1, density + 1))
    matrix = problem.kernel_at(x) @ masses
    shapes = _Shapes(problem, mesh, matrix)

    forms = {name: Form(name, texture.odds, name) for name, texture in TEXTURES.items()}
    starts = {name: shapes.condition(forms[name], VALENCE, WIDE)[1] for name in START_TEXTURES}
    names, groups = list(forms), []
    for name, form in forms.items():
        regions = [start for key, start in starts.items() if key in (START_TEXTURES[0], name)]
        groups.append(max((shapes.follow(form, region) for region in regions), key=_log_evidence))
    least = max(map(_log_evidence, groups)) - HOPELESS
    for form in UNUSUAL_FORMS:
        cells, region = shapes.condition(form, form.exponents, FINE)
        if _log_evidence(cells) > least:
            names.append(form.name)
            groups.append(shapes.follow(form, region, coarse_steps=1))
    mixture = Mixture(groups)
    diagnostics = {"prior": "pdf", "texture": mixture.leading(names)}
    return Fit(mixture, mesh.averaging(edges), matrix, diagnostics)
