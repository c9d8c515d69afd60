"""How true the errors of method `model` are: `python benchmarks/model.py DRAWS [CASE ...]`.

The data come from adaptive quadrature of truths written out here, at 16 times.
"""

import re
import sys
import time
from itertools import pairwise

import numpy as np
from scipy.integrate import quad_vec

from latrecon import Data
from latrecon.methods import load_method
from latrecon.problem.kernels import load_kernel
from latrecon.problem.problem import Problem

TIMES, GRID = np.arange(1.0, 17.0), np.linspace(0, 3, 301)
POLE = {"pole.weight": 1.0, "pole.position": 0.503}
CONTINUUM = {"continuum.amplitude": 2.0, "continuum.threshold": 1.2, "continuum.power": 2.0}
BOSONIC = {"name": "bosonic", "extent": 32}
# Where some truth has a step, and where all have died out.
EDGES = [0, 0.2, 1.0, 1.2, 3, 80]


def continuum(x):
    return 2 * x**2 * (x > 1.2)


def gaussian(x, width=0.1):
    area = width * np.sqrt(np.pi / np.log(2))
    return np.exp2(-(((x - 0.6) / width) ** 2)) / area + continuum(x)


def narrow(x):
    return gaussian(x, 0.02)


def lorentzian(x):
    return (abs(x - 0.6) < 0.4) * 0.1 / ((x - 0.6) ** 2 + 0.01) / (2 * np.arctan(4)) + continuum(x)


def transport(x):
    return 0.5 / (1 + (x / 0.1) ** 2) + continuum(x)


def peak(kind):
    return {f"{kind}.weight": 1.0, f"{kind}.position": 0.6, f"{kind}.width": 0.1} | CONTINUUM


TWO_POLES = {"pole1.weight": 1, "pole1.position": 0.4, "pole2.weight": 1, "pole2.position": 0.55}
TRANSPORT = {"transport.height": 0.5, "transport.width": 0.1} | CONTINUUM
# name: the pieces beside the continuum, kernel, the truth but for a pole, its parameters, noise
CASES = {
    "pole": ("pole", "laplace", continuum, POLE | CONTINUUM, 1e-3),
    "gaussian": ("gaussian", "laplace", gaussian, peak("gaussian"), 1e-4),
    "lorentzian": ("lorentzian", "laplace", lorentzian, peak("lorentzian"), 1e-4),
    "transport": ("transport", BOSONIC, transport, TRANSPORT, 1e-4),
    "two_poles": ("pole pole", "laplace", continuum, TWO_POLES, 1e-4),
    "noisy_gaussian": ("gaussian", "laplace", gaussian, peak("gaussian"), 1e-2),
    "pole_for_gaussian": ("pole", "laplace", gaussian, {"pole.position": 0.6}, 1e-4),
    "pole_for_narrow": ("pole", "laplace", narrow, {"pole.position": 0.6}, 1e-3),
    "gaussian_for_lorentzian": ("gaussian", "laplace", lorentzian, peak("gaussian"), 1e-3),
}


def exact(kernel, truth, parameters):
    kernel = load_kernel(kernel)

    def integrand(x):
        return kernel(TIMES, np.array([x]))[:, 0] * truth(x)

    mean = sum(quad_vec(integrand, *ends, epsrel=1e-12)[0] for ends in pairwise(EDGES))
    poles = [name.removesuffix(".weight") for name in parameters if re.match(r"pole.*weight", name)]
    positions, weights = (
        np.array([parameters[f"{pole}.{key}"] for pole in poles]) for key in ("position", "weight")
    )
    return mean + kernel(TIMES, positions) @ weights


def measure(case, draws):
    piece, kernel, truth, true, noise = CASES[case]
    solve = load_method({"name": "model", "pieces": [*piece.split(), "continuum"]})
    mean, fits, seconds = exact(kernel, truth, true), [], 0.0
    for seed in range(draws):
        data = Data(TIMES, np.random.default_rng(seed).normal(mean, noise * mean), noise * mean)
        problem = Problem(data, kernel, GRID)
        seconds -= time.process_time()
        fits.append(solve(problem))
        seconds += time.process_time()
    ok = np.mean([fit.status == "ok" for fit in fits])
    print(f"{case}: ok in {ok:.0%}, {1e3 * seconds / draws:.0f} ms a fit")
    names = list(fits[0].extras["parameter"][1])
    values, errors = (
        np.array([fit.extras[f"parameter_{key}"][1] for fit in fits]) for key in ("value", "error")
    )
    for name, value in true.items():
        miss, error = values[:, names.index(name)] - value, errors[:, names.index(name)]
        within = ", ".join(f"{np.mean(abs(miss) < sigmas * error):.0%}" for sigmas in (1, 2))
        print(f"  {name}: {within}; bias {np.median(miss):.2g}, error {np.median(error):.2g}")
    edges = problem.grid.edges
    density = truth(edges[:-1] + np.diff(edges) * (np.arange(200)[:, None] + 0.5) / 200).mean(0)
    inside = np.array([(fit.lower <= density) & (density <= fit.upper) for fit in fits])
    print("  band:", inside[..., density > 1e-2].mean(axis=(0, 2)).round(2), flush=True)


if __name__ == "__main__":
    for name in sys.argv[2:] or CASES:
        measure(name, int(sys.argv[1]))
