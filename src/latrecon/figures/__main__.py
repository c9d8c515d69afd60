"""python -m latrecon.figures STUDY_DIR"""

import argparse
import sys
from pathlib import Path

from latrecon.base.errors import LatreconError
from latrecon.figures.study import draw_study

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Draw the figures of a finished study.")
    parser.add_argument("study", type=Path, help="the folder with summary.nc and curves.nc")
    try:
        draw_study(parser.parse_args().study)
    except LatreconError as error:
        sys.exit(f"error: {error}")
