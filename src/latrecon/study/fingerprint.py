"""Fingerprints of all that a result depends on. They go into the paths of intermediate files.

Code counts by its syntax tree, without comments or docstrings, followed through its imports.
Installed libraries count by version, and data files by content.
"""

import ast
import hashlib
import importlib.metadata
import importlib.util
import json
import re
import sys
from collections.abc import Iterator, Mapping
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import latrecon
from latrecon.errors import LatreconError

PACKAGE = Path(latrecon.__file__).resolve().parent
# A new line in one of these tables changes no result.
TABLES = {"NAMES", "RECOMMENDED", "_HOMES", "__all__", "__version__"}
# Functions that import a module by name, and the package in which they look.
LOADERS = {"load_method": "methods", "load_scenario": "scenarios"}


def digest(*parts: Any) -> str:
    text = json.dumps(parts, sort_keys=True, default=str)
    return hashlib.sha256(text.encode()).hexdigest()[:16]


@cache
def file_digest(path: Path) -> str:
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()[:16]


def files_named(value: Any, folder: Path = Path()) -> list[Path]:
    """The existing files that the strings in `value` name."""
    if isinstance(value, Mapping):
        value = list(value.values())
    if isinstance(value, list):
        return [path for item in value for path in files_named(item, folder)]
    if not isinstance(value, str) or not 0 < len(value) < 4096:
        return []
    try:
        path = folder / Path(value).expanduser()
        return [path] if path.is_file() else []
    except (OSError, ValueError, RuntimeError):
        return []


class Source(NamedTuple):
    root: str
    digest: str
    # The time of each file's last change, by which a job sees cheaply that none was edited.
    modified: dict[str, int]
    libraries: dict[str, str]


@cache
def source_of(root: str) -> Source:
    """`root` is a module of the package, or the absolute path of a user's code or data."""
    if Path(root).is_absolute() and not root.endswith(".py"):
        return Source(root, file_digest(Path(root)), _modified([Path(root)]), {})
    pending = [Path(root)] if Path(root).is_absolute() else _files_of(root, PACKAGE)
    modules: dict[Path, _Module] = {}
    while pending:
        path = pending.pop()
        if path not in modules:
            modules[path] = _module(path)
            pending += modules[path].imports
    data = {path for module in modules.values() for path in module.data}
    names = sorted({name for module in modules.values() for name in module.libraries})
    libraries = {name: _version(name) for name in names}
    contents = [module.digest for module in modules.values()] + [file_digest(p) for p in data]
    return Source(
        root, digest(sorted(contents), libraries), _modified([*modules, *data]), libraries
    )


def command_digest(package: str) -> str:
    """Of `python -m latrecon.PACKAGE`, with the templates and styles in its folder."""
    files = sorted(path for path in (PACKAGE / package).rglob("*") if path.is_file())
    others = [file_digest(path) for path in files if path.suffix not in (".py", ".pyc")]
    return digest(source_of(f"latrecon.{package}.__main__").digest, others)


def _modified(paths: list[Path]) -> dict[str, int]:
    return {str(path): path.stat().st_mtime_ns for path in paths}


class _Module(NamedTuple):
    digest: str
    imports: list[Path]
    libraries: set[str]
    data: list[Path]


@cache
def _module(path: Path) -> _Module:
    inside = path.is_relative_to(PACKAGE)
    try:
        tree = _Essentials(inside).visit(ast.parse(path.read_bytes(), path))
    except SyntaxError as error:
        raise LatreconError(f"{path}, line {error.lineno}: {error.msg}") from error
    nodes = list(ast.walk(tree))
    imports, libraries = [], set()
    for name in _imported(nodes, path):
        top = name.partition(".")[0]
        if top not in sys.stdlib_module_names:
            files = _files_of(name, path.parent)
            imports += files
            if not files:
                libraries.add(top)
    texts = [node.value for node in nodes if isinstance(node, ast.Constant)]
    data = files_named(texts, path.parent) + ([] if inside else files_named(texts))
    data = [file.resolve() for file in data if not (inside and file.suffix == ".py")]
    return _Module(digest(ast.dump(tree)), imports, libraries, data)


class _Essentials(ast.NodeTransformer):
    """Drops what cannot change a result."""

    def __init__(self, inside_package: bool) -> None:
        self.tables = TABLES if inside_package else set()

    def visit_Expr(self, node: ast.Expr) -> ast.AST | None:
        return None if isinstance(node.value, ast.Constant) else node

    def visit_If(self, node: ast.If) -> ast.AST | None:
        typing_only = _last_name(node.test) == "TYPE_CHECKING" and not node.orelse
        return None if typing_only else self.generic_visit(node)

    def visit_Assign(self, node: ast.Assign) -> ast.AST | None:
        return None if node.col_offset == 0 and _last_name(node.targets[0]) in self.tables else node


def _last_name(node: ast.AST) -> str:
    return getattr(node, "id", None) or getattr(node, "attr", "")


def _imported(nodes: list[ast.AST], path: Path) -> Iterator[str]:
    """Dotted names, which may end in something that a module defines."""
    for node in nodes:
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            home = [*_package_of(path, node.level), *filter(None, [node.module])]
            yield from (".".join([*home, alias.name]) for alias in node.names)
        elif isinstance(node, ast.Attribute) and _last_name(node.value) == "latrecon":
            yield f"latrecon.{node.attr}"
        elif isinstance(node, ast.Call) and node.args:
            function, named = _last_name(node.func), _literal_name(node.args[0])
            if function == "import_module" and named:
                yield named
            # The jobs load whatever the plan gives them, and the plan tracks that itself.
            elif function in LOADERS and not path.is_relative_to(PACKAGE / "study"):
                package = LOADERS[function]
                every = (file.stem for file in (PACKAGE / package).glob("*.py"))
                yield from (f"latrecon.{package}.{name}" for name in ([named] if named else every))


def _package_of(path: Path, level: int) -> list[str]:
    folders = path.parents[level - 1 :] if level else ()
    depth = next((i for i, f in enumerate(folders) if not (f / "__init__.py").exists()), 0)
    return [folder.name for folder in reversed(folders[:depth])]


def _literal_name(node: ast.expr) -> str | None:
    if isinstance(node, ast.Dict):
        pairs = zip(node.keys, node.values, strict=True)
        node = next((value for key, value in pairs if key and _literal_name(key) == "name"), node)
    return node.value if isinstance(node, ast.Constant) and isinstance(node.value, str) else None


def _files_of(name: str, beside: Path) -> list[Path]:
    """The source files that importing `name` runs; none for an installed library."""
    top, *rest = name.split(".")
    if top == "latrecon" and rest and rest[0] in latrecon._HOMES:
        top, *rest = latrecon._HOMES[rest[0]].split(".")
    place = PACKAGE if top == "latrecon" else _local_home(top, beside)
    files = []
    for part in [*rest, ""]:
        if place is not None:
            files += [f for f in (place / "__init__.py", Path(f"{place}.py")) if f.is_file()]
            place = place / part
    return files


@cache
def _local_home(top: str, beside: Path) -> Path | None:
    """The path, less any .py, of a module that is the user's own and so has no useful version."""
    found = importlib.util.find_spec(top) if top.isidentifier() else None
    if found is None:
        return None if beside.is_relative_to(PACKAGE) else beside / top
    home = Path(next(iter(found.submodule_search_locations or []), found.origin or "")).resolve()
    installed = any(re.fullmatch("(site|dist)-packages", part) for part in home.parts)
    return None if installed else home.with_suffix("")


@cache
def _version(module: str) -> str:
    try:
        return importlib.metadata.version(module)
    except importlib.metadata.PackageNotFoundError:
        if not module.isidentifier() or importlib.util.find_spec(module) is None:
            return "absent"
    distributions = importlib.metadata.packages_distributions().get(module, [])
    return ", ".join(importlib.metadata.version(name) for name in sorted(set(distributions)))
