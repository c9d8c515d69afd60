"""The classes of the kernels, for users' own scenarios and kernels: `Laplace()`, `Kernel`."""

from typing import Any

from latrecon.problem import kernels


def __getattr__(name: str) -> Any:
    if name.startswith("_"):
        raise AttributeError(name)
    return getattr(kernels, name)
