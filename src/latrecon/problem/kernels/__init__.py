"""The kernels K(t, x), one to a file.

The kernel `some_name` is the class `SomeName` in some_name.py, and is imported when it is first
used. Files that start with an underscore hold what kernels share.
"""

import json
import pkgutil
import re
from collections.abc import Callable, Mapping, Sequence
from functools import cache
from importlib import import_module
from typing import Any

from latrecon.base.arrays import Array
from latrecon.base.errors import LatreconError, unknown_name
from latrecon.options import Spec, split_spec, validated
from latrecon.problem.kernels._base import (
    MAX_EXPONENT,
    SYMBOLS,
    Family,
    FiniteExtent,
    IoffeTime,
    Kernel,
    Symmetric,
)

__all__ = ["MAX_EXPONENT", "SYMBOLS", "Family", "FiniteExtent", "IoffeTime", "Kernel", "Symmetric"]

_Single = Spec | Kernel | Callable[..., Any]
KernelSpec = _Single | Sequence[_Single]


def names() -> list[str]:
    """The names of all kernels."""
    return [file.name for file in pkgutil.iter_modules(__path__) if not file.name.startswith("_")]


def _class_name(name: str) -> str:
    return name.title().replace("_", "")


@cache
def kernel_class(name: str) -> type[Kernel]:
    """The class of the kernel `name`. Its `model_fields` are the kernel's options."""
    if name.lower() not in names():
        raise LatreconError(unknown_name("kernel", name, names()))
    return getattr(import_module(f"{__name__}.{name.lower()}"), _class_name(name))


def load_kernel(spec: KernelSpec, x: Array | None = None) -> Kernel:
    """The kernel that `spec` describes.

    Args:
        spec: A name, a mapping with a "name" and options, a function K(t, x), or a kernel. A
            user's file is "FILE.py", "FILE.py:FUNCTION", or a mapping with the key "file". A
            list of these holds one for each set of joined data.
        x: The user's grid, which tells a kernel of their own where f lives.
    """
    if isinstance(spec, list | tuple) and spec:
        from latrecon.problem.kernels._joined import Joined

        kernels = tuple(load_kernel(one, x) for one in spec)
        return kernels[0] if len(kernels) == 1 else Joined(kernels=kernels)
    if not isinstance(spec, Kernel):
        name, values = _name_and_options(spec)
        spec = validated(kernel_class(name), values, f"kernel {name}")
    return spec if x is None else spec.for_grid(x)


def _name_and_options(spec: Any) -> tuple[str, dict[str, Any]]:
    if callable(spec):
        return "custom", {"function": spec}
    if isinstance(spec, Mapping) and "file" in spec:
        spec = {**spec, "name": "custom"}
    name, values = split_spec(spec, "kernel")
    if file := re.fullmatch(r"(.*\.py)(?::(\w+))?", name):
        return "custom", {"file": file[1], "function": file[2] or "kernel", **values}
    return name, values


def stored_kernel(attrs: Mapping[str, Any]) -> Kernel:
    """The kernel of a result with these `attrs`. A user's function is not stored with it."""
    name, options = attrs["kernel"], json.loads(attrs["kernel_options"])
    if name == "joined":
        return load_kernel([stored_kernel({**attrs, **one}) for one in options["kernels"]])
    if name not in names():
        # Nor is a user's class.
        name, options = "custom", {"function": name, "of": attrs["family"]}
    return kernel_class(name).restored(options)


def __getattr__(attribute: str) -> Any:
    """Serves `from latrecon.problem.kernels import Laplace`."""
    for name in names():
        if _class_name(name) == attribute:
            return kernel_class(name)
    raise AttributeError(f"module {__name__!r} has no attribute {attribute!r}")
