"""The coverage of gp for signed, sea-like, symmetric and quasi truths: docs/questions/signed.md.

python benchmarks/signed.py [TRUTHS] [PART] [POPULATION ...]
"""

import sys
import time

import numpy as np

from latrecon.methods import load_method
from latrecon.problem.grids import midpoints
from latrecon.problem.problem import Problem
from latrecon.scenarios import load_scenario
from latrecon.scenarios.exact_data import exact_data
from latrecon.scenarios.noisy_data import add_noise, seed_from_name
from latrecon.scenarios.scores import Scorer

POPULATIONS = ("signed", "sea", "amplitude", "quasi", "pdf")
SCORES = ("coverage_68", "coverage_95", "rms_error", "interval_score")


def lattice(nu_max):
    """Correlated errors that grow from 0.1% of the largest datum to 15%."""
    return np.linspace(0, nu_max, 16), {"name": "correlated", "growth": 150, "span": nu_max}, 1e-3


LATTICE = {f"lattice, nu_max {nu_max}": lattice(nu_max) for nu_max in (5, 8)}
PRECISE = {f"relative {n:g}": (np.linspace(0, 10, 12), "relative", n) for n in (1e-2, 1e-3)}


def measure(population, count, part, settings):
    gp, runs = load_method({"name": "gp", "draws": 2}), {name: [] for name in settings}
    for index in range(count):
        spec = {"name": f"{population}_population", "index": index, "part": part}
        truth = load_scenario(spec).truth()
        grid = midpoints(*truth.kernel.domain, 200)
        scorer = Scorer(truth, grid)
        for name, (points, model, noise) in settings.items():
            exact = exact_data(truth, points)
            exact.setdefault("largest_mean", np.abs(exact["mean"]).max())
            data = add_noise(exact, model, noise, seed_from_name(index, part, name))
            problem, start = Problem(data, truth.kernel, grid), time.process_time()
            estimate = gp(problem)
            seconds, scores = time.process_time() - start, scorer(estimate, problem)
            runs[name].append([*(scores[s] for s in SCORES), estimate.status == "ok", seconds])
    for name, rows in runs.items():
        mean, error = np.mean(rows, axis=0), np.std(rows, axis=0) / np.sqrt(count)
        print(
            f"| {population} | {name} | {mean[0]:.1%} ± {error[0]:.1%} | {mean[1]:.1%} ± "
            f"{error[1]:.1%} | {mean[2]:.4f} | {mean[3]:.4f} | {mean[4]:.0%} | "
            f"{1e3 * mean[5]:.0f} |"
        )


if __name__ == "__main__":
    count, part = [*sys.argv[1:], *("180", "report")[len(sys.argv) - 1 :]][:2]
    print("| Population | Noise | 68% | 95% | RMS error | Interval score | ok | ms |")
    for population in sys.argv[3:] or POPULATIONS:
        measure(population, int(count), part, LATTICE | PRECISE)
