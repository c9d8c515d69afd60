"""A scenario or method of a study, loaded and checked."""

import json
from typing import Any, NamedTuple

from latrecon.options import BaseOptions
from latrecon.study.code_record import digest, files_named
from latrecon.study.entries import AxisValue

# The option through which the workflow hands a scenario what another rule has made for it.
TABLE = "table"


class Choice(NamedTuple):
    label: str
    name: str
    # What a job passes to the loader.
    spec: dict[str, Any]
    # The name with the options that differ from their defaults. Seeds follow from it.
    identity: str
    # The same for any two spellings of one choice.
    key: str
    families: tuple[str, ...]
    entry: int
    # The user's files that it names, and those that other rules make for it.
    files: list[str]
    inputs: list[str]


def choice(
    value: AxisValue, loaded: Any, families: tuple[str, ...], table: str | None = None
) -> Choice:
    """`loaded` is a Method or a Scenario, and `table` the output of a rule."""
    exclude = {TABLE} if table else set()
    options, file = plain(loaded.options, exclude=exclude), value.spec.get("file")
    changed = plain(loaded.options, exclude_defaults=True, exclude=exclude)
    identity = json.dumps([loaded.name, changed], sort_keys=True)
    return Choice(
        label=value.label,
        name=loaded.name,
        spec={**value.spec, TABLE: table} if table else value.spec,
        identity=identity,
        key=digest(identity, options, file, table)[:12],
        families=families,
        entry=value.entry,
        files=files_named([file, options]),
        inputs=[table] if table else [],
    )


def plain(options: BaseOptions, **selection: Any) -> dict[str, Any]:
    return options.model_dump(mode="json", by_alias=True, fallback=_plain_value, **selection)


def _plain_value(value: Any) -> Any:
    return (
        value.tolist() if hasattr(value, "tolist") else getattr(value, "__qualname__", str(value))
    )
