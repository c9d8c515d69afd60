"""Which runs of the studies in workflow/studies/papers.yaml stand for the papers' experiments."""

from typing import NamedTuple

from latrecon.papers.matrices import POINTS


class Experiment(NamedTuple):
    """One method on one scenario at one setting, by default that of the second paper's sec. 4."""

    method: str
    scenario: str = "A"
    nu_max: float = 10
    n_points: int = 12
    # None where the study has only one.
    noise: float | None = None


# Burnier and Rothkopf.
NOISES = (1e-3, 1e-4, 1e-5)


def deltas(method: str, noise: float) -> Experiment:
    return Experiment(method, "three_deltas", n_points=32, noise=noise)


def _wilson(scenario: str, noise_by_n_points: dict[int, float]) -> list[Experiment]:
    return [Experiment("BR", scenario, n_points=n, noise=d) for n, d in noise_by_n_points.items()]


# The panels from left to right. For the line, the paper's text and its caption disagree.
LOOP = _wilson("loop", {32: 1e-4, 128: 1e-5, 256: 1e-6})
LINE_IN_TEXT = _wilson("line", {16: 1e-2, 32: 1e-4, 128: 1e-5})
LINE_IN_CAPTION = _wilson("line", {32: 1e-2, 128: 1e-4, 256: 1e-5})


# Karpie, Orginos, Rothkopf and Zafeiropoulos.
def inverted(nu_max: float, noise: float = 0.0, method: str = "direct") -> Experiment:
    return Experiment(method, "beta", nu_max=nu_max, n_points=POINTS, noise=noise)


SCENARIOS = ("A", "B")
GEOMETRIES = ("1-3-1", "1-4-1", "1-2-2-1")
BG_20 = Experiment("BG", nu_max=20, n_points=23)
BG_100 = Experiment("BG", nu_max=100, n_points=111)
MEM_20, BR_20, NETWORK_20 = (Experiment(method, nu_max=20) for method in ("MEM", "BR", "1-3-1"))
SAMPLING_100 = Experiment("sampling", nu_max=100, n_points=100)


def on(scenario: str, which: Experiment | str) -> Experiment:
    """`which`, or the method of that label at the default setting, on another scenario."""
    return (Experiment(which) if isinstance(which, str) else which)._replace(scenario=scenario)
