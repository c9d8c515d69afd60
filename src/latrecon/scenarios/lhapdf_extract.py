"""Tabulate the isovector valence PDF (u - ubar) - (d - dbar) of an LHAPDF set.

This file stands alone, because it runs in LHAPDF's environment, where latrecon is absent.
"""

import argparse
import os
import re
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

SET_NAME = r"[A-Za-z0-9][A-Za-z0-9_.+-]*"
# LHAPDF numbers a set's files with four digits.
MAX_MEMBER = 9999


class ExtractionError(ValueError):
    """The text gives the cause and a remedy."""


def parse_members(spec: str, size: int) -> list[int]:
    """The members that "0", "1-50,60", "replicas" or "all" names, in a set of `size`."""
    # Only the set can tell which are replicas, so all are tabulated; see pdf/members.py.
    if spec in ("all", "replicas"):
        return list(range(size))
    members: set[int] = set()
    for part in spec.split(","):
        found = re.fullmatch(r"\s*([0-9]{1,4})\s*(?:-\s*([0-9]{1,4})\s*)?", part)
        if not found or int(found[1]) > int(found[2] or found[1]):
            raise ExtractionError(
                f"should be a member such as 0, ranges such as 1-50,60 (up to {MAX_MEMBER}), "
                "'replicas' or 'all'"
            )
        members.update(range(int(found[1]), int(found[2] or found[1]) + 1))
    return sorted(members)


def extract(name: str, spec: str, scale_gev: float, search: Sequence[str] = ()) -> dict[str, Any]:
    """x, x q(x) as an array of (member, x), and where they come from."""
    try:
        import lhapdf
    except ImportError:
        raise ExtractionError(
            f"the PDF set {name} needs LHAPDF, which {sys.executable} cannot import. Run the "
            "workflow with `--sdm conda`, or install it (conda install -c conda-forge lhapdf), "
            "or use `set: embedded`"
        ) from None
    lhapdf.setVerbosity(0)
    for folder in reversed(search):
        lhapdf.pathsPrepend(str(Path(folder).resolve()))
    info = lhapdf.findFile(f"{name}/{name}.info") if re.fullmatch(SET_NAME, name) else ""
    if not info:
        raise ExtractionError(
            f"the PDF set {name!r} is in none of {', '.join(lhapdf.paths())}. Check its name, add "
            "the folder that holds it to LHAPDF_DATA_PATH, or fetch it with "
            "`python -m latrecon.scenarios.lhapdf_sets NAME --into DIR`"
        )
    try:
        pdf_set = lhapdf.getPDFSet(name)
        members = _present_members(spec, name, pdf_set.size, Path(info).parent)
        first = lhapdf.mkPDF(name, members[0])
        if not 0 < scale_gev**2 <= first.q2Max * (1 + 1e-9) or scale_gev < 0:
            raise ExtractionError(
                f"scale_gev = {scale_gev:g} is outside {name}, which spans "
                f"{first.q2Min**0.5:g} to {first.q2Max**0.5:g} GeV"
            )
        first_type = first.info().get_entry("PdfType", "central")
        x = _nodes(first.xMin)
        xq = np.array([_valence(lhapdf.mkPDF(name, member), x, scale_gev) for member in members])
    except RuntimeError as error:
        raise ExtractionError(
            f"LHAPDF cannot read {Path(info).parent} ({error}); delete the set and fetch it again"
        ) from None
    if not np.isfinite(xq).all():
        raise ExtractionError(f"{name} is not finite at {scale_gev:g} GeV; choose another scale")
    return {
        "x": x,
        "xq": xq,
        "set": name,
        "members": np.array(members),
        "set_size": pdf_set.size,
        "scale_gev": scale_gev,
        "extrapolated": scale_gev**2 < first.q2Min * (1 - 1e-9),
        "error_type": pdf_set.errorType,
        "zero_is_replica": members[0] == 0 and str(first_type).lower() == "replica",
        "lhapdf_version": lhapdf.version(),
    }


def _present_members(spec: str, name: str, size: int, folder: Path) -> list[int]:
    try:
        members = parse_members(spec, size)
    except ExtractionError as error:
        raise ExtractionError(f"members = {spec!r} {error}") from None
    if not members or members[-1] >= size:
        raise ExtractionError(f"members = {spec}, but {name} has the members 0 to {size - 1}")
    absent = [m for m in members if not (folder / f"{name}_{m:04d}.dat").is_file()]
    if absent:
        raise ExtractionError(
            f"{folder} lacks {len(absent)} of the members asked for, the first being member "
            f"{absent[0]}. Install the whole set there, or ask only for members that it holds"
        )
    return members


def _nodes(x_min: float) -> np.ndarray:
    """Several to each knot of a usual set, so that a spline reproduces LHAPDF's interpolation."""
    small = np.geomspace(min(max(x_min, 1e-12), 0.01), 0.05, 500, endpoint=False)
    return np.concatenate([small, np.linspace(0.05, 1.0, 951)])


def _valence(pdf: Any, x: np.ndarray, scale_gev: float) -> list[float]:
    xf = pdf.xfxQ
    return [
        xf(2, at, scale_gev) - xf(-2, at, scale_gev) - xf(1, at, scale_gev) + xf(-1, at, scale_gev)
        for at in x.tolist()
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--set", required=True, help="the name of an LHAPDF set")
    parser.add_argument("--members", default="0", help="0, 1-50,60, replicas or all")
    parser.add_argument("--scale-gev", type=float, default=1.65, help="the scale Q")
    parser.add_argument("--search", action="append", default=[], help="a folder to search first")
    parser.add_argument("--output", type=Path, required=True, help="the .npz file to write")
    arguments = parser.parse_args()
    try:
        table = extract(arguments.set, arguments.members, arguments.scale_gev, arguments.search)
    except ExtractionError as error:
        sys.exit(f"error: {error}")
    target = arguments.output
    target.parent.mkdir(parents=True, exist_ok=True)
    scratch = target.with_name(f".partial-{os.getpid()}-{target.name}.npz")
    try:
        np.savez(scratch, **table)
        scratch.replace(target)
    finally:
        scratch.unlink(missing_ok=True)


if __name__ == "__main__":
    main()
