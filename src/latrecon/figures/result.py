"""`plot`: the figure of what `reconstruct` returned."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import xarray as xr
from matplotlib.figure import Figure

from latrecon.analysis.wording import number, pdf_source
from latrecon.base.errors import LatreconError
from latrecon.figures.curves import Curve, curve_numbers, draw_curves
from latrecon.figures.export import Exhibit, save_figure
from latrecon.figures.style import Sheet

_NEEDED = {"x", "value", "lower", "upper", "point", "mean", "error", "predicted", "chi2", "status"}


def plot(
    results: xr.Dataset | Sequence[xr.Dataset] | Mapping[str, xr.Dataset],
    path: str | Path | None = None,
) -> Figure:
    """Draw one result or several, each with its bands, above the data and the residuals.

    A mapping gives the panels their titles. With `path`, the figure is also saved there.
    """
    listed = [results] if isinstance(results, xr.Dataset) else results
    datasets = list(listed.values() if isinstance(listed, Mapping) else listed)
    if not datasets or not all(
        isinstance(result, xr.Dataset) and set(result.variables) >= _NEEDED for result in datasets
    ):
        raise LatreconError("plot takes a result of latrecon.reconstruct, or a list of them")
    if len({result.attrs["family"] for result in datasets}) > 1:
        raise LatreconError("a PDF and a spectrum have different axes; plot them separately")
    names = list(listed) if isinstance(listed, Mapping) else [r.attrs["method"] for r in datasets]
    curves = [_curve(str(names[i]), i, result) for i, result in enumerate(datasets)]
    figure = _draw(curves, datasets[0])
    if path is not None:
        save_figure(figure, path)
    return figure


def comparison(results: Mapping[str, xr.Dataset], window: tuple[float, float] | None) -> Exhibit:
    """A study's reconstructions of a user's data. A method that failed keeps an empty panel."""
    first = next(result for result in results.values() if "value" in result)
    blank = {
        key: np.full(first[key].shape, np.nan) for key in ("value", "lower", "upper", "predicted")
    }
    failed: Curve = replace(_curve("", 0, first), remark="failed", smeared=False, **blank)  # type: ignore[arg-type]
    curves = [
        _curve(label, i, result) if "value" in result else replace(failed, name=label, index=i)
        for i, (label, result) in enumerate(results.items())
    ]
    caption = (
        "Your data: each method's estimate with its 68% and 95% bands. Below are the data and "
        "each fit's residuals."
    )
    return Exhibit(_draw(curves, first, window), curve_numbers(curves), caption)


def _draw(
    curves: Sequence[Curve], first: xr.Dataset, window: tuple[float, float] | None = None
) -> Figure:
    units = {
        f"{key}_units": first[name].attrs.get("units")
        for key, name in (("x", "x"), ("f", "value"), ("point", "point"))
    }
    sheet = Sheet(note=pdf_source(first.attrs))
    return draw_curves(sheet, curves, first.attrs["family"], first.attrs | units, window)


def _curve(name: str, index: int, result: xr.Dataset) -> Curve:
    order = np.argsort(result["point"].values)
    status = str(result["status"].item())
    remark = f"χ² = {number(float(result['chi2']))}, N = {result.attrs.get('n_data', order.size)}"
    x, value, lower, upper = (result[key].values for key in ("x", "value", "lower", "upper"))
    points, mean, error, predicted = (
        result[key].values[order] for key in ("point", "mean", "error", "predicted")
    )
    return Curve(
        name + (" (smeared)" if result.attrs.get("smeared") else ""),
        index,
        *(x, value, lower, upper, points, mean, error, predicted),
        remark=remark if status == "ok" else f"{remark}\n{status.replace('_', ' ')}",
        smeared=bool(result.attrs.get("smeared")),
    )
