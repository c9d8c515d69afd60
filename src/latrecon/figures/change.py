"""`plot_change`: the figure of what `compare` returned."""

from pathlib import Path

import xarray as xr
from matplotlib.figure import Figure

from latrecon.api.comparison.quantities import NAMES
from latrecon.api.comparison.wording import quoted
from latrecon.base.errors import LatreconError
from latrecon.figures import style
from latrecon.figures.export import save_figure
from latrecon.problem.kernels import SYMBOLS


def plot_change(change: xr.Dataset, path: str | Path | None = None) -> Figure:
    """Draw the ratio of the hot data to the reference, and the residuals of the fit.

    Args:
        change: What `compare` returned.
        path: Where to save the figure too. Its ending, such as .pdf, .png or .svg, is the format.
    """
    if not isinstance(change, xr.Dataset) or "reference" not in change:
        raise LatreconError("plot_change takes a result of latrecon.compare")
    found = ", ".join(f"{name} {quoted(change, name)}" for name in NAMES)
    poor = "" if change["status"].item() == "ok" else " (poor fit)"
    sheet = style.Sheet(
        f"Peak at {float(change['position']):.4g}: {found}{poor}",
        f"The reference comes from {change.attrs['reference_from']}. The line is the fit.",
    )
    change = change.sortby("point")
    t, time = change["point"], SYMBOLS["spectrum"].point
    ratio, residuals = sheet.row(2, 2.0, gap=0.65)
    ratio.axhline(1, color=style.GREY, linewidth=0.6)
    ratio.plot(t, change["predicted"] / change["reference"], color=style.colour(1), linewidth=1.0)
    ratio.errorbar(t, change["ratio"], change["ratio_error"], ls="", **style.series(0))
    style.label(ratio, time, "hot / reference")
    residuals.axhspan(-1, 1, color=style.GREY, alpha=0.15, lw=0)
    pulls = (change["mean"] - change["predicted"]) / change["error"]
    residuals.plot(t, pulls, ls="", **style.series(0))
    style.label(residuals, time, "(hot - fit) / error")
    return save_figure(sheet.finish(), path)
