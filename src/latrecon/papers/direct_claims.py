"""The claims of Karpie, Orginos, Rothkopf and Zafeiropoulos on direct inversion."""

import numpy as np

from latrecon.analysis.wording import power
from latrecon.base.arrays import Array
from latrecon.papers.matrices import FULL_ZONE, POINTS, RULE_NU, SHAPES, eigenvalues, rule_error
from latrecon.papers.measures import EXCELLENT, ORDER, SATISFACTORY, difference, error
from latrecon.papers.runs import Draws, Runs
from latrecon.papers.verdicts import Check, Claim

# Eigenvalues count as suppressed once they span more than the paper's cut.
SUPPRESSED = 1e-4


def inverted(study: Draws, nu_max: float, noise: float, method: str = "direct") -> Runs:
    return study("beta", method, nu_max, POINTS, noise)


def _ideal(study: Draws, nu_max: float) -> Array:
    return error(inverted(study, nu_max, 0.0))[:1]


def _scatter(study: Draws, noise: float) -> Array:
    return difference(inverted(study, 100, noise), inverted(study, 100, 0.0))


def _decay(method: str) -> list[Check]:
    # The derivative's matrix has two zero eigenvalues at any range, so the last ones are passed by.
    spectra = {nu_max: eigenvalues(method, nu_max) for nu_max in (10, 20, 100)}
    return [Check(f"{nu}", each[-3] / each[0], most=SUPPRESSED) for nu, each in spectra.items()]


def _growth(rule: str, **limits: float) -> list[Check]:
    early, late = (RULE_NU >= 15) & (RULE_NU <= 35), RULE_NU >= 80
    errors = {shape: rule_error(rule, *shape) for shape in SHAPES}
    return [
        Check(f"{a:g}, {b:g}", np.median(each[late]) / np.median(each[early]), **limits)
        for (a, b), each in errors.items()
    ]


DIRECT_CLAIMS = (
    Claim(
        "fig. 1",
        "With nu up to 40 pi, all eigenvalues are of order 0.1",
        "Modulus",
        lambda _: [
            Check(name, pick(eigenvalues("direct", FULL_ZONE)), 0.1 / ORDER, 0.1 * ORDER)
            for name, pick in (("least", np.min), ("largest", np.max))
        ],
    ),
    Claim(
        "fig. 1",
        "On shorter ranges the eigenvalues decay exponentially",
        "Third least over largest, by nu_max",
        lambda _: _decay("direct"),
    ),
    Claim(
        "fig. 1",
        "The derivative method's eigenvalues decay likewise",
        "Third least over largest, by nu_max",
        lambda _: _decay("derivative"),
    ),
    Claim(
        "fig. 2",
        "At 40 pi, inversion is flawless on ideal data and accurate at 1e-2",
        "Error",
        lambda s: [
            Check("ideal", _ideal(s, FULL_ZONE), most=EXCELLENT),
            Check(power(1e-2), error(inverted(s, FULL_ZONE, 1e-2)), most=EXCELLENT),
        ],
    ),
    Claim(
        "fig. 2",
        "Even on ideal data, a shorter range gives a worse result",
        "Ratio of errors",
        lambda s: [
            Check("100 over 40 pi", _ideal(s, 100) / _ideal(s, FULL_ZONE), least=1),
            Check("20 over 100", _ideal(s, 20) / _ideal(s, 100), least=1),
        ],
    ),
    Claim(
        "fig. 2",
        "At nu_max = 100, a stable result needs dD/D = 1e-5",
        "Difference from the result on ideal data",
        lambda s: [
            Check(power(1e-5), _scatter(s, 1e-5), most=SATISFACTORY),
            Check(power(1e-4), _scatter(s, 1e-4), least=SATISFACTORY),
            Check(power(1e-2), _scatter(s, 1e-2)),
        ],
    ),
    Claim(
        "fig. 2",
        "At nu_max = 20, even 1e-6 leaves marked fluctuations",
        "Error",
        lambda s: [Check(power(1e-6), error(inverted(s, 20, 1e-6)), least=EXCELLENT)],
    ),
    Claim(
        "sec. 2",
        "At nu_max = 20 and 1e-2 to 1e-3, inversion is not feasible, with or without a derivative",
        "Error",
        lambda s: [
            Check(f"{method} {power(n)}", error(inverted(s, 20, n, method)), least=SATISFACTORY)
            for method in ("direct", "derivative")
            for n in (1e-2, 1e-3)
        ],
    ),
    Claim(
        "sec. 2",
        "With 10 nodes at nu = 15, the trapezoid rule is off by 100% and the improved one by 65%",
        "Relative error, by the exponents a, b",
        lambda _: [
            Check(f"{rule} {a:g}, {b:g}", rule_error(rule, a, b)[RULE_NU == 15])
            for rule in ("trapezoid", "improved")
            for a, b in SHAPES
        ],
        obstacle="The paper does not say which function it integrated",
    ),
    Claim(
        "sec. 2",
        "The trapezoid rule's error keeps growing with nu",
        "Median error on [80, 100] over that on [15, 35], by a, b",
        lambda _: _growth("trapezoid", least=2),
    ),
    Claim(
        "sec. 2",
        "The improved rule's error stays nearly constant up to nu = 100",
        "Median error on [80, 100] over that on [15, 35], by a, b",
        lambda _: _growth("improved", least=0.5, most=2),
    ),
)
