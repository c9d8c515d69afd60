"""Counterparts to the figures of Burnier and Rothkopf. Each shows the first noise draw."""

from collections.abc import Sequence

import numpy as np

from latrecon.analysis.wording import power
from latrecon.figures.export import Exhibit
from latrecon.figures.style import GREY, colour, linear_y
from latrecon.papers.panels import TRUTH, Counterpart, Panel, status_remark
from latrecon.papers.runs import Draws
from latrecon.papers.spectral_claims import (
    LINE_IN_CAPTION,
    LINE_IN_TEXT,
    LOOP,
    NOISES,
    deltas,
    wilson,
)
from latrecon.scenarios.three_deltas import POLES

PAPER = "Burnier and Rothkopf"
Setting = tuple[int, float]


def three_deltas(study: Draws) -> Exhibit:
    figure = Counterpart(f"Three poles ({PAPER}, fig. 1)")
    methods = ("MEM", "BR", "MEM truncated")
    for panel, method in zip(figure.row(methods, "ω", "spectrum", 2.2), methods, strict=True):
        for pole in POLES:
            panel.axes.axvline(pole.position, color=GREY, linewidth=0.5, linestyle=":")
        remarks = []
        for place, noise in enumerate(NOISES):
            runs = deltas(study, method, noise)
            panel.line(power(noise), runs.x, runs.value[0], color=colour(place), linewidth=0.8)
            remarks.append(status_remark(runs.more, runs.value))
        panel.remark(", ".join(sorted(set(remarks) - {""})))
        panel.log_y(1e-30, 1e4)
        panel.legend("upper left", handlelength=1)
    return figure.exhibit(
        "The first noise draw of 32 points at each dD/D, on 1200 frequencies with a flat default "
        "model. Dotted lines mark the poles. On the right, MEM is confined to the kernel's "
        "leading singular vectors. MEM's wings, ten decades and more below its peaks, are what "
        "remains of the solver's barrier."
    )


def _spectra(study: Draws, panel: Panel, scenario: str, setting: Setting, first: bool) -> None:
    runs = wilson(study, scenario, setting)
    panel.line("truth", runs.x, runs.truth, **TRUTH)
    if first:
        panel.line("MEM", runs.x, wilson(study, scenario, setting, "MEM").value[0], color=colour(1))
    panel.line("BR", runs.x, runs.value[0], color=colour(0))
    panel.remark(status_remark(runs.more, runs.value))


def _rows(
    figure: Counterpart, study: Draws, scenario: str, settings: Sequence[Setting], reach: float
) -> None:
    titles = [f"N = {count}, dD/D = {power(noise)}" for count, noise in settings]
    runs, centre = wilson(study, scenario, settings[0]), study.attrs(scenario)["true_re_v"]
    near = runs.truth[np.abs(runs.x - centre) < 1].max()
    axes = "ω [GeV]", "spectrum [1/GeV]", 1.4
    wide, close = figure.row(titles, *axes), figure.row([f"{t}: peak" for t in titles], *axes)
    for place, setting in enumerate(settings):
        for panel in (wide[place], close[place]):
            _spectra(study, panel, scenario, setting, first=not place)
        wide[place].log_y(1e-9 * runs.truth.max(), 20 * runs.truth.max())
        close[place].axes.set_xlim(centre - reach, centre + reach)
        linear_y(close[place].axes, 0, 2 * near)
    close[0].legend(handlelength=1.5)


def wilson_loop(study: Draws) -> Exhibit:
    figure = Counterpart(f"The Wilson loop ({PAPER}, fig. 2)")
    _rows(figure, study, "loop", LOOP, 3.0)
    return figure.exhibit(
        "The first noise draw at T = 2.33 x 270 MeV and r = 0.264 fm: the whole grid of 1000 "
        "frequencies above, and the lowest peak below. The truth is averaged over each bin."
    )


def wilson_line(study: Draws) -> Exhibit:
    figure = Counterpart(f"The Wilson line ({PAPER}, fig. 3)")
    for settings in (LINE_IN_TEXT, LINE_IN_CAPTION):
        _rows(figure, study, "line", settings, 1.0)
    return figure.exhibit(
        "The first noise draw at T = 2.33 x 270 MeV and r = 0.264 fm, on 1200 frequencies. The "
        "upper two rows have the N of the paper's text, and the lower two those of its caption."
    )
