"""q(x) and x q(x), above Ioffe-time data that are coloured by z, with the fit through them."""

from collections.abc import Iterator, Sequence
from copy import copy
from typing import Any

import numpy as np
import xarray as xr
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import ListedColormap, Normalize
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from latrecon.base.arrays import Array
from latrecon.figures import style
from latrecon.figures.curves import (
    LARGEST_RESIDUAL,
    Curve,
    draw_estimate,
    draw_key,
    frame_pdf,
    hold,
)
from latrecon.figures.reference import Reference
from latrecon.problem.kernels import Kernel, stored_kernel
from latrecon.problem.labels import PART, SET, labels_at, subdivided

HEIGHT = 1.8
# The palest end of viridis is hard to see on white.
COLOUR_MAP = ListedColormap(colormaps["viridis"](np.linspace(0, 0.88, 128)))
# Enough for a smooth curve over the Ioffe times that lattices reach.
CURVE_POINTS = 40
# Rows that agree in these labels lie on one curve.
_CURVE_LABELS = ("z", "a", SET, PART)
_PART_NAMES = {"re": "Re M", "im": "Im M", "": "M"}


def has_z(result: xr.Dataset) -> bool:
    """Whether these are Ioffe-time data with a number z for each row."""
    if result.attrs["family"] != "pdf" or "z" not in result.coords:
        return False
    return result["z"].dtype.kind == "f" and bool(np.isfinite(result["z"]).all())


def draw_ioffe_time(
    sheet: style.Sheet,
    curves: Sequence[Curve],
    results: Sequence[xr.Dataset],
    reference: Reference | None,
) -> Figure:
    """For each result a row of q(x) and x q(x), and one of data and residuals for each part."""
    for curve, result in zip(curves, results, strict=True):
        kernel = stored_kernel(result.attrs)
        _distribution(sheet, curve, kernel, reference)
        labels = {name: result[name].values for name in _CURVE_LABELS if name in result.coords}
        parts = labels.get(PART, np.full(result.sizes["point"], getattr(kernel, PART, "")))
        for part in sorted(set(parts), reverse=True):
            rows = np.flatnonzero(parts == part)
            _fit(sheet, result.isel(point=rows), kernel.for_labels(labels_at(labels, rows)), part)
    return sheet.finish()


def _distribution(
    sheet: style.Sheet, curve: Curve, kernel: Kernel, reference: Reference | None
) -> None:
    panels = sheet.row(2, HEIGHT, gap=0.55, above=0.42)
    x, weighted = curve.x, copy(curve)
    weighted.value, weighted.lower, weighted.upper = (
        x * one for one in (curve.value, curve.lower, curve.upper)
    )
    weighted.remark = ""
    frame_pdf(panels[0], curve, None)
    panels[1].set_xlim(panels[0].get_xlim())
    shown = [weighted.value, weighted.lower[-1], weighted.upper[-1]]
    if reference is not None:
        shown.append(reference.x * reference.value)
    hold(panels[1], np.concatenate(shown))
    for power, (axes, one) in enumerate(zip(panels, (curve, weighted), strict=True)):
        axes.axhline(0, color="0.8", linewidth=0.5, zorder=0)
        draw_estimate(axes, one)
        if reference is not None:
            value, error = reference.x**power * np.array([reference.value, reference.error])
            axes.fill_between(reference.x, value - error, value + error, color="k", alpha=0.2, lw=0)
            axes.plot(reference.x, value, "k--", linewidth=0.8)
        name = "x " * power + kernel.symbols.f
        style.label(axes, kernel.symbols.x, name, style.shorten(curve.name, 54))
    other = None if reference is None else style.shorten(reference.name, 70)
    draw_key(panels[0], [curve], 1 + 0.19 / HEIGHT, other)


def _fit(sheet: style.Sheet, result: xr.Dataset, kernel: Kernel, part: str) -> None:
    """`result` has the rows of one part, and `kernel` their labels."""
    data, residuals = sheet.row(2, HEIGHT, gap=0.5, right=0.7)
    points, mean, error, predicted = (
        result[name].values for name in ("point", "mean", "error", "predicted")
    )
    coloured = has_z(result)
    z = np.abs(result["z"].values) if coloured else np.zeros(points.size)
    scale = ScalarMappable(Normalize(0, z.max() or 1), COLOUR_MAP)
    ensembles, names = _ensembles(kernel, points.size)
    pulls = (predicted - mean) / np.where(error > 0, error, np.nan)
    for rows in _curves(kernel, points):
        look: dict[str, Any] = {"color": scale.to_rgba(z[rows[0]])}
        marker = style.series(ensembles[rows[0]])["marker"]
        dots = {"marker": marker, "markersize": 2.6, "linestyle": "", **look}
        data.errorbar(points[rows], mean[rows], error[rows], elinewidth=0.7, **dots)
        # A smeared estimate is not meant to reproduce the data.
        if not result.attrs.get("smeared"):
            data.plot(*fitted_curve(result, kernel, rows), linewidth=0.7, **look)
            residuals.plot(
                points[rows], pulls[rows].clip(-LARGEST_RESIDUAL, LARGEST_RESIDUAL), **dots
            )
    style.label(data, kernel.symbols.point, _PART_NAMES[part], "data and fit")
    _frame_residuals(residuals, pulls, kernel.symbols.point)
    if len(names) > 1:
        shapes = (style.series(number)["marker"] for number in range(len(names)))
        marks = [Line2D([], [], color="k", marker=shape, markersize=3, ls="") for shape in shapes]
        style.legend(data, marks, names, loc="lower right" if part == "im" else "lower left")
    if coloured:
        bar = sheet.figure.colorbar(scale, residuals.inset_axes((1.04, 0, 0.04, 1)))
        bar.ax.tick_params(labelsize=style.SMALL["fontsize"], length=2)
        bar.set_label("z [fm]" if kernel.matched else "z", **style.TEXT)


def _frame_residuals(axes: Axes, pulls: Array, point_name: str) -> None:
    largest = np.nan_to_num(np.abs(pulls)).max()
    reach = 1.1 * np.clip(largest, 2.7, LARGEST_RESIDUAL)
    axes.axhspan(-1, 1, color="0.9", linewidth=0, zorder=0)
    axes.set_ylim(-reach, reach)
    cut = f", cut at ±{LARGEST_RESIDUAL}" if largest > LARGEST_RESIDUAL else ""
    style.label(axes, point_name, title=f"(fit \N{MINUS SIGN} data) / error{cut}")


def _ensembles(kernel: Kernel, size: int) -> tuple[np.ndarray, list[str]]:
    """The number of each row's ensemble, and their names: by spacing, or else by set."""
    for name, words in (("a", "a = {}"), (SET, "set {}")):
        if name in kernel.labels:
            values, index = np.unique(kernel.labels[name], return_inverse=True)
            if values.size > 1:
                return index, [words.format(value) for value in values]
    return np.zeros(size, int), []


def _curves(kernel: Kernel, points: Array) -> Iterator[np.ndarray]:
    """The rows of each curve, in the order of their points."""
    rank = subdivided(np.zeros(points.size, int), kernel.labels)
    for number in np.unique(rank):
        rows = np.flatnonzero(rank == number)
        yield rows[np.argsort(points[rows])]


def fitted_curve(result: xr.Dataset, kernel: Kernel, rows: np.ndarray) -> tuple[Array, Array]:
    """Ioffe times, and the fit there, for `rows` that share their labels and are in order.

    The kernel gives the share of q(x) at any time. The artefacts, which are small and known at the
    data alone, are interpolated between them, and vanish at 0.
    """
    points, predicted = (result[name].values[rows] for name in ("point", "predicted"))
    x, weight = result["x"].values, result["weight"].values
    whole = kernel.domain is not None and np.isclose(weight.sum(), np.ptp(kernel.domain))
    # A result does not store a user's function, nor f beyond a user's grid.
    if not whole or result.attrs["kernel"] in ("custom", "joined"):
        return points, predicted
    ends = min(points[0], 0), max(points[-1], 0)
    times, first = np.unique(
        np.r_[0, points, np.linspace(*ends, CURVE_POINTS)], return_inverse=True
    )
    smooth = kernel.take(np.full(times.size, rows[0]))(times, x) @ (result["value"].values * weight)
    known, index = np.unique(first[: points.size + 1], return_index=True)
    rest = np.r_[0, predicted - smooth[first[1 : points.size + 1]]][index]
    return times, smooth + np.interp(times, times[known], rest)
