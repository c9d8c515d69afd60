"""From the words of a command line to the values that Python users would pass."""

import argparse
import re
from pathlib import Path
from typing import Any, Literal, get_args, get_origin

import numpy as np

from latrecon.base.arrays import Array
from latrecon.base.errors import LatreconError
from latrecon.problem.grids import MAX_GRID
from latrecon.problem.kernels import Kernel, load_kernel
from latrecon.readers import ReadOptions, read_numbers

_METAVARS = {
    "where": "COLUMN=VALUE",
    "cov_file": "FILE",
    "dataset": "NAME",
    "cov_columns": "COLUMNS",
    "skip_columns": "COLUMNS",
    "points": "POINTS",
}


def choices_of(annotation: Any) -> list[str]:
    if get_origin(annotation) is Literal:
        return [str(choice) for choice in get_args(annotation)]
    return [choice for part in get_args(annotation) for choice in choices_of(part)]


def add_read_flags(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("reading (a table of points, mean and error needs none)")
    for name, field in ReadOptions.model_fields.items():
        usual = "|".join(choices_of(field.annotation)) or ("COLUMN" if "column" in name else "N")
        group.add_argument(
            f"--{name.replace('_', '-')}",
            action="append" if name == "where" else "store",
            metavar=_METAVARS.get(name, usual),
            help=f"{field.description}{' May be repeated.' * (name == 'where')}".replace("`", ""),
        )


def read_options(args: argparse.Namespace) -> dict[str, Any]:
    given = {k: v for k, v in vars(args).items() if k in ReadOptions.model_fields and v is not None}
    if "where" in given:
        given["where"] = pairs(given["where"], "--where", "z=0.254")
    return given


def pairs(texts: list[str], flag: str, example: str) -> dict[str, str]:
    found: dict[str, str] = {}
    for text in texts:
        key, sign, value = (part.strip() for part in text.partition("="))
        if not (key and sign and value) or key in found:
            raise LatreconError(f"{flag} takes each key once, as in {example}, not {text!r}")
        found[key] = value
    return found


def numbers(texts: list[str], usage: str) -> list[float]:
    try:
        values = [float(text) for text in texts]
    except ValueError:
        raise LatreconError(usage) from None
    if not np.isfinite(values).all():
        raise LatreconError(usage)
    return values


def grid_of(text: str | None) -> Array | None:
    if text is None:
        return None
    if Path(text).is_file():
        return read_numbers(text)[:, 0]
    usage = f"--grid takes LOW:HIGH:SIZE, with 2 to {MAX_GRID} points, or a file, not {text!r}"
    values = numbers(re.split("[:,]", text), usage)
    if len(values) != 3 or values[2] % 1 or not 2 <= values[2] <= MAX_GRID:
        raise LatreconError(usage)
    return np.linspace(values[0], values[1], int(values[2]))


def energies_of(text: str | None) -> Array | None:
    if text is None:
        return None
    return np.unique(numbers(text.split(","), f"--at takes numbers, as in 0.3,0.5, not {text!r}"))


def method_of(text: str) -> dict[str, Any]:
    """`mem`, `mem:alpha=bryan,seed=1` or `mine.py:strength=2`. A value `@FILE` is a curve."""
    name, _, settings = text.partition(":")
    spec = {"name": Path(name).stem, "file": name} if name.endswith(".py") else {"name": name}
    # Commas inside brackets belong to a list.
    items = re.split(r",(?![^\[]*\])", settings) if settings else []
    given = pairs(items, "--method", "mem:alpha=bryan")
    return {key: _value(value) for key, value in given.items()} | spec


def _value(text: str) -> Any:
    if text.startswith("@"):
        rows = read_numbers(text[1:])
        return rows[:, 0] if rows.shape[1] == 1 else rows
    if text.startswith("[") and text.endswith("]"):
        return [_value(item.strip()) for item in text[1:-1].split(",") if item.strip()]
    for convert in (int, float):
        try:
            return convert(text)
        except ValueError:
            continue
    return {"true": True, "false": False, "none": None}.get(text.lower(), text)


def kernel_of(args: argparse.Namespace) -> Kernel:
    given = {"extent": args.extent, "fold": args.fold, "support": args.support, "of": args.family}
    given["constant"] = getattr(args, "constant", None)
    spec = {key: value for key, value in given.items() if value is not None}
    try:
        return load_kernel({"name": args.kernel, **spec})
    except LatreconError as error:
        flags = "--extent, --fold, --constant, --support and --family set a kernel's options"
        raise LatreconError(f"{error} ({flags})") from None
