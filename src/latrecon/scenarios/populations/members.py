"""What the two populations of truths share: how members are named, seeded and pooled."""

from collections import Counter
from typing import Any, Literal

import numpy as np
from pydantic import NonNegativeInt

from latrecon.options import BaseOptions

# The lattice's cutoff, where the population's spectra end.
CUTOFF = 4.0


class MemberOptions(BaseOptions):
    index: NonNegativeInt = 0
    """Which truth. Consecutive numbers cycle through the families."""
    part: Literal["design", "report"] = "report"
    """Tune a method on `design` and quote it on `report`. The two share no truth."""

    def generator(self, population: str) -> np.random.Generator:
        return np.random.default_rng([*f"{population} {self.part}".encode(), self.index])


def population_labels(members: list[tuple[str, dict[str, Any]] | None]) -> list[str]:
    """The population of each scenario, or "" for one that stands alone.

    A member is given by its population's name and the options that all of its members share. A
    label holds the options that tell a population from others of its name.
    """
    kinds = [
        member and (member[0], frozenset(f"{key}={value}" for key, value in member[1].items()))
        for member in members
    ]
    pooled = [kind for kind, count in Counter(kinds).items() if kind and count > 1]
    labels: dict[Any, str] = {}
    for name, options in pooled:
        common = frozenset.intersection(*(rest for other, rest in pooled if other == name))
        labels[name, options] = " ".join([name, *sorted(options - common)])
    return [labels.get(kind, "") for kind in kinds]
