from latrecon.papers.jobs import plan_mean_runs
from latrecon.papers.layout import CLAIMS, MEAN_RUN, PAPER_FIGURES, PAPER_STUDIES

try:
    # The fingerprint of each method's runs on the replicas' mean.
    MEAN_RUNS = plan_mean_runs(PLAN)
except LatreconError as error:
    sys.exit(f"error: {error}")

OUTDATED_RUNS = {run: if_outdated(f"_papers.{run}", key) for run, key in MEAN_RUNS.items()}
PAPERS_FINGERPRINT = digest(command_digest("papers"), MEAN_RUNS)
TARGETS += [f"{CLAIMS}.csv", f"{CLAIMS}.md", PAPER_FIGURES]


rule papers_mean_run:
    input:
        planned_input(MEAN_RUN),
        lambda wildcards: OUTDATED_RUNS[wildcards.run],
    output:
        run=MEAN_RUN,
        stamp=stamp("_papers.{run}"),
    log:
        stamp("_papers.{run}.log"),
    wildcard_constraints:
        run=r"\w+",
    threads: 1
    resources:
        mem_mb=planned_memory(MEAN_RUN),
        runtime=planned_minutes(MEAN_RUN),
    params:
        fingerprint=lambda wildcards: MEAN_RUNS[wildcards.run],
    shell:
        "{PYTHON} -m latrecon.papers.mean_runs {output.run:q} > {log:q} 2>&1"
        " && echo {params.fingerprint} > {output.stamp:q}"


rule papers:
    input:
        expand([SUMMARY, CURVES], study=PAPER_STUDIES),
        if_outdated("_papers", PAPERS_FINGERPRINT),
        runs=expand(MEAN_RUN, run=MEAN_RUNS),
    output:
        f"{CLAIMS}.md",
        report(f"{CLAIMS}.csv", category="papers"),
        report(
            directory(PAPER_FIGURES),
            patterns=["{figure}.png"],
            category="papers",
            labels={"figure": "{figure}"},
        ),
        stamp=stamp("_papers"),
    log:
        stamp("_papers.log"),
    resources:
        mem_mb=lambda wildcards, attempt: 2000 * 2 ** (attempt - 1),
        runtime=lambda wildcards, attempt: 10 * 4 ** (attempt - 1),
    shell:
        "{PYTHON} -m latrecon.papers > {log:q} 2>&1"
        " && echo {PAPERS_FINGERPRINT} > {output.stamp:q}"
