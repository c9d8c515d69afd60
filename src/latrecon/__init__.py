"""Reconstruct f from noisy integrals D_i = int K(t_i, x) f(x) dx."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from latrecon.errors import LatreconError
from latrecon.version import __version__

if TYPE_CHECKING:
    from latrecon.data import Data
    from latrecon.figures.result import plot
    from latrecon.figures.stability import plot_stability
    from latrecon.mock_data import mock
    from latrecon.readers import read
    from latrecon.result import reconstruct

# Imported on first use, so that `latrecon --help` and short jobs start at once.
_HOMES = {
    "Data": "latrecon.data",
    "mock": "latrecon.mock_data",
    "plot": "latrecon.figures.result",
    "plot_stability": "latrecon.figures.stability",
    "read": "latrecon.readers",
    "reconstruct": "latrecon.result",
}

__all__ = [
    "Data",
    "LatreconError",
    "__version__",
    "mock",
    "plot",
    "plot_stability",
    "read",
    "reconstruct",
]


def __getattr__(name: str) -> Any:
    if name == "derived":
        return import_module("latrecon.derived")
    if name not in _HOMES:
        raise AttributeError(f"module 'latrecon' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)


def __dir__() -> list[str]:
    return __all__
