"""How true the table of peaks is: `python benchmarks/peak_tables.py METHOD TRUTHS DRAWS`.

It takes the first TRUTHS of the spectral population's report part, each with DRAWS of six settings.
"""

import itertools
import sys

import pandas as pd

from latrecon.base.errors import LatreconError
from latrecon.methods import load_method
from latrecon.problem.problem import Problem
from latrecon.scenarios import load_scenario
from latrecon.scenarios.exact_data import exact_data
from latrecon.scenarios.noisy_data import add_noise
from latrecon.scenarios.scores import Scorer

SETTINGS = list(itertools.product((16, 32), (1e-2, 1e-3, 1e-4)))
PULLS = ["position_pull", "weight_pull", "width_pull"]


def cells(method: str, truths: int, draws: int) -> pd.DataFrame:
    """The scores of each run."""
    solve, rows = load_method(method), []
    for index, draw in itertools.product(range(truths), range(draws)):
        spec = {"name": "spectrum_population", "index": index, "part": "report"}
        truth = load_scenario(spec).truth()
        turn, family = divmod(index, 10)
        n_points, noise = SETTINGS[(turn * draws + draw + family) % len(SETTINGS)]
        model = "correlated" if (turn + draw // 2) % 2 else "relative"
        exact = exact_data(truth, truth.points(n_points, None))
        problem = Problem(
            add_noise(exact, model, noise, 7 * index + draw), truth.kernel, truth.grid
        )
        try:
            scores = Scorer(truth, problem.grid)(solve(problem), problem)
        except LatreconError as error:
            print(f"truth {index}: {error}")
            continue
        rows.append({"form": truth.attrs["form"], "peakless": not truth.peaks, **scores})
    return pd.DataFrame(rows)


def shares(runs: pd.DataFrame) -> pd.Series:
    """What a family's runs add up to."""
    return pd.Series(
        {
            "false peak": (runs.spurious_peaks[runs.peakless] > 0).mean(),
            "ground state": runs.ground_state_found.mean(),
            "its RMS error": (runs.ground_state_error**2).mean() ** 0.5,
            "listed": runs.position_pull.count(),
            **{name: (runs[name].dropna() <= 2).mean() for name in PULLS},
        }
    )


if __name__ == "__main__":
    found = cells(sys.argv[1], int(sys.argv[2]), int(sys.argv[3]))
    both = pd.concat([found, found.assign(form="pooled")], ignore_index=True)
    print(both.groupby("form", sort=False).apply(shares).round(4).to_string())
