"""Find an installed LHAPDF set, or download one."""

import argparse
import gzip
import os
import re
import sys
from collections.abc import Sequence
from pathlib import Path

from latrecon.base.errors import LatreconError
from latrecon.scenarios.lhapdf_extract import SET_NAME

OFFICIAL_URL = "https://lhapdfsets.web.cern.ch/current"
# The largest published sets unpack to a few gigabytes.
MAX_BYTES = 20 * 2**30
MAX_FILES = 20_000


def search_path() -> list[Path]:
    """The folders that an LHAPDF in one of the active environments would search."""
    listed = os.environ.get("LHAPDF_DATA_PATH") or os.environ.get("LHAPATH", "")
    # By LHAPDF's rule, two colons at the end shut out the installation's own folder.
    prefixes = [] if listed.endswith("::") else [sys.prefix, os.environ.get("CONDA_PREFIX")]
    return [Path(folder) for folder in listed.split(os.pathsep) if folder] + [
        Path(prefix, "share", "LHAPDF") for prefix in prefixes if prefix
    ]


def find_set(name: str, first: Sequence[str] = ()) -> Path | None:
    """The folder that holds NAME.info, looked for under `first` and then `search_path()`."""
    _check_name(name)
    folders = (folder / name for folder in [*map(Path, first), *search_path()])
    return next((folder for folder in folders if (folder / f"{name}.info").is_file()), None)


def download_set(name: str, url: str, into: Path) -> Path:
    """Unpack url/NAME.tar.gz as into/NAME, which appears whole or not at all."""
    import http.client
    import shutil
    import tarfile
    import tempfile
    import urllib.request
    import zlib

    _check_name(name)
    target, source = into / name, f"{url.rstrip('/')}/{name}.tar.gz"
    if (target / f"{name}.info").is_file():
        return target
    if not source.startswith(("https://", "http://")):
        raise LatreconError(f"the address {url!r} must start with https:// or http://")
    try:
        into.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".partial-", dir=into) as scratch:
            unpacked, size = Path(scratch, name), 0
            unpacked.mkdir()
            with (
                urllib.request.urlopen(source, timeout=60) as response,
                # GzipFile checks the length and checksum, which tarfile's own stream does not.
                gzip.GzipFile(fileobj=response) as stream,
                tarfile.open(fileobj=stream, mode="r|") as archive,
            ):
                for count, entry in enumerate(archive):
                    size += entry.size
                    if size > MAX_BYTES or count > MAX_FILES:
                        raise LatreconError(f"{source} is too large to be a PDF set")
                    # Only the set's own files are written, so no entry can choose its place.
                    own = re.fullmatch(
                        rf"(?:\./)?({re.escape(name)})/(\1(_\d+\.dat|\.info))", entry.name
                    )
                    if own and entry.isfile() and (content := archive.extractfile(entry)):
                        with (unpacked / own[2]).open("wb") as file:
                            shutil.copyfileobj(content, file)
                while stream.read(2**20):
                    pass
            if not (unpacked / f"{name}.info").is_file():
                raise LatreconError(f"{source} holds no {name}/{name}.info, so it is no LHAPDF set")
            unpacked.replace(target)
    except (OSError, EOFError, tarfile.TarError, http.client.HTTPException, zlib.error) as error:
        raise LatreconError(
            f"cannot fetch {source} into {into}: {error}. Check the set's name and the network; "
            "or unpack the set in a folder on LHAPDF_DATA_PATH; or use `set: embedded`"
        ) from None
    return target


def _check_name(name: str) -> None:
    if not re.fullmatch(SET_NAME, name):
        raise LatreconError(f"{name!r} is not the name of a PDF set, such as NNPDF31_nnlo_as_0118")


def main() -> None:
    parser = argparse.ArgumentParser(description="Download an LHAPDF set.")
    parser.add_argument("name", help="the name of the set")
    parser.add_argument("--url", default=OFFICIAL_URL, help="the folder that holds NAME.tar.gz")
    parser.add_argument("--into", type=Path, required=True, help="the folder to put NAME/ in")
    arguments = parser.parse_args()
    try:
        print(download_set(arguments.name, arguments.url, arguments.into))
    except LatreconError as error:
        sys.exit(f"error: {error}")


if __name__ == "__main__":
    main()
