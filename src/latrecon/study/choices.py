"""A scenario, method or noise model of a study, checked and with its fingerprint."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any, NamedTuple

from latrecon.options import BaseOptions
from latrecon.study.fingerprint import Source, digest, files_named, source_of

# The option through which the workflow hands a scenario the curves from LHAPDF.
TABLE = "table"


class Choice(NamedTuple):
    label: str
    name: str
    # What a job passes to the loader.
    spec: dict[str, Any]
    # The name with the options that differ from their defaults. Seeds follow from it.
    identity: str
    key: str
    sources: tuple[Source, ...]
    families: tuple[str, ...]
    entry: int
    # Files that other rules make for it.
    inputs: tuple[str, ...]


def choice(
    label: str,
    spec: dict[str, Any],
    loaded: Any,
    families: tuple[str, ...],
    entry: int,
    table: str | None = None,
) -> Choice:
    """`loaded` is a Method or a Scenario, and `table` a path that holds its own fingerprint."""
    options = plain(loaded.options, exclude={TABLE} if table else set())
    root = str(Path(spec["file"]).resolve()) if "file" in spec else loaded.module.__name__
    roots = [root, *(str(path.resolve()) for path in files_named(options))]
    sources = tuple(source_of(root) for root in roots)
    changed = plain(loaded.options, exclude_defaults=True, exclude={TABLE} if table else set())
    return Choice(
        label=label,
        name=loaded.name,
        spec={**spec, TABLE: table} if table else spec,
        identity=json.dumps([loaded.name, changed], sort_keys=True),
        key=digest(loaded.name, options, [source.digest for source in sources], table),
        sources=sources,
        families=families,
        entry=entry,
        inputs=(table,) if table else (),
    )


def plain(options: BaseOptions, **selection: Any) -> dict[str, Any]:
    return options.model_dump(mode="json", by_alias=True, fallback=_plain_value, **selection)


def _plain_value(value: Any) -> Any:
    return (
        value.tolist() if hasattr(value, "tolist") else getattr(value, "__qualname__", str(value))
    )


def watched(sources: Iterable[Source]) -> dict[str, Any]:
    """What `task.refuse_edits` checks."""
    return {source.root: (source.digest, source.modified) for source in sources}
