"""The claims of Karpie, Orginos, Rothkopf and Zafeiropoulos on scenarios A and B."""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import combinations

import numpy as np

from latrecon.base.arrays import Array
from latrecon.papers.measures import (
    CONSISTENT,
    EXCELLENT,
    LINE_WIDTH,
    ORDER,
    SATISFACTORY,
    SIGNIFICANTLY,
    SMALL_X,
    SMALLER,
    agreement,
    average,
    band,
    data_miss,
    difference,
    error,
    ratio,
)
from latrecon.papers.runs import Draws, Runs
from latrecon.papers.verdicts import Check, Claim

GEOMETRIES = ("1-3-1", "1-4-1", "1-2-2-1")
# A method's label, with nu_max and N where they are not 10 and 12.
Cell = str | tuple[str, float, int]
Checks = Callable[[Draws], list[Check]]
BG_20, BG_100 = ("BG", 20, 23), ("BG", 100, 111)
MEM_20, BR_20 = ("MEM", 20, 12), ("BR", 20, 12)
SAMPLING_100 = ("sampling", 100, 100)
LOW_X, WHOLE = (0.01, 0.3), (0.01, 1.0)
# The most error of a mean that still resembles the PDF.
RECOGNISABLE = 0.5


def cell(source: Draws, scenario: str, which: Cell) -> Runs:
    return source(scenario, which) if isinstance(which, str) else source(scenario, *which)


def each(
    measure: Callable[..., Array],
    *cells: Cell,
    tag: str = "",
    scenarios: Sequence[str] = ("A", "B"),
    least: float = -np.inf,
    most: float = np.inf,
) -> Checks:
    """A check of measure(*cells) in each scenario."""
    return lambda source: [
        Check(
            f"{tag} {scenario}".strip(),
            measure(*(cell(source, scenario, which) for which in cells)),
            least,
            most,
        )
        for scenario in scenarios
    ]


def together(*parts: Checks) -> Checks:
    return lambda source: [check for part in parts for check in part(source)]


def ratio_of(measure: Callable[..., Array], **options: object) -> Callable[[Runs, Runs], Array]:
    return lambda above, below: ratio(measure(above, **options), measure(below, **options))


def _resolution(runs: Runs, end: bool) -> Array:
    width = runs.more["width"]
    return width[:, -1] if end else np.median(width[:, runs.x < 0.75], axis=1)


def _lowest(runs: Runs) -> Array:
    return runs.value.min(axis=1) / runs.truth[runs.x >= 0.1].max()


def _excess(runs: Runs) -> Array:
    return average(runs, runs.value, SMALL_X) / average(runs, runs.truth, SMALL_X)


def _model_dependence(runs: Runs) -> Array:
    return average(runs, runs.more["syst"])


errors = ratio_of(error)

BACKUS_GILBERT = (
    Claim(
        "sec. 4.1",
        "Backus-Gilbert's width is of order 0.01 for most x < 0.75, and 0.1 at x = 1",
        "The paper's width, with the preconditioner",
        together(
            *(
                each(
                    partial(_resolution, end=end),
                    "BG",
                    tag=tag,
                    least=size / ORDER,
                    most=size * ORDER,
                )
                for tag, end, size in (("median", False, 0.01), ("x = 1", True, 0.1))
            ),
            each(
                partial(_resolution, end=False), "BG plain", tag="without, median", scenarios=["A"]
            ),
            each(partial(_resolution, end=True), "BG plain", tag="without, x = 1", scenarios=["A"]),
        ),
        on_mean=True,
    ),
    Claim(
        "sec. 4.1",
        "Its three regularisations give similar results",
        "Difference from the SVD cut",
        together(
            *(
                each(difference, f"BG {kind}", "BG", tag=kind, most=EXCELLENT)
                for kind in ("Tikhonov", "covariance")
            )
        ),
    ),
    Claim(
        "fig. 5",
        "Without preconditioning it is consistent with the PDF for x > 0.3",
        "Agreement on x > 0.3",
        each(partial(agreement, span=(0.3, 1.0)), "BG plain", least=CONSISTENT),
    ),
    Claim(
        "fig. 5",
        "That result transforms back to the data",
        "Miss of the data",
        each(data_miss, "BG plain", most=EXCELLENT),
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
        together(
            each(ratio_of(error, span=WHOLE), BG_100, BG_20, tag="ratio", most=SMALLER),
            each(partial(agreement, span=WHOLE), BG_100, tag="agreement", least=CONSISTENT),
        ),
    ),
    Claim(
        "fig. 7",
        "nu_max = 20 is only very slightly better than 10",
        "Error at 20 over that at 10",
        each(errors, BG_20, "BG", least=SIGNIFICANTLY, most=SMALLER),
    ),
)

NETWORKS = (
    Claim(
        "sec. 4.2",
        "Training brings the networks' chi^2 down to its thresholds",
        "The worst survivor's chi^2",
        together(
            *(
                each(lambda runs: runs.more["worst_network_chi2"], name, tag=name, most=0.1)
                for name in GEOMETRIES
            )
        ),
        on_mean=True,
    ),
    Claim(
        "figs. 8, 9",
        "The three geometries agree",
        "Largest difference between two",
        each(
            lambda *all_: np.max([difference(*pair) for pair in combinations(all_, 2)], axis=0),
            *GEOMETRIES,
            most=EXCELLENT,
        ),
    ),
    Claim(
        "fig. 9",
        "Networks reconstruct a wide range of x without preconditioning",
        "Agreement of the worst geometry",
        each(
            lambda *all_: np.min([agreement(runs) for runs in all_], axis=0),
            *GEOMETRIES,
            least=CONSISTENT,
        ),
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
        together(
            each(
                partial(difference, span=(0.3, 1.0)),
                *("1-3-1 preconditioned", "1-3-1"),
                tag="difference",
                most=EXCELLENT,
            ),
            each(
                ratio_of(error, span=SMALL_X),
                *("1-3-1 preconditioned", "1-3-1"),
                tag="ratio",
                scenarios=["A"],
                most=SMALLER,
            ),
        ),
    ),
)

BAYESIAN = (
    Claim(
        "fig. 12",
        "The ansatz captures the data very well",
        "Miss of the data",
        each(data_miss, "ansatz", most=EXCELLENT),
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
        each(errors, "MEM", "BR", most=SMALLER),
    ),
    Claim(
        "fig. 16",
        "By nu_max = 20 both have converged on the PDF",
        "Agreement, and error over that at 10",
        together(
            each(agreement, MEM_20, tag="MEM agreement", least=CONSISTENT),
            each(agreement, BR_20, tag="BR agreement", least=CONSISTENT),
            each(errors, MEM_20, "MEM", tag="MEM ratio", most=SIGNIFICANTLY),
            each(errors, BR_20, "BR", tag="BR ratio", most=SIGNIFICANTLY),
        ),
    ),
    Claim(
        "fig. 16",
        "MEM is still the more accurate at nu_max = 20",
        "Error of MEM over that of BR",
        each(errors, MEM_20, BR_20, most=SMALLER),
    ),
    Claim(
        "sec. 4.3",
        "100 points on a longer range improve both further",
        "Error at nu_max = 100 (and at 10, as printed) over that at 20",
        together(
            each(errors, ("MEM float64", 100, 100), MEM_20, tag="MEM", most=SMALLER),
            each(errors, ("BR float64", 100, 100), BR_20, tag="BR", most=SMALLER),
            each(errors, ("MEM float64", 10, 100), MEM_20, tag="at 10, MEM"),
            each(errors, ("BR float64", 10, 100), BR_20, tag="at 10, BR"),
        ),
    ),
    Claim(
        "fig. 17",
        "The quadratic prior is excellent for A and acceptable for B",
        "Error",
        together(
            each(error, "quadratic", scenarios=["A"], most=EXCELLENT),
            each(error, "quadratic", scenarios=["B"], most=SATISFACTORY),
        ),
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
        each(errors, "quadratic", "generalized BR", most=SMALLER),
    ),
    Claim(
        "fig. 18",
        "Generalized BR strays into negative values",
        "Least value over the PDF's height, in the scenario where it is lower",
        lambda s: [
            Check(
                "A or B",
                np.minimum(*(_lowest(s(name, "generalized BR")) for name in "AB")),
                most=-LINE_WIDTH,
            )
        ],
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
        each(
            lambda mem, *rest: error(mem) / np.min([error(runs) for runs in rest], axis=0),
            *("MEM", "BR", "quadratic", "generalized BR"),
            most=SMALLER,
        ),
    ),
)

SAMPLING_AND_SUMMARY = (
    Claim(
        "fig. 19",
        "Positivity alone regularises: the posterior has a well-defined mean",
        "Error, where the chains have mixed",
        each(error, "sampling", most=RECOGNISABLE),
    ),
    Claim(
        "fig. 19",
        "It is less accurate than MEM and the networks",
        "Its error over theirs",
        together(*(each(errors, "sampling", name, tag=name, least=1) for name in ("MEM", "1-3-1"))),
    ),
    Claim(
        "fig. 20",
        "At nu_max = 100 it is excellent for A, while B still rings",
        "Error",
        together(
            each(error, SAMPLING_100, scenarios=["A"], most=EXCELLENT),
            each(error, SAMPLING_100, scenarios=["B"], least=EXCELLENT),
        ),
    ),
    Claim(
        "sec. 5",
        "A dozen points on [0, 10] give a satisfactory PDF for x > 0.1",
        "Error",
        together(
            *(each(error, name, tag=name, most=SATISFACTORY) for name in ("BG", "1-3-1", "MEM"))
        ),
    ),
    Claim(
        "sec. 5",
        "nu_max = 20 significantly narrows the uncertainty of all three approaches",
        "Band at 20 over that at 10",
        together(
            *(
                each(ratio_of(band), longer, longer[0], tag=longer[0], most=SIGNIFICANTLY)
                for longer in (BG_20, ("1-3-1", 20, 12), MEM_20)
            )
        ),
    ),
)

PDF_CLAIMS = BACKUS_GILBERT + NETWORKS + BAYESIAN + SAMPLING_AND_SUMMARY
