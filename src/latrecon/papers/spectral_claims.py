"""The claims of Burnier and Rothkopf."""

import numpy as np

from latrecon.analysis.wording import power
from latrecon.base.arrays import Array
from latrecon.papers.measures import SIGNIFICANTLY, SMALLER, average, extra_maxima, ratio
from latrecon.papers.runs import Draws, Runs
from latrecon.papers.verdicts import Check, Claim

NOISES = (1e-3, 1e-4, 1e-5)
# (N, dD/D) from left to right. For the line, the paper's text and its caption disagree.
LOOP = ((32, 1e-4), (128, 1e-5), (256, 1e-6))
LINE_IN_TEXT = ((16, 1e-2), (32, 1e-4), (128, 1e-5))
LINE_IN_CAPTION = ((32, 1e-2), (128, 1e-4), (256, 1e-5))
# The paper's own marks of a good position and a good width.
POSITION, WIDTH = 0.1, 0.2


def deltas(study: Draws, method: str, noise: float) -> Runs:
    return study("three_deltas", method, n_points=32, noise=noise)


def wilson(study: Draws, scenario: str, setting: tuple[int, float], method: str = "BR") -> Runs:
    return study(scenario, method, n_points=setting[0], noise=setting[1])


def _name(setting: tuple[int, float]) -> str:
    return f"N = {setting[0]}"


def _width(study: Draws, method: str, noise: float) -> Array:
    return deltas(study, method, noise).more["peak_width"]


def _artefacts(study: Draws, method: str, **limits: float) -> list[Check]:
    return [Check(power(n), extra_maxima(deltas(study, method, n), 3), **limits) for n in NOISES]


def _width_in_points(study: Draws) -> list[Check]:
    runs = deltas(study, "BR", 1e-5)
    return [Check(power(1e-5), 2 * runs.more["peak_width"] / runs.weight[1], 1, 3)]


def _position(study: Draws, scenario: str, setting: tuple[int, float]) -> Array:
    miss = wilson(study, scenario, setting).more["re_v_error"]
    return miss / abs(study.attrs(scenario)["true_re_v"])


def _width_error(
    study: Draws, scenario: str, setting: tuple[int, float], method: str = "BR"
) -> Array:
    return wilson(study, scenario, setting, method).more["im_v_error"]


def _best_loop_position(study: Draws) -> list[Check]:
    errors = [_position(study, "loop", setting) for setting in LOOP]
    best = np.argmin(np.median(np.nan_to_num(errors, nan=np.inf), axis=1))
    return [
        Check(_name(setting), errors[place], most=POSITION if place == best else np.inf)
        for place, setting in enumerate(LOOP)
    ]


def _high_frequencies(study: Draws) -> list[Check]:
    def miss(setting: tuple[int, float]) -> Array:
        runs = wilson(study, "loop", setting)
        return average(runs, np.abs(runs.value - runs.truth), (5.0, np.inf))

    return [
        Check(f"{_name(after)} over {before[0]}", ratio(miss(after), miss(before)), most=SMALLER)
        for before, after in (LOOP[:2], LOOP[1:])
    ]


DELTA_CLAIMS = (
    Claim(
        "fig. 1",
        "BR's peaks are narrower than MEM's at every dD/D",
        "Mean half width, BR over MEM",
        lambda s: [
            Check(power(n), ratio(_width(s, "BR", n), _width(s, "MEM", n)), most=SMALLER)
            for n in NOISES
        ],
    ),
    Claim(
        "fig. 1",
        "BR has no artificial peaks",
        "Peaks beyond three, of any height",
        lambda s: _artefacts(s, "BR", most=0),
    ),
    Claim(
        "fig. 1",
        "MEM has artificial peaks",
        "Peaks beyond three, of any height",
        lambda s: _artefacts(s, "MEM", least=1),
    ),
    Claim(
        "abstract",
        "BR improves step by step with the data",
        "Mean half width over that at ten times the noise",
        lambda s: [
            Check(power(fine), ratio(_width(s, "BR", fine), _width(s, "BR", coarse)), most=SMALLER)
            for coarse, fine in (NOISES[:2], NOISES[1:])
        ],
    ),
    Claim(
        "fig. 1",
        "At 1e-5, BR's peaks are two grid points wide",
        "Mean full width in grid steps",
        _width_in_points,
    ),
    Claim(
        "sec. 1",
        "Bryan's search space can harm MEM",
        "chi^2 in that space over chi^2 in the full one",
        lambda s: [
            Check(
                power(n),
                ratio(*(deltas(s, m, n).more["chi2"] for m in ("MEM truncated", "MEM"))),
            )
            for n in NOISES
        ],
        obstacle="The harm comes from the singular values that are dropped, and the paper gives "
        "no cut. With none dropped, the space holds the optimum",
    ),
    Claim(
        "sec. 5",
        "At 1e-5, BR converges within hours, and MEM not in a week",
        "CPU seconds to convergence",
        lambda s: [Check(m, deltas(s, m, 1e-5).more["seconds"]) for m in ("BR", "MEM")],
        obstacle="The paper runs L-BFGS in 512 bits, and we run Newton's method in 64",
    ),
)

WILSON_CLAIMS = (
    Claim(
        "fig. 2",
        "At best, the loop's peak lies within 10% of its position",
        "Relative error of Re V",
        _best_loop_position,
    ),
    Claim(
        "fig. 2",
        "The loop's width is reproduced poorly",
        "Relative error of Im V",
        lambda s: [Check(_name(at), _width_error(s, "loop", at), least=WIDTH) for at in LOOP],
    ),
    Claim(
        "fig. 2",
        "Better data capture the loop's high frequencies better",
        "Ratio of the mean absolute miss above 5 GeV",
        _high_frequencies,
    ),
    Claim(
        "fig. 3",
        "The line's position is satisfactory already at dD/D = 1e-2",
        "Relative error of Re V",
        lambda s: [
            Check(_name(at), _position(s, "line", at), most=POSITION)
            for at in (LINE_IN_TEXT[0], LINE_IN_CAPTION[0])
        ],
    ),
    Claim(
        "fig. 3",
        "The line's width is within 20% at N = 128 and 1e-5",
        "Relative error of Im V",
        lambda s: [
            Check("N = 128", _width_error(s, "line", LINE_IN_TEXT[2]), most=WIDTH),
            Check("N = 256", _width_error(s, "line", LINE_IN_CAPTION[2])),
            Check(
                "N = 128 with our default chi^2",
                _width_error(s, "line", LINE_IN_TEXT[2], "BR default"),
            ),
        ],
    ),
    Claim(
        "sec. 5",
        "The line is reconstructed much better than the loop",
        "Error at N = 128 and 1e-5, line over loop",
        lambda s: [
            Check(name, ratio(of(s, "line", LOOP[1]), of(s, "loop", LOOP[1])), most=SIGNIFICANTLY)
            for name, of in (("Re V", _position), ("Im V", _width_error))
        ],
    ),
)
