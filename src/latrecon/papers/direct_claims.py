"""The claims of Karpie, Orginos, Rothkopf and Zafeiropoulos on direct inversion."""

from functools import partial

import numpy as np

from latrecon.analysis.wording import power
from latrecon.base.arrays import Array
from latrecon.papers.experiments import inverted
from latrecon.papers.limits import EXCELLENT, SATISFACTORY, SUPPRESSED, of_order
from latrecon.papers.matrices import FULL_ZONE, RULE_NU, SHAPES, eigenvalues, rule_error
from latrecon.papers.measures import difference, error, ratio_of
from latrecon.papers.runs import Runs
from latrecon.papers.verdicts import Claim, check

SHORT_RANGES = (10, 20, 100)


def _ideal(runs: Runs) -> Array:
    """The error without noise, where all draws are alike."""
    return error(runs)[:1]


def _modulus(rank: int) -> float:
    return eigenvalues("direct", FULL_ZONE)[rank]


def _decay(method: str, nu_max: float) -> float:
    # The derivative's matrix has two zero eigenvalues at any range, so the last ones are passed by.
    moduli = eigenvalues(method, nu_max)
    return moduli[-3] / moduli[0]


def _error_at_15(rule: str, a: float, b: float) -> Array:
    return rule_error(rule, a, b)[RULE_NU == 15]


def _growth(rule: str, a: float, b: float) -> float:
    errors = rule_error(rule, a, b)
    return np.median(errors[RULE_NU >= 80]) / np.median(errors[(RULE_NU >= 15) & (RULE_NU <= 35)])


DIRECT_CLAIMS = (
    Claim(
        "fig. 1",
        "With nu up to 40 pi, all eigenvalues are of order 0.1",
        "Modulus",
        [
            check("least", partial(_modulus, -1), **of_order(0.1)),
            check("largest", partial(_modulus, 0), **of_order(0.1)),
        ],
    ),
    Claim(
        "fig. 1",
        "On shorter ranges the eigenvalues decay exponentially",
        "Third least over largest, by nu_max",
        [check(f"{nu}", partial(_decay, "direct", nu), most=SUPPRESSED) for nu in SHORT_RANGES],
    ),
    Claim(
        "fig. 1",
        "The derivative method's eigenvalues decay likewise",
        "Third least over largest, by nu_max",
        [check(f"{nu}", partial(_decay, "derivative", nu), most=SUPPRESSED) for nu in SHORT_RANGES],
    ),
    Claim(
        "fig. 2",
        "At 40 pi, inversion is flawless on ideal data and accurate at 1e-2",
        "Error",
        [
            check("ideal", _ideal, inverted(FULL_ZONE), most=EXCELLENT),
            check(power(1e-2), error, inverted(FULL_ZONE, 1e-2), most=EXCELLENT),
        ],
    ),
    Claim(
        "fig. 2",
        "Even on ideal data, a shorter range gives a worse result",
        "Ratio of errors",
        [
            check("100 over 40 pi", ratio_of(_ideal), inverted(100), inverted(FULL_ZONE), least=1),
            check("20 over 100", ratio_of(_ideal), inverted(20), inverted(100), least=1),
        ],
    ),
    Claim(
        "fig. 2",
        "At nu_max = 100, a stable result needs dD/D = 1e-5",
        "Difference from the result on ideal data",
        [
            check(power(1e-5), difference, inverted(100, 1e-5), inverted(100), most=SATISFACTORY),
            check(power(1e-4), difference, inverted(100, 1e-4), inverted(100), least=SATISFACTORY),
            check(power(1e-2), difference, inverted(100, 1e-2), inverted(100)),
        ],
    ),
    Claim(
        "fig. 2",
        "At nu_max = 20, even 1e-6 leaves marked fluctuations",
        "Error",
        [check(power(1e-6), error, inverted(20, 1e-6), least=EXCELLENT)],
    ),
    Claim(
        "sec. 2",
        "At nu_max = 20 and 1e-2 to 1e-3, inversion is not feasible, with or without a derivative",
        "Error",
        [
            check(f"{method} {power(n)}", error, inverted(20, n, method), least=SATISFACTORY)
            for method in ("direct", "derivative")
            for n in (1e-2, 1e-3)
        ],
    ),
    Claim(
        "sec. 2",
        "With 10 nodes at nu = 15, the trapezoid rule is off by 100% and the improved one by 65%",
        "Relative error, by the exponents a, b",
        [
            check(f"{rule} {a:g}, {b:g}", partial(_error_at_15, rule, a, b))
            for rule in ("trapezoid", "improved")
            for a, b in SHAPES
        ],
        obstacle="The paper does not say which function it integrated",
    ),
    Claim(
        "sec. 2",
        "The trapezoid rule's error keeps growing with nu",
        "Median error on [80, 100] over that on [15, 35], by a, b",
        [check(f"{a:g}, {b:g}", partial(_growth, "trapezoid", a, b), least=2) for a, b in SHAPES],
    ),
    Claim(
        "sec. 2",
        "The improved rule's error stays nearly constant up to nu = 100",
        "Median error on [80, 100] over that on [15, 35], by a, b",
        [
            check(f"{a:g}, {b:g}", partial(_growth, "improved", a, b), least=0.5, most=2)
            for a, b in SHAPES
        ],
    ),
)
