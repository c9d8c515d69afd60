"""CPU time for 1000 effective samples, against library NUTS on the paper's model as written."""

from time import process_time

import numpy as np
from threadpoolctl import threadpool_limits

import latrecon
from latrecon.methods.positive_sampling.nuts import mixing, sample
from latrecon.problem.grids import midpoints
from latrecon.problem.problem import Problem

POINTS, BINS = 1000, 20
RUN = {"chains": 2, "warmup": 200, "draws": 400, "seed": 0}


def _as_written(problem):
    """Stan's treatment of vector<lower=0>: ln f is sampled, from a uniform start on [-2, 2]."""
    matrix, target = problem.white_matrix, problem.white_mean

    def log_density(logs):
        f = np.exp(np.minimum(logs, 100.0))
        miss = matrix @ f - target
        return logs.sum() - miss @ miss / 2, 1 - f * (miss @ matrix)

    def start(seed):
        return np.random.default_rng(seed).uniform(-2, 2, POINTS)

    return sample(log_density, start, lambda logs: np.exp(logs).reshape(BINS, -1).mean(1), **RUN)


def rows():
    data = latrecon.mock("pdf_a", np.linspace(0, 10, 12), noise=1e-3, seed=0)
    grid = midpoints(0, 1, POINTS)
    method = {"name": "positive_sampling", "points": POINTS, **RUN}
    with threadpool_limits(1):
        mixing(np.random.default_rng(0).random((2, 10, 1)))  # imports are not timed
        began = process_time()
        result = latrecon.reconstruct(data, "cosine", method, grid)
        between = process_time()
        chains = _as_written(Problem(data, "cosine", grid))
        r_hat, ess = mixing(chains.draws)
        ended = process_time()
    shift = result.value.values.reshape(BINS, -1).mean(axis=1) - chains.draws.mean(axis=(0, 1))
    gap = np.abs(shift / chains.draws.std(axis=(0, 1))).max()
    return [
        {
            "work": "positive_sampling, 1000 effective samples on 1000 points",
            "against": "nutpie on the paper's model as written",
            "target": 2,
            "ours": (between - began) * 1000 / result.attrs["ess"],
            "theirs": (ended - between) * 1000 / ess,
            "agreement": f"means of {BINS} bins within {gap:.2f} posterior sigma; R-hat "
            f"{result.attrs['r_hat']:.3f} against {r_hat:.3f}",
        }
    ]
