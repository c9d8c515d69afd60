"""What `latrecon reconstruct` prints."""

from math import floor, isfinite, log10
from pathlib import Path

import xarray as xr

from latrecon import derived
from latrecon.data import Data

_MAX_PEAKS = 8


def with_error(value: float, error: float) -> str:
    """0.41620(12), 12.3(1.4) or 1.50(20)e-07."""
    if not (isfinite(value) and isfinite(error) and error > 1e-8 * abs(value)):
        return f"{value:.5g}"
    error = float(f"{error:.1e}")
    power = floor(log10(max(abs(value), error)))
    if not -4 <= power <= 4 or error >= 100:
        return f"{with_error(value / 10.0**power, error / 10.0**power)}e{power:+03d}"
    decimals = 1 - floor(log10(error))
    digits = f"{error:.1f}" if 1 <= error < 10 else f"{error * 10**decimals:.0f}"
    return f"{value:.{decimals}f}({digits})"


def of_data(path: Path, data: Data) -> str:
    kind = "independent" if data.correlation is None else "correlated"
    text = f"{path}: {len(data)} {kind} points on [{data.points[0]:g}, {data.points[-1]:g}]"
    if "points_are" in data.attrs:
        text += " (numbered from 0, as the file gives none)"
    return text + (f", from {data.n_samples} samples" if data.n_samples else "")


def of_problem(result: xr.Dataset) -> str:
    x, attrs = result["x"].values, result.attrs
    text = f"kernel {attrs['kernel']}, grid of {x.size} points on [{x[0]:.4g}, {x[-1]:.4g}]"
    if attrs["n_data"] < result.sizes["point"]:
        text += f", data folded to {attrs['n_data']} points"
    if attrs["covariance_treatment"] != "none":
        text += f"\ncovariance: {attrs['covariance_treatment']}"
    return text


def of_result(label: str, result: xr.Dataset) -> str:
    fit = f"chi^2 = {float(result['chi2']):.3g} for {result.attrs['n_data']} points"
    lines = [f"{label}: {fit}, status {result['status'].item()}"]
    if result.attrs.get("equals_default_model"):
        lines.append("  the default model fits the data as it is, and is the answer")
    if result.attrs["smeared"]:
        lines.append("  the curve is a smeared f, and these figures describe that curve")
    lines += _moments(result) if result.attrs["family"] == "pdf" else _peaks(result)
    return "\n".join(lines)


def _moments(result: xr.Dataset) -> list[str]:
    found = derived.moments(result, (0, 1, 2, 3))
    return [
        f"  int x^{order:g} f dx = {with_error(value, error)}"
        for order, value, error in zip(
            *(found[name].values for name in ("order", "value", "error")), strict=True
        )
    ]


def _peaks(result: xr.Dataset) -> list[str]:
    found = derived.peaks(result)
    count = found.sizes["peak"]
    if not count:
        return ["  the data show no peak"]
    names = ("position", "width", "weight")
    rows = [["peak at", "half width", "weight"]] + [
        [with_error(float(found[name][i]), float(found[f"{name}_error"][i])) for name in names]
        for i in range(min(count, _MAX_PEAKS))
    ]
    lines = ["  " + "".join(f"{cell:<17} " for cell in row).rstrip() for row in rows]
    return lines + [f"  and {count - _MAX_PEAKS} more"] * (count > _MAX_PEAKS)
