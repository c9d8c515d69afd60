"""The transport coefficient: rho/omega at 0, which is f(0) under the bosonic kernel."""

import numpy as np
import xarray as xr

from latrecon.base.errors import LatreconError
from latrecon.problem.kernels import stored_kernel


def transport(result: xr.Dataset) -> xr.Dataset:
    """rho/omega at 0, as `value`, with its 68% and 95% intervals `lower` and `upper`.

    Posterior draws give their median. `bounds` and `hlt` give the smeared value, and state their
    `smearing_width`, which is 0 for any other method.

    Args:
        result: What `latrecon.reconstruct` returns for the bosonic kernel, on a grid that holds 0.
    """
    kernel = stored_kernel(result.attrs)
    if not kernel.even:
        raise LatreconError(
            f"f is not rho/omega under the {kernel.name} kernel, so it has no transport "
            "coefficient; reconstruct with the bosonic kernel"
        )
    if not has_origin(result):
        raise LatreconError("the transport coefficient is f at 0; use a grid that starts at 0")
    origin = result.isel(x=np.abs(result["x"].values).argmin(), drop=True)
    found = origin[["value", "lower", "upper"]].drop_attrs()
    if result.attrs.get("draws_are") == "posterior" and "draws" in result:
        # A rare pole at 0 would carry the mean far away.
        found["value"] = origin["draws"].median()
    return found.assign(smearing_width=result.attrs.get("smearing_width", 0.0))


def has_origin(result: xr.Dataset) -> bool:
    """Whether 0 is a centre of the smearing, or lies in a bin of the grid."""
    nearest = result.isel(x=np.abs(result["x"].values).argmin())
    # Half a bin, and a little for rounding.
    reach = 1e-9 if result.attrs["smeared"] else 0.501
    return bool(abs(nearest["x"]) <= reach * nearest["weight"])
