"""The tables that LHAPDF makes for PDF scenarios, and the sets that must be downloaded first."""

import json
import subprocess
import sys
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

from latrecon.base.errors import LatreconError
from latrecon.scenarios import Scenario, lhapdf_extract, load_scenario
from latrecon.scenarios.lhapdf_sets import OFFICIAL_URL, find_set
from latrecon.scenarios.pdf.sets import EMBEDDED, PdfOptions
from latrecon.study.choices import TABLE, plain
from latrecon.study.code_record import digest, file_digest, syntax
from latrecon.study.config import Pdf
from latrecon.study.config_files import workflow_folder
from latrecon.study.job_specs import JobSpec, JobSpecs
from latrecon.study.layout import DOWNLOADS, WORK, folder_name

SCRIPT = lhapdf_extract.__file__
_ASK_LHAPDF = (
    "import json, lhapdf; lhapdf.setVerbosity(0); "
    "print(json.dumps([lhapdf.version(), lhapdf.paths()]))"
)


def with_pdf(spec: dict[str, Any], pdf: Pdf) -> dict[str, Any]:
    """A PDF scenario takes its set from `pdf`, unless it names a set or a table itself."""
    if spec.keys() & {"set", TABLE} or not _takes_pdf(spec):
        return spec
    given = plain(pdf, include={"set", "members", "scale_gev"}, exclude_none=True)
    return {"name": spec["name"], **given, **spec}


def plan_table(scenario: Scenario, pdf: Pdf, specs: JobSpecs) -> str | None:
    """The table that the scenario needs from LHAPDF, if any."""
    options = scenario.options
    if not isinstance(options, PdfOptions) or options.set == EMBEDDED or options.table:
        return None
    python, version, paths = _own_lhapdf(pdf.python)
    name, folder, work = options.set, find_set(options.set, paths), specs.prefix + WORK
    spec: JobSpec = {"members": options.members, "scale_gev": options.scale_gev}
    # This job runs outside the package and leaves no record, so its name holds what went in.
    key = digest(spec, folder and _set_digest(folder), _extractor(), version)[:8]
    spec |= {"python": python, "mem_mb": 1000, "minutes": 15}
    if folder is None:
        specs.declare(f"{work}/download_pdf_set/{name}", {"url": pdf.url or OFFICIAL_URL})
        folder = Path(specs.prefix + DOWNLOADS, name)
        spec["inputs"] = [str(folder)]
    stem = f"{work}/tabulate_pdf/{name}/members-{folder_name(options.members)}-{key}"
    specs.declare(stem, spec | {"search": str(folder.parent)})
    return f"{stem}.npz"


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
    return digest(syntax(Path(SCRIPT)), environment)
