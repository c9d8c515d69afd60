"""What the two populations of truths share: how a member is named and seeded."""

from typing import Literal

import numpy as np
from pydantic import NonNegativeInt

from latrecon.options import BaseOptions


class MemberOptions(BaseOptions):
    index: NonNegativeInt = 0
    """Which truth. Consecutive numbers cycle through the families."""
    part: Literal["design", "report"] = "report"
    """Tune a method on `design` and quote it on `report`. The two share no truth."""

    def generator(self, population: str) -> np.random.Generator:
        return np.random.default_rng([*f"{population} {self.part}".encode(), self.index])
