"""Seeded PDFs as steep as those of sea quarks, in the six forms of pdf_population."""

from latrecon.scenarios.base import Truth
from latrecon.scenarios.distribution import Distribution, truth_of
from latrecon.scenarios.pdf_population import FORMS, normalised
from latrecon.scenarios.populations.members import MemberOptions

FAMILY = "pdf"
POPULATION = True
Options = MemberOptions

# The ranges of a and b in x^a (1 - x)^b. The cosine kernel needs a finite area, so a > -1.
EXPONENTS = (-0.85, -0.4), (5.0, 11.0)


def member(options: Options) -> tuple[Distribution, dict[str, str | float]]:
    rng, form = options.generator("sea"), list(FORMS)[options.index % len(FORMS)]
    a, b = (rng.uniform(*ends) for ends in EXPONENTS)
    return normalised(FORMS[form](a, b, rng)), {"shape": "sea", "form": form}


def truth(options: Options) -> Truth:
    distribution, attrs = member(options)
    return truth_of(distribution, attrs=attrs)
