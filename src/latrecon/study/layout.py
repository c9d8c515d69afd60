"""Where the workflow keeps things, relative to the folder that it runs in."""

RESULTS = "results"
# No study can have this name.
WORK = f"{RESULTS}/_work"
DOWNLOADS = f"{WORK}/lhapdf"
STAMPS = f"{WORK}/stamps"
REPORT = f"{RESULTS}/report.html"


def summary_path(study: str) -> str:
    return f"{RESULTS}/{study}/summary.nc"


def reconstructions_path(study: str) -> str:
    return f"{RESULTS}/{study}/reconstructions.nc"
