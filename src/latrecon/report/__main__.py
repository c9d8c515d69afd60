"""python -m latrecon.report --output results/report.html STUDY_DIR..."""

import argparse
import sys
from pathlib import Path

from latrecon.base.errors import LatreconError
from latrecon.report.page import write_report

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Write the report of finished studies.")
    parser.add_argument("studies", type=Path, nargs="+", help="folders with a summary.nc")
    parser.add_argument("--output", type=Path, required=True, help="the page to write")
    arguments = parser.parse_args()
    try:
        write_report(arguments.studies, arguments.output)
    except LatreconError as error:
        sys.exit(f"error: {error}")
