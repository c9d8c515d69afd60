"""Random problems of the kind that users bring, each fixed by a seed.

As a script it solves many of them and counts the outcomes:

    python tests/ordinary_problems.py COUNT [FIRST_SEED]
"""

import sys
import time
from collections import Counter
from typing import NamedTuple

import numpy as np

import latrecon
from latrecon.problem.kernels import load_kernel

KERNELS = ("laplace", "periodic", "bosonic", "fermionic", "cosine", "sine", "custom")
# The default method solves every problem, and mem solves every fourth one too.
MEM_EVERY = 4
# In this share, the first point is known up to rounding, as in a ratio or a GEVP eigenvalue.
NORMALISED = 0.125


class Case(NamedTuple):
    data: latrecon.Data
    kernel: object
    grid: np.ndarray | None
    label: str


def log_uniform(random, low, high, size=None):
    return np.exp(random.uniform(np.log(low), np.log(high), size))


def spectrum(random, two_sided):
    """Frequencies and weights, in lattice units: one to three states, or a continuum."""
    lowest = log_uniform(random, 0.05, 1.2)
    count = random.integers(4)
    if count:
        x = lowest + np.cumsum([0, *log_uniform(random, 0.15, 1.0, count - 1)])
        weights = np.cumprod([1, *log_uniform(random, 0.2, 50, count - 1)])
        return (x * random.choice([-1, 1], count) if two_sided else x), weights
    x = lowest + random.uniform(0.5, 3) * np.linspace(0, 1, 2000)
    weights = (x - lowest) ** random.choice([0, 0.5, 1, 2])
    return (x - random.uniform(0, x[-1]) if two_sided else x), weights / weights.sum()


def pdf(random):
    """Momentum fractions and weights of x^a (1 - x)^b (1 + c sqrt(x))."""
    root = (np.arange(4000) + 0.5) / 4000
    a, b, c = random.uniform([-0.5, 1, -0.5], [1, 6, 3])
    weights = root ** (2 * a + 1) * (1 - root**2) ** b * (1 + c * root)
    return root**2, weights / weights.sum()


def with_noise(random, points, exact, size):
    """`size` is what the noise is relative to. It may grow with time, and be correlated."""
    level = log_uniform(random, 1e-6, 1e-1)
    growth = random.choice([1.0, log_uniform(random, 1, 1 / level)])
    error = level * size * growth ** np.linspace(0, 1, points.size)
    if random.random() < NORMALISED:
        error[0] = abs(exact[0]) * log_uniform(random, 1e-17, 1e-11)
    neighbours = random.choice([0.0, 1 - log_uniform(random, 0.01, 0.7)])
    index = np.arange(points.size)
    correlation = neighbours ** np.abs(index[:, None] - index)
    mean = exact + error * (np.linalg.cholesky(correlation) @ random.normal(size=points.size))
    errors = {"cov": correlation * np.outer(error, error)} if neighbours else {"error": error}
    label = f"noise {level:.1e} to {level * growth:.1e}, correlation {neighbours:.2f}"
    return latrecon.Data(points, mean, **errors), label


def draw(seed):
    random = np.random.default_rng(seed)
    name = str(random.choice(KERNELS))
    count = int(log_uniform(random, 4, 97))
    first = random.choice([0, 1, random.integers(2, 21)])
    points, kernel, grid = first + np.arange(count, dtype=float), {"name": name}, None
    if name in ("cosine", "sine"):
        points = points + (name == "sine" and first == 0)
        points *= random.uniform(3, 25) / points[-1]
        x, weights = pdf(random)
    else:
        x, weights = spectrum(random, two_sided=name == "fermionic")
        spacing = random.choice([1.0, log_uniform(random, 0.02, 5)])
        points, x = points * spacing, x / spacing
        if name == "fermionic":
            kernel["extent"] = points[-1] + max(points[0], spacing)
        elif name in ("periodic", "bosonic"):
            # The points stop at the middle of the lattice, or cover both halves.
            kernel["extent"] = points[-1] + random.choice([points[-1], max(points[0], spacing)])
        elif name == "custom":
            kernel, grid = (lambda t, x: x**2 * np.exp(-t * x)), np.linspace(0, 5 / spacing, 600)
    exact = load_kernel(kernel, grid)(points, x) @ weights * log_uniform(random, 1e-8, 1e3)
    size = np.abs(exact).max() if name in ("cosine", "sine") else exact
    data, noise = with_noise(random, points, exact, size)
    truth = f"states at {x.round(3)}" if x.size <= 3 else f"{x[0]:.3g} to {x[-1]:.3g}"
    label = f"{name}, {count} points from {points[0]:.3g} to {points[-1]:.3g}, {truth}, {noise}"
    return Case(data, kernel, grid, label)


def methods(seed):
    return (None, "mem") if seed % MEM_EVERY == 0 else (None,)


def outcome(case, method):
    """The result's status, or the kind of failure and its message."""
    try:
        result = latrecon.reconstruct(case.data, case.kernel, method, case.grid)
    except latrecon.LatreconError as error:
        return "no convergence" if "Newton" in str(error) else "refused", str(error)
    except Exception as error:
        return "traceback", repr(error)
    return str(result.status.item()), f"chi^2 = {float(result.chi2):.1f}"


def main(count, first=0):
    counts, slowest = Counter(), 0.0
    for seed in range(first, first + count):
        case = draw(seed)
        for method in methods(seed):
            start = time.process_time()
            kind, detail = outcome(case, method)
            seconds = time.process_time() - start
            counts[method or "default", kind] += 1
            slowest = max(slowest, seconds)
            if kind != "ok":
                print(
                    seed, method, kind, f"{seconds:.1f} s", case.label, detail, sep="; ", flush=True
                )
    for (method, kind), number in sorted(counts.items()):
        print(f"{method}: {number} {kind}")
    print(f"{time.process_time():.0f} s in all, and {slowest:.1f} s at most")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
