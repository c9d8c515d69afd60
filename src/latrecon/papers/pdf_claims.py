"""The claims of Karpie, Orginos, Rothkopf and Zafeiropoulos on scenarios A and B."""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import combinations

import numpy as np

from latrecon.base.arrays import Array
from latrecon.papers import experiments, limits, measures
from latrecon.papers.experiments import BG_20, BG_100, BR_20, GEOMETRIES, MEM_20, Experiment, on
from latrecon.papers.limits import CONSISTENT, EXCELLENT, SATISFACTORY, SIGNIFICANTLY, SMALLER
from latrecon.papers.measures import agreement, average, band, difference, error, ratio_of
from latrecon.papers.runs import Runs
from latrecon.papers.verdicts import Claim, Criterion, check

SMALL_X, LOW_X, HIGH_X, WHOLE = (0.01, 0.1), (0.01, 0.3), (0.3, 1.0), (0.01, 1.0)
GENERALIZED_BR = [on(name, "generalized BR") for name in experiments.SCENARIOS]
WITH_AND_WITHOUT = ("1-3-1 preconditioned", "1-3-1")


def each(
    measure: Callable[..., Array],
    *compared: Experiment | str,
    tag: str = "",
    scenarios: Sequence[str] = experiments.SCENARIOS,
    **bounds: float,
) -> list[Criterion]:
    """A check of measure(*compared) in each scenario."""
    return [
        check(f"{tag} {name}".strip(), measure, *(on(name, one) for one in compared), **bounds)
        for name in scenarios
    ]


def each_method(
    measure: Callable[..., Array], methods: Sequence[str], most: float
) -> list[Criterion]:
    return [one for method in methods for one in each(measure, method, tag=method, most=most)]


def _dense(method: str, nu_max: float) -> Experiment:
    return Experiment(f"{method} float64", nu_max=nu_max, n_points=100)


def _median_width(runs: Runs) -> Array:
    return np.median(runs.more["width"][:, runs.x < 0.75], axis=1)


def _width_at_1(runs: Runs) -> Array:
    return runs.more["width"][:, -1]


def _lowest(*both: Runs) -> Array:
    return np.min([runs.value.min(axis=1) / measures.height(runs) for runs in both], axis=0)


def _excess(runs: Runs) -> Array:
    return average(runs, runs.value, SMALL_X) / average(runs, runs.truth, SMALL_X)


def _model_dependence(runs: Runs) -> Array:
    return average(runs, runs.more["syst"])


def _largest_difference(*all_: Runs) -> Array:
    return np.max([difference(*pair) for pair in combinations(all_, 2)], axis=0)


def _worst_agreement(*all_: Runs) -> Array:
    return np.min([agreement(runs) for runs in all_], axis=0)


def _over_best_rival(own: Runs, *rivals: Runs) -> Array:
    return error(own) / np.min([error(runs) for runs in rivals], axis=0)


_errors, _small_x_errors = ratio_of(error), ratio_of(error, span=SMALL_X)

PDF_CLAIMS = (
    Claim(
        "sec. 4.1",
        "Backus-Gilbert's width is of order 0.01 for most x < 0.75, and 0.1 at x = 1",
        "The paper's width, with the preconditioner",
        each(_median_width, "BG", tag="median", **limits.of_order(0.01))
        + each(_width_at_1, "BG", tag="x = 1", **limits.of_order(0.1))
        + each(_median_width, "BG plain", tag="without, median", scenarios=["A"])
        + each(_width_at_1, "BG plain", tag="without, x = 1", scenarios=["A"]),
        on_mean=True,
    ),
    Claim(
        "sec. 4.1",
        "Its three regularisations give similar results",
        "Difference from the SVD cut",
        each(difference, "BG Tikhonov", "BG", tag="Tikhonov", most=EXCELLENT)
        + each(difference, "BG covariance", "BG", tag="covariance", most=EXCELLENT),
    ),
    Claim(
        "fig. 5",
        "Without preconditioning it is consistent with the PDF for x > 0.3",
        "Agreement on x > 0.3",
        each(partial(agreement, span=HIGH_X), "BG plain", least=CONSISTENT),
    ),
    Claim(
        "fig. 5",
        "That result transforms back to the data",
        "Miss of the data",
        each(measures.data_miss, "BG plain", most=EXCELLENT),
    ),
    Claim(
        "figs. 5, 6",
        "Preconditioning is essential at low x",
        "Error on 0.01 < x < 0.3, with it over without",
        each(ratio_of(error, span=LOW_X), "BG", "BG plain", most=SIGNIFICANTLY),
    ),
    Claim(
        "fig. 6",
        "With it, the result cannot be told from the PDF for x > 0.1",
        "Agreement",
        each(agreement, "BG", least=CONSISTENT),
    ),
    Claim(
        "fig. 7",
        "nu_max = 100 is best, and agrees with the PDF at all x",
        "On x > 0.01: error over that at 20, and agreement",
        each(ratio_of(error, span=WHOLE), BG_100, BG_20, tag="ratio", most=SMALLER)
        + each(partial(agreement, span=WHOLE), BG_100, tag="agreement", least=CONSISTENT),
    ),
    Claim(
        "fig. 7",
        "nu_max = 20 is only very slightly better than 10",
        "Error at 20 over that at 10",
        each(_errors, BG_20, "BG", least=SIGNIFICANTLY, most=SMALLER),
    ),
    # Neural networks.
    Claim(
        "sec. 4.2",
        "Training brings the networks' chi^2 down to its thresholds",
        "The worst survivor's chi^2",
        each_method(measures.stored("worst_network_chi2"), GEOMETRIES, most=0.1),
        on_mean=True,
    ),
    Claim(
        "figs. 8, 9",
        "The three geometries agree",
        "Largest difference between two",
        each(_largest_difference, *GEOMETRIES, most=EXCELLENT),
    ),
    Claim(
        "fig. 9",
        "Networks reconstruct a wide range of x without preconditioning",
        "Agreement of the worst geometry",
        each(_worst_agreement, *GEOMETRIES, least=CONSISTENT),
    ),
    Claim(
        "fig. 9",
        "Their errors grow at small x",
        "Band of 1-3-1 on x < 0.1 over that on x > 0.5",
        each(lambda runs: band(runs, SMALL_X) / band(runs, (0.5, 1.0)), "1-3-1", least=1),
    ),
    Claim(
        "fig. 11",
        "Preconditioning changes little at large x, and helps A at low x",
        "Difference on x > 0.3, and error on x < 0.1 with it over without",
        each(partial(difference, span=HIGH_X), *WITH_AND_WITHOUT, tag="difference", most=EXCELLENT)
        + each(_small_x_errors, *WITH_AND_WITHOUT, tag="ratio", scenarios=["A"], most=SMALLER),
    ),
    # Bayesian methods.
    Claim(
        "fig. 12",
        "The ansatz captures the data very well",
        "Miss of the data",
        each(measures.data_miss, "ansatz", most=EXCELLENT),
    ),
    Claim(
        "fig. 13",
        "The fitted ansatz describes the PDF rather well near x = 0",
        "Error on x < 0.1",
        each(partial(error, span=SMALL_X), "ansatz", most=SATISFACTORY),
    ),
    Claim(
        "fig. 14",
        "MEM reproduces both PDFs within uncertainties at nu_max = 10",
        "Agreement",
        each(agreement, "MEM", least=CONSISTENT),
    ),
    Claim(
        "fig. 15",
        "BR reproduces A within uncertainties at nu_max = 10",
        "Agreement",
        each(agreement, "BR", scenarios=["A"], least=CONSISTENT),
    ),
    Claim(
        "figs. 14, 15",
        "MEM beats BR at nu_max = 10",
        "Error of MEM over that of BR",
        each(_errors, "MEM", "BR", most=SMALLER),
    ),
    Claim(
        "fig. 16",
        "By nu_max = 20 both have converged on the PDF",
        "Agreement, and error over that at 10",
        each(agreement, MEM_20, tag="MEM agreement", least=CONSISTENT)
        + each(agreement, BR_20, tag="BR agreement", least=CONSISTENT)
        + each(_errors, MEM_20, "MEM", tag="MEM ratio", most=SIGNIFICANTLY)
        + each(_errors, BR_20, "BR", tag="BR ratio", most=SIGNIFICANTLY),
    ),
    Claim(
        "fig. 16",
        "MEM is still the more accurate at nu_max = 20",
        "Error of MEM over that of BR",
        each(_errors, MEM_20, BR_20, most=SMALLER),
    ),
    Claim(
        "sec. 4.3",
        "100 points on a longer range improve both further",
        "Error at nu_max = 100 (and at 10, as printed) over that at 20",
        each(_errors, _dense("MEM", nu_max=100), MEM_20, tag="MEM", most=SMALLER)
        + each(_errors, _dense("BR", nu_max=100), BR_20, tag="BR", most=SMALLER)
        + each(_errors, _dense("MEM", nu_max=10), MEM_20, tag="at 10, MEM")
        + each(_errors, _dense("BR", nu_max=10), BR_20, tag="at 10, BR"),
    ),
    Claim(
        "fig. 17",
        "The quadratic prior is excellent for A and acceptable for B",
        "Error",
        each(error, "quadratic", scenarios=["A"], most=EXCELLENT)
        + each(error, "quadratic", scenarios=["B"], most=SATISFACTORY),
    ),
    Claim(
        "fig. 17",
        "It overestimates B below x = 0.1",
        "Mean estimate over mean truth there",
        each(_excess, "quadratic", scenarios=["B"], least=1),
    ),
    Claim(
        "figs. 17, 18",
        "The quadratic prior beats generalized BR",
        "Error of the first over that of the second",
        each(_errors, "quadratic", "generalized BR", most=SMALLER),
    ),
    Claim(
        "fig. 18",
        "Generalized BR strays into negative values",
        "Least value over the PDF's height, in the scenario where it is lower",
        [check("A or B", _lowest, *GENERALIZED_BR, most=-measures.LINE_WIDTH)],
    ),
    Claim(
        "fig. 18",
        "Generalized BR depends less on the default model than the quadratic prior",
        "Ratio of the mean default-model bands",
        each(ratio_of(_model_dependence), "generalized BR", "quadratic", most=SMALLER),
        on_mean=True,
    ),
    Claim(
        "sec. 4.3",
        "MEM is the most accurate Bayesian method at nu_max = 10",
        "Its error over the least of the other three",
        each(_over_best_rival, "MEM", "BR", "quadratic", "generalized BR", most=SMALLER),
    ),
    # Sampling, and the paper's summary.
    Claim(
        "fig. 19",
        "Positivity alone regularises: the posterior has a well-defined mean",
        "Error, where the chains have mixed",
        each(error, "sampling", most=limits.RECOGNISABLE),
    ),
    Claim(
        "fig. 19",
        "It is less accurate than MEM and the networks",
        "Its error over theirs",
        each(_errors, "sampling", "MEM", tag="MEM", least=1)
        + each(_errors, "sampling", "1-3-1", tag="1-3-1", least=1),
    ),
    Claim(
        "fig. 20",
        "At nu_max = 100 it is excellent for A, while B still rings",
        "Error",
        each(error, experiments.SAMPLING_100, scenarios=["A"], most=EXCELLENT)
        + each(error, experiments.SAMPLING_100, scenarios=["B"], least=EXCELLENT),
    ),
    Claim(
        "sec. 5",
        "A dozen points on [0, 10] give a satisfactory PDF for x > 0.1",
        "Error",
        each_method(error, ("BG", "1-3-1", "MEM"), most=SATISFACTORY),
    ),
    Claim(
        "sec. 5",
        "nu_max = 20 significantly narrows the uncertainty of all three approaches",
        "Band at 20 over that at 10",
        each(ratio_of(band), BG_20, "BG", tag="BG", most=SIGNIFICANTLY)
        + each(ratio_of(band), experiments.NETWORK_20, "1-3-1", tag="1-3-1", most=SIGNIFICANTLY)
        + each(ratio_of(band), MEM_20, "MEM", tag="MEM", most=SIGNIFICANTLY),
    ),
)
