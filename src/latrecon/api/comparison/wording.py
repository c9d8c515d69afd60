"""A comparison in plain words."""

import xarray as xr

from latrecon.base.notation import with_error

# A lower p-value counts as a change.
_CHANGED = 0.05
# For each quantity: its value if nothing changed, and the words for a fall and for a rise.
_VERDICTS = {
    "shift": (0, "the peak has moved down", "the peak has moved up"),
    "broadening": (0, "", "the peak has broadened"),
    "survival": (1, "the peak has lost weight", "the peak has gained weight"),
}


def quoted(change: xr.Dataset, name: str) -> str:
    """Such as 0.0301(12)."""
    return with_error(float(change[name]), float(change[f"{name}_error"]))


def described(change: xr.Dataset) -> str:
    """What `compare` found, as a few lines."""
    low, high = change["window"].values
    beside = "above it" if change.attrs["below"] == "empty" else "on both sides"
    lines = [
        f"The cold peak lies at {float(change['position']):.5g}, within [{low:.3g}, {high:.3g}]. "
        f"The spectrum may change freely {beside}."
    ]
    for name, (unchanged, fall, rise) in _VERDICTS.items():
        low, high = change[f"{name}_range"].values
        verdict = fall if high < unchanged else rise if low > unchanged else "no change is seen"
        ends = f"{low:.4g} to {high:.4g} at 95%"
        lines.append(f"  {name:<11}{quoted(change, name):<15} {ends}: {verdict}")
    if change["survival_range"][0] == 0:
        lines.append("  The hot data do not need this peak, so its shift and broadening are open.")
    p, of_peak = float(change["p_value"]), float(change["peak_p_value"])
    verdict = "The spectrum has changed" if p < _CHANGED else "One spectrum fits both sets"
    lines.append(
        f"{verdict}: p = {p:.2g} for no change at all, and {of_peak:.2g} for none in the peak."
    )
    last = change.isel(point=int(change["point"].values.argmax()))
    lines.append(
        f"At t = {float(last['point']):g} the hot data are {quoted(last, 'ratio')} times the "
        f"reference, which comes from {change.attrs['reference_from']}."
    )
    if "closure_draws" in change:
        lines.append(
            f"Closure test, {int(change['closure_draws'])} draws: an unchanged spectrum shows a "
            f"shift or broadening in {float(change['closure_false_rate']):.0%}, and a shift of "
            f"{float(change['closure_least_shift']):.2g} is seen in "
            f"{float(change['closure_seen_rate']):.0%}."
        )
    return "\n".join(lines)
