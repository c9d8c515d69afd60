"""Names that a package imports on first use, so that the command and short jobs start at once."""

from collections.abc import Callable
from importlib import import_module
from typing import Any


def exported(package: str, homes: dict[str, tuple[str, ...]]) -> Callable[[str], Any]:
    """A package's `__getattr__`. `homes` lists the names in each module, or none for itself."""

    def find(name: str) -> Any:
        for home, names in homes.items():
            if name in (names or (home,)):
                module = import_module(f"{package}.{home}")
                return getattr(module, name) if names else module
        raise AttributeError(f"module {package!r} has no attribute {name!r}")

    return find
