"""The reconstructions of one cell, from a study's noise draws or from the replicas' mean."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from latrecon.analysis.finished_study import FinishedStudy
from latrecon.base.arrays import Array
from latrecon.base.errors import LatreconError
from latrecon.papers.layout import MEAN_RUN, run_name, setting_name
from latrecon.study.formats.batch_file import StoredCases

COMMON = ("x", "weight", "truth", "points")
DRAWN = ("value", "lower", "upper", "mean", "error", "predicted")


@dataclass(frozen=True)
class Runs:
    x: Array
    weight: Array
    truth: Array
    points: Array
    # These have a row for each draw. A failed draw's estimate is NaN.
    value: Array
    lower: Array
    upper: Array
    mean: Array
    error: Array
    predicted: Array
    # A study's scores, or the diagnostics of a run on the mean. One row for each draw, too.
    more: Mapping[str, Any]


class Draws:
    """A finished study, whose cells are found by label."""

    def __init__(self, study: FinishedStudy) -> None:
        self.study, self.summary = study, study.summary

    def attrs(self, scenario: str) -> dict[str, Any]:
        return self.study.truth_attrs(self._place(scenario))

    def spec(self, scenario: str) -> dict[str, Any]:
        return json.loads(str(self.summary["scenario_spec"].values[self._place(scenario)]))

    def label(self, scenario: str, method: str) -> str:
        """A method whose options depend on the scenario ends in that scenario's label."""
        return method if method in self.summary["method"] else f"{method} {scenario}"

    def _place(self, scenario: str) -> int:
        return self.summary.indexes["scenario"].get_loc(scenario)

    def __call__(
        self,
        scenario: str,
        method: str,
        nu_max: float = 10,
        n_points: int = 12,
        noise: float | None = None,
    ) -> Runs:
        noise = self.summary["noise"].values[0] if noise is None else noise
        label = self.label(scenario, method)
        cell = {"method": label, "nu_max": nu_max, "n_points": n_points, "noise": noise}
        try:
            curves = self.study.curves(self._place(scenario)).sel(cell)
            scores = self.summary.sel(cell | {"scenario": scenario})
            count = min(int((scores["status"] != "not_run").sum()), curves.sizes["realisation"])
        except KeyError:
            count = 0
        if not count:
            raise LatreconError(
                f"study {self.summary.attrs['study']} has no curves for {scenario} with {cell}; "
                "restore that cell from workflow/studies/papers.yaml"
            )
        curves = curves.isel(realisation=slice(count), point=slice(n_points))
        more = {str(name): v.values[:count] for name, v in scores.items() if v.ndim}
        return Runs(**{name: curves[name].values for name in COMMON + DRAWN}, more=more)


class Mean(Draws):
    """The cells of the replicas' study, each with the run on their mean as its only draw."""

    def __call__(
        self,
        scenario: str,
        method: str,
        nu_max: float = 10,
        n_points: int = 12,
        noise: float | None = None,
    ) -> Runs:
        path = Path(MEAN_RUN.format(run=run_name(scenario, self.label(scenario, method))))
        arrays = StoredCases(str(path))[setting_name(nu_max, n_points)]
        common = {name: arrays.pop(name) for name in COMMON}
        absent = np.full(common["x"].size, np.nan)
        failed = dict.fromkeys(("value", "stat", "syst", "width", "chain_spread"), absent)
        failed |= dict.fromkeys(("lower", "upper", "variants"), np.stack([absent, absent]))
        failed |= {"predicted": np.full(n_points, np.nan), "worst_network_chi2": np.array(np.nan)}
        rows = {name: values[None] for name, values in (failed | arrays).items()}
        return Runs(**common, **{name: rows.pop(name) for name in DRAWN}, more=rows)
