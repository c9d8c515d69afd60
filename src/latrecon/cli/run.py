"""Run the packaged workflow in the current folder."""

import os
import sys

HELP = """usage: latrecon run [Snakemake's options and targets]

Run the studies of ./config.yaml, or the default ones if there is none, and write
results/report.html. Only what is new or has changed is computed. `latrecon init`
writes a config to start from.

examples:
  latrecon run                           on all cores
  latrecon run --cores 2                 on two
  latrecon run --dry-run                 only list the jobs
  latrecon run --configfile other.yaml   other studies
  latrecon run --profile profiles/slurm  on a cluster, after `latrecon init`

`snakemake --help` lists every option."""

_SETS_CORES = ("-c", "--cores", "-j", "--jobs", "--profile", "--executor", "-e")


def forward(arguments: list[str]) -> None:
    if {"-h", "--help"} & set(arguments):
        print(HELP)
        return
    from latrecon.study.config_files import workflow_folder

    chosen = "SNAKEMAKE_PROFILE" in os.environ or any(a.startswith(_SETS_CORES) for a in arguments)
    cores = [] if chosen else ["--cores", "all"]
    snakefile = ["--snakefile", str(workflow_folder() / "Snakefile")]
    # Snakemake takes this process over, so that signals and the exit status are its own.
    os.execv(sys.executable, [sys.executable, "-m", "snakemake", *cores, *snakefile, *arguments])
