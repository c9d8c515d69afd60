"""The tables that LHAPDF makes for PDF scenarios, and the sets that must be downloaded first."""

import json
import subprocess
import sys
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import NamedTuple

from latrecon.errors import LatreconError
from latrecon.scenarios import lhapdf_extract, load_scenario
from latrecon.scenarios.lhapdf_sets import OFFICIAL_URL, find_set
from latrecon.scenarios.pdf_sets import EMBEDDED, PdfOptions
from latrecon.study.choices import TABLE, Choice, choice, plain
from latrecon.study.config import Pdf
from latrecon.study.config_files import workflow_folder
from latrecon.study.entries import Variant
from latrecon.study.fingerprint import digest, file_digest, source_of
from latrecon.study.layout import DOWNLOADS, WORK

SCRIPT = lhapdf_extract.__file__
_ASK_LHAPDF = (
    "import json, lhapdf; lhapdf.setVerbosity(0); "
    "print(json.dumps([lhapdf.version(), lhapdf.paths()]))"
)


class Table(NamedTuple):
    set: str
    members: str
    scale_gev: float
    # The folder that holds the set's folder.
    search: str
    # The set's folder where it must be downloaded, and else nothing.
    inputs: list[str]
    python: str


class PdfTables:
    def __init__(self) -> None:
        self.tables: dict[str, Table] = {}
        # The address that each missing set is downloaded from.
        self.urls: dict[str, str] = {}

    def scenario(self, variant: Variant, pdf: Pdf) -> Choice:
        """The scenario. A PDF takes its set from `pdf`, unless it names a set or table itself."""
        spec, table = variant.spec, None
        given = plain(pdf, include={"set", "members", "scale_gev"}, exclude_none=True)
        if not spec.keys() & {"set", TABLE} and _takes_pdf(spec):
            spec = {"name": spec["name"], **given, **spec}
        loaded = load_scenario(spec)
        options = loaded.options
        if isinstance(options, PdfOptions) and options.set != EMBEDDED and options.table is None:
            table = self._table(options, pdf)
        return choice(variant.label, spec, loaded, (loaded.family,), variant.entry, table)

    def _table(self, options: PdfOptions, pdf: Pdf) -> str:
        python, version, paths = _own_lhapdf(pdf.python)
        name, folder = options.set, find_set(options.set, paths)
        if folder is None:
            self.urls[name] = pdf.url or OFFICIAL_URL
            search, inputs, content = DOWNLOADS, [f"{DOWNLOADS}/{name}"], None
        else:
            search, inputs, content = str(folder.parent), [], _set_digest(folder)
        key = digest(options.members, options.scale_gev, content, _extractor(), version)
        path = f"{WORK}/pdf/{name}-{key}.npz"
        self.tables[path] = Table(name, options.members, options.scale_gev, search, inputs, python)
        return path


def _takes_pdf(spec: dict) -> bool:
    # These two are valid only once the set is known.
    rest = {key: value for key, value in spec.items() if key not in ("members", "scale_gev")}
    try:
        return isinstance(load_scenario(rest).options, PdfOptions)
    except LatreconError:
        return False


@cache
def _own_lhapdf(chosen: str | None) -> tuple[str, str, list[str]]:
    """The Python to use outside conda, and the version and search paths of its LHAPDF."""
    for python in [chosen] if chosen else [sys.executable, "python3"]:
        with suppress(OSError, subprocess.CalledProcessError):
            done = subprocess.run([python, "-c", _ASK_LHAPDF], capture_output=True, check=True)
            version, paths = json.loads(done.stdout.splitlines()[-1])
            return python, version, paths
    if chosen:
        raise LatreconError(f"pdf: python = {chosen!r} is not a Python that can import lhapdf")
    return sys.executable, "", []


@cache
def _set_digest(folder: Path) -> str:
    return digest([file_digest(path) for path in sorted(folder.glob(f"{folder.name}[._]*"))])


@cache
def _extractor() -> str:
    environment = file_digest(workflow_folder() / "envs" / "lhapdf.yaml")
    return digest(source_of(lhapdf_extract.__name__).digest, environment)
