"""The one style: sizes in inches and points at print size, set on each artist and not globally.

Panels sit at fixed margins and ticks are plain text, because layout engines, minor ticks and
mathtext would take most of the drawing time.
"""

import textwrap
from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.ticker import FixedLocator, FuncFormatter, MaxNLocator, NullLocator

from latrecon.analysis.wording import TIMES, number, power

# The text width of a two-column journal page.
WIDTH = 7.0
# Labels are users' text, in which a dollar sign is a dollar sign.
TEXT: dict[str, Any] = {"fontsize": 8, "parse_math": False, "usetex": False}
SMALL: dict[str, Any] = {**TEXT, "fontsize": 7}
# The width of an average character of SMALL text.
CHARACTER = 0.058
GREY = "0.4"
# After Okabe and Ito, and Tol: distinct under the common colour blindnesses.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#AA4499", "#C98A00", "#332288", "#3A9FD8", "#882255")
MARKERS = ("o", "s", "^", "D", "v", "P", "X", "*", "<", ">", "p", "h", "d")


def colour(index: int) -> str:
    return COLOURS[index % len(COLOURS)]


def series(index: int) -> dict[str, Any]:
    """Keywords for the line and markers of the index-th method."""
    marker = MARKERS[index % len(MARKERS)]
    return {"color": colour(index), "marker": marker, "markersize": 3.8, "linewidth": 1.0}


def shorten(text: str, length: int) -> str:
    """Cut from the middle, since swept options make labels differ at their ends."""
    line = " ".join(text.split())
    if len(line) <= length:
        return line
    return f"{line[: length // 2 - 1]}…{line[-(length - length // 2) :]}"


class Sheet:
    """A figure of stated size that is filled from the top, with a title and a note above."""

    def __init__(self, title: str = "", note: str = "", width: float = WIDTH) -> None:
        self.figure = Figure(figsize=(width, 1.0), facecolor="white")
        self.figure.set_layout_engine("none")
        self.width = width
        self._depth = 0.06
        self._boxes: list[tuple[Axes, float, float, float, float]] = []
        self._lines: list[tuple[Any, float]] = []
        length = int(width / CHARACTER) - 6
        if title:
            self._line(shorten(title, int(length * 0.85)), TEXT)
        for line in textwrap.wrap(note, length):
            self._line(line, {**SMALL, "color": GREY})

    def _line(self, text: str, font: dict[str, Any]) -> None:
        self._depth += 0.14
        self._lines.append((self.figure.text(0.08 / self.width, 0, text, **font), self._depth))

    def row(
        self,
        count: int,
        height: float,
        columns: int | None = None,
        left: float = 0.62,
        gap: float = 0.5,
        right: float = 0.14,
        above: float = 0.26,
        below: float = 0.36,
    ) -> list[Axes]:
        """Add `count` panels in the first places of a row of `columns`."""
        columns = columns or count
        width = (self.width - left - right - gap * (columns - 1)) / columns
        top = self._depth + above
        self._depth = top + height + below
        return [self._panel(left + i * (width + gap), top, width, height) for i in range(count)]

    def _panel(self, left: float, top: float, width: float, height: float) -> Axes:
        axes = self.figure.add_axes((0, 0, 1, 1))
        axes.tick_params(labelsize=SMALL["fontsize"], length=2.5, width=0.6, pad=2)
        for spine in axes.spines.values():
            spine.set_linewidth(0.6)
        for axis in (axes.xaxis, axes.yaxis):
            _ticks(axis, MaxNLocator(5, steps=[1, 2, 5, 10]))
        self._boxes.append((axes, left, top, width, height))
        return axes

    def finish(self) -> Figure:
        total = self._depth + 0.04
        self.figure.set_size_inches(self.width, total)
        for text, depth in self._lines:
            text.set_y(1 - depth / total)
        for axes, left, top, width, height in self._boxes:
            bottom = 1 - (top + height) / total
            axes.set_position((left / self.width, bottom, width / self.width, height / total))
        return self.figure


def _ticks(axis: Axis, locator: Any) -> None:
    axis.set_major_locator(locator)
    axis.set_major_formatter(FuncFormatter(lambda value, _: number(value, 6)))
    axis.set_minor_locator(NullLocator())


def label(axes: Axes, x: str = "", y: str = "", title: str = "") -> None:
    if x:
        axes.set_xlabel(x, labelpad=2, **TEXT)
    if y:
        axes.set_ylabel(y, labelpad=2, **TEXT)
    # A given height spares matplotlib from measuring the panel to place its title.
    room = axes.figure.bbox.width / axes.figure.dpi / CHARACTER
    axes.set_title(shorten(title, int(room)), y=1.0, pad=3, **SMALL)


def log_axis(axes: Axes, which: str, low: float, high: float) -> None:
    """Make the "x" or "y" axis logarithmic between these limits, with a few round ticks."""
    axes.set(**{f"{which}scale": "log", f"{which}lim": (low, high)})
    axis, ticks = getattr(axes, f"{which}axis"), log_ticks(low, high)
    _ticks(axis, FixedLocator(ticks))
    if low < 1e-3 < 0.03 < high or high > 1e4:
        axis.set_major_formatter(FuncFormatter(lambda value, _: power(value)))


def linear_y(axes: Axes, low: float, high: float) -> None:
    """Set the limits; a power of ten that would lengthen every tick goes in the corner."""
    axes.set_ylim(low, high)
    unit = 10.0 ** np.floor(np.log10(max(abs(low), abs(high))))
    if not 0.01 < unit < 1000:
        axes.yaxis.set_major_formatter(FuncFormatter(lambda value, _: number(value / unit)))
        axes.text(0.03, 0.95, TIMES + power(unit), transform=axes.transAxes, va="top", **SMALL)


def log_ticks(low: float, high: float) -> list[float]:
    decades = np.arange(np.floor(np.log10(low)), np.ceil(np.log10(high)) + 1)
    for factors in ((1,), (1, 3), (1, 2, 5), (1, 1.5, 2, 3, 5, 7)):
        ticks = [f * 10.0**d for d in decades for f in factors if low <= f * 10.0**d <= high]
        if len(ticks) >= 3:
            break
    return ticks[:: -max(1, -(-len(ticks) // 5))][::-1]


def log_limits(values: np.ndarray, decades: float = 8) -> tuple[float, float]:
    """Limits round the positive values, ending at most `decades` above the smallest."""
    positive = values[np.isfinite(values) & (values > 0)]
    if not positive.size:
        return 0.1, 1.0
    low, high = positive.min(), min(positive.max(), positive.min() * 10**decades)
    margin = max(1.25, (high / low) ** 0.06)
    return float(low / margin), float(high * margin)


def name_ticks(axis: Axis, places: Sequence[float], names: Sequence[str], most: int = 99) -> None:
    step = max(1, -(-len(places) // most))
    axis.set_ticks(list(places[::step]), list(names[::step]), **SMALL)
    axis.set_minor_locator(NullLocator())


def name_rows(axes: Axes, names: Sequence[str]) -> None:
    """One row to a name, from the top down."""
    name_ticks(axes.yaxis, range(len(names)), [shorten(name, 40) for name in names])
    axes.set_ylim(len(names) - 0.5, -0.5)


def margin_for(names: Sequence[str]) -> float:
    """The left margin that `name_rows` needs."""
    return 0.2 + CHARACTER * min(40, max(map(len, names), default=0))


def legend(axes: Axes, handles: Sequence[Artist], names: Sequence[str], **place: Any) -> None:
    size = SMALL["fontsize"]
    box = axes.legend(
        handles, ["."] * len(names), fontsize=size, frameon=False, labelspacing=0.25, **place
    )
    # Set afterwards, since matplotlib hides a name that starts with an underscore.
    for text, name in zip(box.get_texts(), names, strict=True):
        text.set(text=name, **SMALL)
