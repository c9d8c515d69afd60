"""From a result back to the estimate that it holds."""

import xarray as xr

from latrecon.estimate import PEAK_COLUMNS, Estimate

_CURVES = (
    "value",
    "stat",
    "syst",
    "draws",
    "noise_draws",
    "variants",
    "scale_variants",
    "artefact_shifts",
)


def stored_estimate(result: xr.Dataset) -> Estimate:
    """Its curves and peaks, with the result's attributes as the diagnostics."""
    curves = {name: result[name].values for name in _CURVES if name in result}
    table = {name: (("peak",), result[name].values) for name in PEAK_COLUMNS if name in result}
    return Estimate(**curves, extras=table, diagnostics=dict(result.attrs))  # type: ignore[arg-type]
