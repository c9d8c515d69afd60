"""How a covariance from few samples behaves, with and without the treatment of docs/errors.md."""

import numpy as np

from latrecon import Data
from latrecon.problem.fit_quality import POOR_FIT, p_value
from latrecon.problem.problem import Problem

SIZE, TRIALS = 16, 1000
TIMES = np.arange(float(SIZE))
DISTANCE = np.abs(TIMES - TIMES[:, None])
CORRELATIONS = {
    "none": np.eye(SIZE),
    "0.9^d": 0.9**DISTANCE,
    "smooth": 0.9999 * np.exp(-((DISTANCE / 6) ** 2)) + 0.0001 * np.eye(SIZE),
}


def trial(root: np.ndarray, count: int, rng: np.random.Generator) -> list[float]:
    """The truth's chi^2 a point, whether it is rejected, and whether a fitted constant covers."""
    truth = np.ones(SIZE)
    data = Data.from_samples(TIMES, truth + 0.01 * rng.standard_normal((count, SIZE)) @ root.T)
    problem = Problem(data, "laplace", [0.0, 1.0])
    chi2 = problem.chi2(truth)
    shape = problem.whiten(truth)
    pull = shape @ (problem.white_mean - shape) / np.linalg.norm(shape)
    plain = np.nan
    if count > SIZE:
        weights = np.linalg.solve(data.cov, truth)
        plain = abs(weights @ (data.mean - truth)) < 1.96 * np.sqrt(weights @ truth)
    return [chi2 / SIZE, p_value(problem, chi2, SIZE) < POOR_FIT, abs(pull) < 1.96, plain]


def main() -> None:
    rng = np.random.default_rng(0)
    print("correlation samples median_chi2/N rejected covered_95 covered_untreated")
    for name, correlation in CORRELATIONS.items():
        root = np.linalg.cholesky(correlation)
        for count in (3, 6, 12, 18, 31, 32, 64, 159, 160):
            runs = np.array([trial(root, count, rng) for _ in range(TRIALS)])
            rates = " ".join(f"{rate:.3f}" for rate in runs[:, 1:].mean(axis=0))
            print(f"{name:<7} {count:>4} {np.median(runs[:, 0]):.2f} {rates}")


if __name__ == "__main__":
    main()
