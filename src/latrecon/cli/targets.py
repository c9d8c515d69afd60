"""The check, made before any work, that outputs can be written and destroy nothing."""

import os
from collections.abc import Iterable
from pathlib import Path

from latrecon.base.errors import LatreconError


def require_writable(paths: Iterable[Path], force: bool, inputs: Iterable[Path] = ()) -> None:
    sources = {path.resolve() for path in inputs}
    for path in paths:
        if path.resolve() in sources:
            raise LatreconError(f"{path} is an input; choose another name for the output")
        if path.is_dir():
            raise LatreconError(f"{path} is a folder; name a file")
        if path.exists() and not force:
            raise LatreconError(f"{path} exists; choose another name, or replace it with --force")
        folder = next(parent for parent in path.absolute().parents if parent.exists())
        if not folder.is_dir() or not os.access(folder, os.W_OK):
            raise LatreconError(f"cannot write {path}: {folder} is not a writable folder")
