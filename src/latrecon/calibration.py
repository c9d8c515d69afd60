"""Print the errors and coverages of finished studies as Markdown tables."""

import argparse
import sys

from latrecon.analysis.calibration_tables import tables
from latrecon.analysis.finished_study import FinishedStudy
from latrecon.base.errors import LatreconError

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("studies", nargs="+", help="folders of finished studies")
    try:
        for folder in parser.parse_args().studies:
            with FinishedStudy(folder) as study:
                print(*tables(study), sep="\n\n", end="\n\n")
    except LatreconError as error:
        sys.exit(f"error: {error}")
