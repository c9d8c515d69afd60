"""Quantities derived from a result, with errors that respect its correlations.

Each quantity is recomputed on the result's `draws` (statistical error) and `variants`
(systematic error). Posterior draws hold both, and `noise_draws` tells them apart. Integrals
run over the result's grid.
"""

from typing import TYPE_CHECKING

from latrecon.base.lazy import exported

if TYPE_CHECKING:
    from latrecon.derived.integrals import moments, smear
    from latrecon.derived.peak_parameters import peaks, potential
    from latrecon.derived.transport_coefficient import transport

__all__ = ["moments", "peaks", "potential", "smear", "transport"]
__getattr__ = exported(
    __name__,
    {
        "integrals": ("moments", "smear"),
        "peak_parameters": ("peaks", "potential"),
        "transport_coefficient": ("transport",),
    },
)
