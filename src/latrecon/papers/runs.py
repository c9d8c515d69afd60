"""The reconstructions of one experiment, from a study's noise draws or from the replicas' mean."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from latrecon.analysis.finished_study import FinishedStudy
from latrecon.base.arrays import Array
from latrecon.base.errors import LatreconError
from latrecon.papers.experiments import Experiment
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
    # A study's scores, a row for each draw, and its truth's attributes; or a run's diagnostics.
    more: Mapping[str, Any]


class Draws:
    """A finished study, whose cells are found by label."""

    def __init__(self, study: FinishedStudy) -> None:
        self.study, self.summary = study, study.summary

    def spec(self, scenario: str) -> dict[str, Any]:
        return json.loads(self.summary["scenario_spec"].sel(scenario=scenario).item())

    def label(self, experiment: Experiment) -> str:
        """A method whose options depend on the scenario ends in that scenario's label."""
        method = experiment.method
        return method if method in self.summary["method"] else f"{method} {experiment.scenario}"

    def _place(self, scenario: str) -> int:
        return self.summary.indexes["scenario"].get_loc(scenario)

    @property
    def pdf_input(self) -> str:
        """The words in which figures and the table name the PDF that the study ran on."""
        attrs = self.study.truth_attrs(self._place("A"))
        below = ", below the set's grid" if attrs.get("pdf_extrapolated") else ""
        return (
            f"{attrs['pdf_set']}, members {attrs['pdf_members']}, at Q² = "
            f"{attrs['pdf_scale_gev'] ** 2:.3g} GeV²{below}; the integral of A is "
            f"{attrs['pdf_integral']:.3f}."
        )

    def __call__(self, experiment: Experiment) -> Runs:
        cell = experiment._asdict() | {"method": self.label(experiment)}
        scenario = cell.pop("scenario")
        if experiment.noise is None:
            cell["noise"] = self.summary["noise"].values[0]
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
        curves = curves.isel(realisation=slice(count), point=slice(experiment.n_points))
        more = curves.attrs | {str(name): v.values[:count] for name, v in scores.items() if v.ndim}
        return Runs(**{name: curves[name].values for name in COMMON + DRAWN}, more=more)


class Mean(Draws):
    """The cells of the replicas' study, each with the run on their mean as its only draw."""

    def __call__(self, experiment: Experiment) -> Runs:
        path = MEAN_RUN.format(run=run_name(experiment.scenario, self.label(experiment)))
        arrays = StoredCases(path)[setting_name(experiment._asdict())]
        common = {name: arrays.pop(name) for name in COMMON}
        absent = np.full(common["x"].size, np.nan)
        failed = dict.fromkeys(("value", "stat", "syst", "width", "chain_spread"), absent)
        failed |= dict.fromkeys(("lower", "upper", "variants"), np.stack([absent, absent]))
        failed |= {"predicted": np.nan * common["points"], "worst_network_chi2": np.array(np.nan)}
        rows = {name: values[None] for name, values in (failed | arrays).items()}
        return Runs(**common, **{name: rows.pop(name) for name in DRAWN}, more=rows)
