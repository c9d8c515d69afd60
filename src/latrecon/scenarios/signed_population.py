"""Seeded distributions that change sign, as those of helicity and transversity do."""

from numpy.random import Generator

from latrecon.scenarios.base import Truth
from latrecon.scenarios.distribution import Distribution, truth_of
from latrecon.scenarios.pdf_population import FORMS, SHAPES, Function, normalised
from latrecon.scenarios.populations.members import MemberOptions

FAMILY = "pdf"
POPULATION = True
Options = MemberOptions


def _node(base: Function, rng: Generator) -> Function:
    node = rng.uniform(0.12, 0.6)
    return lambda x: base(x) * (1 - x / node)


def _root_node(base: Function, rng: Generator) -> Function:
    """The factor 1 + c sqrt(x) of fits to polarised data."""
    node = rng.uniform(0.03, 0.5)
    return lambda x: base(x) * (1 - (x / node) ** 0.5)


def _difference(base: Function, rng: Generator) -> Function:
    """Less a softer flavour, which wins at small x."""
    other = FORMS["power"](rng.uniform(-0.5, 0.3), rng.uniform(6.0, 10.0), rng)
    share = rng.uniform(0.6, 1.5)
    return lambda x: base(x) - share * other(x)


SIGN_CHANGES = {"node": _node, "root_node": _root_node, "difference": _difference}


def member(options: Options) -> tuple[Distribution, dict[str, str | float]]:
    rng = options.generator("signed")
    turn, place = divmod(options.index, len(SIGN_CHANGES))
    form, shape = list(SIGN_CHANGES)[place], list(SHAPES)[turn % len(SHAPES)]
    a, b = (rng.uniform(*ends) for ends in SHAPES[shape])
    base = FORMS[rng.choice(["power", "two_components", "shoulders", "network"])](a, b, rng)
    function, sign = SIGN_CHANGES[form](base, rng), rng.choice([-1, 1])
    return normalised(lambda x: sign * function(x)), {"shape": shape, "form": form}


def truth(options: Options) -> Truth:
    distribution, attrs = member(options)
    return truth_of(distribution, attrs=attrs)
