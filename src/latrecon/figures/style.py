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
LINE_HEIGHT = 0.14
# In characters: as many as fit across the page, and as a row's name may take from its panel.
LONGEST_LINE, LONGEST_TITLE, LONGEST_NAME = 114, 96, 40
# More would crowd the smallest panels.
MOST_TICKS = 5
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
    """A figure that is filled from the top, with a title and a note above.

    Until `finish` it is one inch high, so that heights on it are inches, counted up from its top.
    """

    def __init__(self, title: str = "", note: str = "") -> None:
        self.figure = Figure(figsize=(WIDTH, 1.0), facecolor="white")
        self.figure.set_layout_engine("none")
        self._depth = 0.06
        if title:
            self._line(shorten(title, LONGEST_TITLE), TEXT)
        for line in textwrap.wrap(note, LONGEST_LINE):
            self._line(line, {**SMALL, "color": GREY})

    def _line(self, text: str, font: dict[str, Any]) -> None:
        self._depth += LINE_HEIGHT
        self.figure.text(0.08 / WIDTH, -self._depth, text, **font)

    def row(
        self,
        count: int,
        height: float,
        columns: int | None = None,
        left: float = 0.62,
        gap: float = 0.5,
        right: float = 0.14,
        above: float = 0.26,
        between: float = 0.62,
        below: float = 0.36,
    ) -> list[Axes]:
        """Add `count` panels. After `columns` of them the row wraps, `between` further down."""
        columns = columns or count
        width = (WIDTH - left - right - gap * (columns - 1)) / columns
        top, panels = self._depth + above, []
        for place in range(count):
            line, column = divmod(place, columns)
            x, bottom = left + column * (width + gap), top + height + line * (height + between)
            panels.append(self.figure.add_axes((x / WIDTH, -bottom, width / WIDTH, height)))
            _dress(panels[-1])
            self._depth = bottom + below
        return panels

    def finish(self) -> Figure:
        """Give the figure the height of what it holds. Call this once."""
        total = self._depth + 0.04
        self.figure.set_size_inches(WIDTH, total)
        for text in self.figure.texts:
            text.set_y(1 + text.get_position()[1] / total)
        for axes in self.figure.axes:
            left, bottom, width, height = axes.get_position().bounds
            axes.set_position((left, 1 + bottom / total, width, height / total))
        return self.figure


def _dress(axes: Axes) -> None:
    axes.tick_params(labelsize=SMALL["fontsize"], length=2.5, width=0.6, pad=2)
    axes.spines[:].set_linewidth(0.6)
    for axis in (axes.xaxis, axes.yaxis):
        _ticks(axis, MaxNLocator(MOST_TICKS, steps=[1, 2, 5, 10]))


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
    axes.set_title(shorten(title, int(WIDTH / CHARACTER)), y=1.0, pad=3, **SMALL)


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
    return ticks[:: -max(1, -(-len(ticks) // MOST_TICKS))][::-1]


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


def name_rows(axes: Axes, names: Sequence[str]) -> None:
    """One row to a name, from the top down."""
    name_ticks(axes.yaxis, range(len(names)), [shorten(name, LONGEST_NAME) for name in names])
    axes.set_ylim(len(names) - 0.5, -0.5)


def margin_for(names: Sequence[str]) -> float:
    """The left margin that `name_rows` needs."""
    return 0.2 + CHARACTER * min(LONGEST_NAME, max(map(len, names), default=0))


def legend(axes: Axes, handles: Sequence[Artist], names: Sequence[str], **place: Any) -> None:
    look = {"fontsize": SMALL["fontsize"], "frameon": False, "labelspacing": 0.25}
    box = axes.legend(handles, ["."] * len(names), **look, **place)
    # Set afterwards, since matplotlib hides a name that starts with an underscore.
    for text, name in zip(box.get_texts(), names, strict=True):
        text.set(text=name, **SMALL)
