"""`plot`: the figure of what `reconstruct` returned."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
import xarray as xr
from matplotlib.figure import Figure

from latrecon.errors import LatreconError
from latrecon.figures.curves import Curve, draw_curves
from latrecon.figures.export import save_figure
from latrecon.figures.style import Sheet
from latrecon.wording import number, pdf_source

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
    first = datasets[0]
    units = {
        f"{key}_units": first[name].attrs.get("units")
        for key, name in (("x", "x"), ("f", "value"), ("point", "point"))
    }
    figure = draw_curves(Sheet(note=pdf_source(first.attrs)), curves, first.attrs["family"], units)
    if path is not None:
        save_figure(figure, path)
    return figure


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
