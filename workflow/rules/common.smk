import os
import shlex
import sys
from pathlib import Path

from latrecon.errors import LatreconError
from latrecon.study import triggers
from latrecon.study.config import STUDY_NAME
from latrecon.study.config_files import load_config, rule_files, workflow_folder
from latrecon.study.fingerprint import command_digest, digest
from latrecon.study.layout import DOWNLOADS, REPORT, RESULTS, WORK
from latrecon.study.plan import Plan
from latrecon.study.triggers import stamp

# Jobs see the working directory too, so a user's file can import its neighbours.
sys.path.append(os.getcwd())

try:
    if workflow.is_main_process:
        PLAN = Plan(load_config(workflow.overwrite_configfiles, workflow.config_settings.config))
    else:
        # On a cluster every job reads this file again, and must find the plan that started it.
        PLAN = Plan.published()
    SETTINGS = PLAN.config
    EXTRA_RULES = rule_files(SETTINGS)
except LatreconError as error:
    sys.exit(f"error: {error}")

STUDIES = list(PLAN.studies)
# What `snakemake` makes. Included rules may add to it.
TARGETS = [REPORT] + [
    f"{RESULTS}/{study}/{name}"
    for study in STUDIES
    for name in ("summary.nc", "curves.nc", "figures")
]
# A bare `python` would fail where the environment has not been activated.
PYTHON = shlex.quote(sys.executable)


wildcard_constraints:
    study=STUDY_NAME,


onstart:
    try:
        triggers.lock_folder()
    except LatreconError as error:
        sys.exit(f"error: {error}")
    PLAN.publish()


def if_outdated(name, fingerprint):
    """Call this outside input functions, which run after Snakemake has listed the folders."""
    return triggers.if_outdated(name, fingerprint) if workflow.is_main_process else []


def planned(pattern, wildcards):
    path = pattern.format(**wildcards)
    if path not in PLAN.jobs:
        raise WorkflowError(f"the config does not call for {path}")
    return PLAN.jobs[path]


def timeless(inputs, output):
    """A path holds the fingerprint of all that went into its file, so nothing can outdate it."""
    if output.startswith(WORK) and os.path.exists(output):
        inputs = filter(os.path.exists, inputs)
    return [ancient(path) for path in inputs]


def planned_input(pattern):
    return lambda wildcards: timeless(planned(pattern, wildcards).inputs, pattern.format(**wildcards))


def planned_memory(pattern):
    return lambda wildcards, attempt: planned(pattern, wildcards).needs.mem_mb * 2 ** (attempt - 1)


def planned_minutes(pattern):
    return lambda wildcards, attempt: planned(pattern, wildcards).needs.minutes * 4 ** (attempt - 1)
