"""Reconstruct f from noisy integrals D_i = int K(t_i, x) f(x) dx."""

from typing import TYPE_CHECKING

from latrecon.base.errors import LatreconError
from latrecon.base.lazy import exported
from latrecon.base.version import __version__

if TYPE_CHECKING:
    from latrecon.api.comparison import compare
    from latrecon.api.mock_data import mock
    from latrecon.api.reconstruction import reconstruct
    from latrecon.api.result_files import write_replicas, write_table
    from latrecon.figures.change import plot_change
    from latrecon.figures.result import plot
    from latrecon.figures.stability import plot_stability
    from latrecon.problem.data import Data
    from latrecon.readers import read

__all__ = [
    "Data",
    "LatreconError",
    "__version__",
    "compare",
    "mock",
    "plot",
    "plot_change",
    "plot_stability",
    "read",
    "reconstruct",
    "write_replicas",
    "write_table",
]
__getattr__ = exported(
    __name__,
    {
        "api.comparison": ("compare",),
        "api.mock_data": ("mock",),
        "api.reconstruction": ("reconstruct",),
        "api.result_files": ("write_replicas", "write_table"),
        "derived": (),
        "figures.change": ("plot_change",),
        "figures.result": ("plot",),
        "figures.stability": ("plot_stability",),
        "problem.data": ("Data",),
        "readers": ("read",),
    },
)


def __dir__() -> list[str]:
    return __all__
