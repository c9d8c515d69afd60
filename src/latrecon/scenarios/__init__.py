"""The scenarios, one to a file, beside the code that they share.

A scenario is a module with a class `Options`, a function `truth(options) -> Truth` and `FAMILY`,
which is "pdf", "spectrum" or a function of the options. It may set `POPULATION`; see
`Scenario.population_options`. Modules load by name, so that a job neither imports nor depends on
the scenarios that it does not use.
"""

from dataclasses import dataclass, replace
from pathlib import Path
from types import ModuleType
from typing import Any, get_args

from latrecon.base.errors import LatreconError
from latrecon.options import Spec, load_module
from latrecon.problem.kernels import Family
from latrecon.scenarios.base import Truth

# Told from the shared code by their text, since an import would make every job depend on them all.
_BUILT_IN = sorted(
    file.stem for file in Path(__file__).parent.glob("*.py") if b"\ndef truth(" in file.read_bytes()
)
# A study of a user's data makes the closure scenario itself.
NAMES = tuple(name for name in _BUILT_IN if name != "closure")


@dataclass(frozen=True)
class Scenario:
    name: str
    module: ModuleType
    options: Any

    @property
    def family(self) -> Family:
        """Known without computing the truth, unless a user's module does not state it."""
        stated = getattr(self.module, "FAMILY", None)
        if stated is None:
            return self.truth().kernel.family
        return stated(self.options) if callable(stated) else stated

    @property
    def noise_model(self) -> str:
        """The one that it gets by default. A module sets NOISE_MODEL."""
        return getattr(self.module, "NOISE_MODEL", "relative")

    def population_options(self) -> tuple[str, ...]:
        """The options that pick a member, so that a sweep of them makes a population.

        The module's `POPULATION` is a tuple of their names, or True for `index`, or False. By
        default it is True for a scenario that has the option `index`.
        """
        stated = getattr(self.module, "POPULATION", "index" in type(self.options).model_fields)
        if isinstance(stated, bool):
            return ("index",) if stated else ()
        return (stated,) if isinstance(stated, str) else tuple(stated)

    def truth(self) -> Truth:
        truth = self.module.truth(self.options)
        if not isinstance(truth, Truth):
            raise LatreconError(
                f"truth(options) of scenario {self.name} must return a latrecon.scenarios.Truth, "
                f"not a {type(truth).__name__}"
            )
        return replace(truth, attrs={"scenario": self.name, **truth.attrs})


def load_scenario(spec: Spec) -> Scenario:
    """The scenario of `spec`: a name, or a mapping with a "name", options and perhaps a "file"."""
    name, module, options = load_module(spec, "scenario", __name__, _BUILT_IN)
    if not callable(getattr(module, "truth", None)):
        raise LatreconError(f"scenario {name} must define truth(options)")
    if getattr(module, "FAMILY", "pdf") not in get_args(Family) and not callable(module.FAMILY):
        raise LatreconError(f"scenario {name}: FAMILY must be 'pdf' or 'spectrum'")
    return Scenario(name, module, options)
