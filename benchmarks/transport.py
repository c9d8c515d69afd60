"""How often the transport coefficient's bands cover: `python benchmarks/transport.py PART TRUTHS`.

Each truth of the family `narrow_transport` gets one draw, in one of six settings.
"""

import itertools
import sys

import numpy as np
import pandas as pd

import latrecon
from latrecon.problem.grids import make_grid
from latrecon.scenarios import load_scenario

SETTINGS = list(itertools.product((1e-2, 1e-3, 1e-4), ("relative", "correlated")))
N_POINTS = 16
# The ranges of the peak's half width that are told apart, in units of the temperature.
WIDTHS = (0.3, 0.8, 2.2, 6.0)


def run(part: str, index: int) -> dict[str, float]:
    spec = {"name": "spectrum_population", "form": "narrow_transport", "part": part, "index": index}
    truth = load_scenario(spec).truth()
    noise, model = SETTINGS[index % len(SETTINGS)]
    data = latrecon.mock(spec, truth.points(N_POINTS, None), noise, index, model)
    found = latrecon.derived.transport(latrecon.reconstruct(data, truth.kernel))
    true = truth.density(make_grid(truth.grid))[0]
    lower, upper = found["lower"].values, found["upper"].values
    covered = (lower <= true) & (true <= upper)
    return {
        "width": truth.peaks[0].width * truth.kernel.extent,
        "covered 68": covered[0],
        "covered 95": covered[1],
        "lower 95 / truth": lower[1] / true,
        "value / truth": float(found["value"]) / true,
        "upper 95 / truth": upper[1] / true,
    }


if __name__ == "__main__":
    runs = pd.DataFrame([run(sys.argv[1], index) for index in range(int(sys.argv[2]))])
    groups = runs.groupby(pd.cut(runs.pop("width"), WIDTHS))
    print(groups.size().to_string())
    print(
        groups.agg({name: "mean" if "covered" in name else "median" for name in runs})
        .round(2)
        .to_string()
    )
    print("pooled:", np.round(runs[["covered 68", "covered 95"]].mean().to_numpy(), 2))
