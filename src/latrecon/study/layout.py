"""Where the workflow keeps things, relative to the folder that it runs in."""

import re

RESULTS = "results"
# No study can have this name.
WORK = f"{RESULTS}/_work"
DOWNLOADS = f"{WORK}/lhapdf"
# Copies of the code that jobs ran, by which a later edit is told from a new comment.
CODE = f"{WORK}/code"
# For each config that was run here, the jobs that it needs.
CONFIGS = f"{WORK}/configs"

# The files of a job share a stem, as results/_work/reconstruct/pdf_a/mem/batch-1.
SPEC = ".spec.json"
RECORD = ".code.json"


def summary_path(study: str) -> str:
    return f"{RESULTS}/{study}/summary.nc"


def folder_name(name: str) -> str:
    return re.sub(r"\W+", "_", name, flags=re.ASCII)[:60] or "_"
