"""Fonts cut down once, since matplotlib parses a whole font anew for each PDF that it writes."""

import atexit
import string
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties, findfont
from matplotlib.text import Text

# What latrecon itself writes. A text with any other character keeps the whole font.
_CHARACTERS = string.printable + "Γλνρτχω±×−–…≤≥∫⁻⁰¹²³⁴⁵⁶⁷⁸⁹ₘₐₓ"  # noqa: RUF001


def use_small_fonts(figure: Figure) -> None:
    """The look stays. Draw the figure first, so that its ticks have their text."""
    for text in filter(Text.get_text, figure.findobj(Text)):
        path, characters = _small_font(findfont(text.get_fontproperties()))
        if characters.issuperset(text.get_text()):
            text.set_fontproperties(FontProperties(fname=path, size=text.get_fontsize()))


@cache
def _small_font(whole: str) -> tuple[Path, set[str]]:
    """A file that lasts as long as this process, and the characters that it can set."""
    from fontTools import subset  # Slow to import, and a plot to a PNG needs none of it.

    options = subset.Options(font_number=getattr(whole, "face_index", 0), legacy_kern=True)
    folder = TemporaryDirectory()
    atexit.register(folder.cleanup)
    path = Path(folder.name, "small.ttf")
    with subset.load_font(whole, options) as font:
        # OpenType's layout tables are slow to parse, and here add only ligatures to plain kerning.
        options.drop_tables += ["FFTM", "MATH", *(["GDEF", "GPOS", "GSUB"] * ("kern" in font))]
        subsetter = subset.Subsetter(options)
        subsetter.populate(text=_CHARACTERS)
        subsetter.subset(font)
        font.save(path)
        return path, {"\n", *map(chr, font.getBestCmap())}
