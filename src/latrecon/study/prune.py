"""`python -m latrecon.study.prune` removes the intermediate files that no study needs any more."""

import argparse
import sys
from collections.abc import Iterable
from pathlib import Path

from latrecon.errors import LatreconError
from latrecon.study.config_files import load_config
from latrecon.study.layout import DOWNLOADS, RESULTS, STAMPS, WORK
from latrecon.study.plan import Plan
from latrecon.study.triggers import lock_folder


def superseded(plans: Iterable[Plan]) -> list[Path]:
    """The files that none of the plans names. Downloaded PDF sets and final results stay."""
    outputs = [path for plan in plans for path in (*plan.jobs, *plan.tables.tables)]
    needed = {Path(path + suffix) for path in outputs for suffix in ("", ".log")}
    stages = [f for f in Path(WORK).glob("*") if f not in (Path(DOWNLOADS), Path(STAMPS))]
    files = {path for stage in stages for path in stage.rglob("*")} - needed
    # What killed jobs left behind.
    files |= {*Path(RESULTS).glob("*/.partial-*"), *Path(RESULTS).glob(".partial-*")}
    return sorted(path for path in files if path.is_file())


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description="Remove superseded intermediate files.")
    parser.add_argument(
        "--configfile",
        nargs="+",
        action="extend",
        default=[],
        help="keep what these configs need, as well as what config.yaml needs",
    )
    parser.add_argument("-n", "--dry-run", action="store_true", help="only list the files")
    options = parser.parse_args(arguments)
    try:
        lock_folder()
        configs = [load_config(files, {}) for files in ([], *([f] for f in options.configfile))]
        files = superseded(Plan(config) for config in configs)
    except LatreconError as error:
        sys.exit(f"error: {error}")
    size = sum(path.stat().st_size for path in files)
    for path in files:
        if options.dry_run:
            print(path)
        else:
            path.unlink()
            for folder in path.parents[:-3]:
                if not any(folder.iterdir()):
                    folder.rmdir()
    verb = "Would remove" if options.dry_run else "Removed"
    print(f"{verb} {len(files)} files ({size / 1e6:.1f} MB).")


if __name__ == "__main__":
    main()
