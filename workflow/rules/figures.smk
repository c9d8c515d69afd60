FIGURES = Job("figures/{study}")
REPORT = Job("report")


rule figures:
    """Draw a study's figures. Snakemake would empty a directory(), users' files included."""
    input:
        spec=FIGURES.spec_file,
        results=FIGURES.inputs,
    output:
        # The job reads its last list, to remove the figures that it no longer draws.
        index=update(f"{RESULTS}/{{study}}/figures/index.txt"),
        record=FIGURES.record,
    log:
        FIGURES.log,
    benchmark:
        FIGURES.benchmark
    resources:
        mem_mb=FIGURES.mem_mb,
        runtime=FIGURES.runtime,
    params:
        job=job_command,
    shell:
        "{params.job:q} figures {input.spec:q} {output:q} > {log:q} 2>&1"


rule report_page:
    """Write the page that reports on all studies."""
    input:
        spec=REPORT.spec_file,
        results=REPORT.inputs,
    output:
        page=report(f"{RESULTS}/report.html", caption="../report/page.rst", category="Report"),
        record=REPORT.record,
    log:
        REPORT.log,
    resources:
        mem_mb=REPORT.mem_mb,
        runtime=REPORT.runtime,
    params:
        job=job_command,
    shell:
        "{params.job:q} report {input.spec:q} {output:q} > {log:q} 2>&1"
