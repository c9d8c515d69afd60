"""Coverage and time of the default fit of a pseudo-ITD: `python benchmarks/pseudo_pdf.py DRAWS`."""

import sys
import time

import numpy as np
import pandas as pd

import latrecon
from latrecon import reconstruct
from latrecon.problem.grids import make_grid
from latrecon.scenarios import load_scenario

NOISE = 3e-3
# Earlier truths were looked at before the artefacts' prior was settled.
FIRST = 20
# The largest shift of a datum by either artefact, and whether the fit allows for them.
CASES = ((0.03, True), (0.1, True), (0.03, False))


def fit(data: latrecon.Data, allowed: bool = True):
    return reconstruct(data, {"name": "pseudo_pdf", "artefacts": allowed}, sum_rules={0: 1})


def draw(index: int, size: float, allowed: bool) -> dict[str, float]:
    spec = {"name": "pseudo_itd", "index": index, "artefacts": size}
    result = fit(latrecon.mock(spec, noise=NOISE, seed=index), allowed)
    x, weight = result["x"].values, result["weight"].values
    truth = load_scenario(spec).truth().density(make_grid(x))
    inside = ((result["lower"] <= truth) & (truth <= result["upper"])).sel(x=slice(0.1, 0.9))
    moments = latrecon.derived.moments(result, [1, 2])
    true = np.array([x, x**2]) @ (truth * weight)
    miss, error = np.abs(moments["value"].values - true), moments["error"].values
    unscaled = np.sqrt(error**2 - moments["budget"].sel(source="scale").values ** 2)
    return {
        "68% band": inside.mean("x").values[0],
        "95% band": inside.mean("x").values[1],
        "first within 2 sigma": miss[0] <= 2 * error[0],
        "second within 2 sigma": miss[1] <= 2 * error[1],
        "first, without the scale": miss[0] <= 2 * unscaled[0],
        "second, without the scale": miss[1] <= 2 * unscaled[1],
        "error of the second": error[1] / true[1],
        "its error without the scale": unscaled[1] / true[1],
        "its error is below 10%": error[1] < 0.1 * true[1],
        "good fits": result["status"].item() == "ok",
    }


def seconds_at_100_points() -> float:
    spec = {"name": "pseudo_itd", "separations": 10, "momenta": list(np.linspace(0.3, 3, 10))}
    data, start = latrecon.mock(spec, noise=NOISE), time.process_time()
    fit(data)
    return time.process_time() - start


if __name__ == "__main__":
    print(f"first fit of 100 points: {seconds_at_100_points():.2f} s")
    draws = range(FIRST, FIRST + int(sys.argv[1]))
    table = {case: pd.DataFrame([draw(index, *case) for index in draws]).mean() for case in CASES}
    print(pd.DataFrame(table).round(3).to_string())
