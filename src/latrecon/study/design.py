"""The design of a study: its axes, and the cells that it asks for."""

from collections import defaultdict
from collections.abc import Iterable
from itertools import product
from math import prod
from typing import Any, NamedTuple

from latrecon.errors import LatreconError
from latrecon.methods import load_method
from latrecon.options import split_spec
from latrecon.scenarios.noise_models import load_noise_model
from latrecon.study.choices import Choice, choice
from latrecon.study.config import Config
from latrecon.study.entries import Axis, Variant
from latrecon.study.own_data import OwnData
from latrecon.study.pdf_tables import PdfTables

MAX_CELLS = 5_000_000
MAX_CASES = 200_000


class Case(NamedTuple):
    """The data that all methods share. `scenario` is a place on the axis."""

    scenario: int
    n_points: int
    # None for a spectrum.
    nu_max: float | None
    noise: float


class Design:
    def __init__(self, name: str, config: Config, tables: PdfTables) -> None:
        self.name = name
        self.seed = config.seed
        # As the user wrote it.
        self.given = config.studies[name]
        self.own_data = own_data = OwnData(self.given) if self.given.data else None
        self.study = study = own_data.study if own_data else self.given
        self.pdf = study.pdf or config.pdf
        blocks = study.blocks()
        scenarios = Axis("scenario", (entry for block in blocks for entry in block.scenarios))
        methods = Axis("method", (entry for block in blocks for entry in block.methods))
        self.axes: dict[str, list[Any]] = {
            "scenario": [variant.label for variant in scenarios.variants],
            "nu_max": _union(block.nu_max for block in blocks),
            "n_points": _union(block.n_points for block in blocks),
            "noise": _union(block.noise for block in blocks),
            "method": [variant.label for variant in methods.variants],
        }
        self.realisations = max(block.realisations for block in blocks)
        self._check_size()

        self.noise_model = load_noise_model(study.noise_model)
        self.noise_name = split_spec(study.noise_model, "noise model")[0].lower()
        self._check_noise()
        self.methods = [_method(variant) for variant in methods.variants]
        self.scenarios = [
            own_data.scenario(variant) if own_data else tables.scenario(variant, self.pdf)
            for variant in scenarios.variants
        ]

        # For each case, the number of realisations that each method is asked for.
        self.wanted: dict[Case, dict[int, int]] = defaultdict(dict)
        for block in blocks:
            chosen = methods.places(block.methods)
            for place in scenarios.places(block.scenarios):
                nu_max = block.nu_max if self.scenarios[place].families == ("pdf",) else [None]
                for setting in product(block.n_points, nu_max, block.noise):
                    counts = self.wanted[Case(place, *setting)]
                    for method in chosen:
                        counts[method] = max(counts.get(method, 0), block.realisations)

    def applies(self, method: int, scenario: int) -> bool:
        return self.scenarios[scenario].families[0] in self.methods[method].families

    def _check_size(self) -> None:
        cases = prod(len(values) for key, values in self.axes.items() if key != "method")
        cells = cases * len(self.axes["method"]) * self.realisations
        for count, limit, what in (
            (cells, MAX_CELLS, "cells (the product of all axes, realisations included)"),
            (cases, MAX_CASES, "combinations of scenario, nu_max, n_points and noise"),
        ):
            if count > limit:
                raise LatreconError(
                    f"{count:,} {what} exceed the limit of {limit:,}; shorten an axis, or split "
                    "the study into several"
                )

    def _check_noise(self) -> None:
        largest = max(self.axes["noise"])
        if self.noise_name == "relative" and largest >= 1:
            raise LatreconError(
                f"noise = {largest:g} should be below 1, as it is dD/D. Write 1% as 0.01 or 1e-2, "
                "with a decimal point and not a comma"
            )


def _method(variant: Variant) -> Choice:
    method = load_method(variant.spec)
    return choice(variant.label, variant.spec, method, tuple(method.families), variant.entry)


def _union(lists: Iterable[list[Any]]) -> list[Any]:
    return list(dict.fromkeys(value for values in lists for value in values))
