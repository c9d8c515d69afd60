"""The axes along which a study varies its mock data. A setting maps each name to one value."""

from collections.abc import Mapping
from typing import Any

Setting = Mapping[str, Any]

# In the order of the dimensions of summary.nc, with their attributes there.
SETTINGS = {
    "nu_max": {"long_name": "largest Ioffe time", "units": "1"},
    "n_points": {"long_name": "number of data points", "units": "1"},
    "noise": {"long_name": "size of the noise"},
}
# Those that exact data depend on.
EXACT_SETTINGS = tuple(name for name in SETTINGS if name != "noise")
# Those that each family of kernel ignores. A spectrum has its own range of times.
IGNORED = {"pdf": (), "spectrum": ("nu_max",)}
