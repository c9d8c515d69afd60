from latrecon.papers.layout import MEAN_RUN
from latrecon.papers.schedule import schedule_papers

PAPERS_MEAN_RUN = Job("papers_mean_run/{run}")
PAPERS = Job("papers")
TARGETS.append(f"{RESULTS}/papers/claims.md")

with one_message():
    if workflow.is_main_process:
        schedule_papers(SETTINGS, SPECS)


rule papers_mean_run:
    """Run one method on the mean of the replicas, as the second paper does."""
    input:
        spec=PAPERS_MEAN_RUN.spec_file,
        tables=PAPERS_MEAN_RUN.inputs,
        user_files=PAPERS_MEAN_RUN.user_files,
    output:
        run=MEAN_RUN,
        record=PAPERS_MEAN_RUN.record,
    log:
        PAPERS_MEAN_RUN.log,
    benchmark:
        PAPERS_MEAN_RUN.benchmark
    resources:
        mem_mb=PAPERS_MEAN_RUN.mem_mb,
        runtime=PAPERS_MEAN_RUN.runtime,
    params:
        job=job_command,
        method=PAPERS_MEAN_RUN.setting("method"),
    shell:
        "{params.job:q} latrecon.papers.mean_runs {input.spec:q} {output:q} > {log:q} 2>&1"


rule papers:
    """Judge the papers' claims, and draw their figures."""
    input:
        spec=PAPERS.spec_file,
        results=PAPERS.inputs,
    output:
        page=f"{RESULTS}/papers/claims.md",
        sheet=report(f"{RESULTS}/papers/claims.csv", category="papers"),
        index=update(f"{RESULTS}/papers/figures/index.txt"),
        record=PAPERS.record,
    log:
        PAPERS.log,
    resources:
        mem_mb=PAPERS.mem_mb,
        runtime=PAPERS.runtime,
    params:
        job=job_command,
    shell:
        "{params.job:q} latrecon.papers.findings {input.spec:q} {output:q} > {log:q} 2>&1"
