FIGURES = f"{RESULTS}/{{study}}/figures"
FIGURE_CODE = command_digest("figures")
REPORT_FINGERPRINT = digest(command_digest("report"), STUDIES)
OUTDATED_FIGURES = {study: if_outdated(f"{study}.figures", FIGURE_CODE) for study in STUDIES}


rule figures:
    input:
        SUMMARY,
        CURVES,
        lambda wildcards: [RECONSTRUCTIONS] if wildcards.study in PLAN.own_data else [],
        lambda wildcards: OUTDATED_FIGURES[wildcards.study],
    output:
        folder=report(
            directory(FIGURES),
            patterns=["{figure}.png"],
            caption="../report/figure.rst",
            category="{study}",
            labels={"figure": "{figure}"},
        ),
        stamp=stamp("{study}.figures"),
    log:
        stamp("{study}.figures.log"),
    resources:
        mem_mb=lambda wildcards, attempt: 2000 * 2 ** (attempt - 1),
        runtime=lambda wildcards, attempt: 20 * 4 ** (attempt - 1),
    shell:
        "{PYTHON} -m latrecon.figures {RESULTS}/{wildcards.study:q} > {log:q} 2>&1"
        " && echo {FIGURE_CODE} > {output.stamp:q}"


rule report_page:
    input:
        expand([SUMMARY, CURVES, FIGURES], study=STUDIES),
        expand(RECONSTRUCTIONS, study=list(PLAN.own_data)),
        if_outdated("report", REPORT_FINGERPRINT),
    output:
        page=report(REPORT, caption="../report/page.rst", category="Report"),
        stamp=stamp("report"),
    log:
        stamp("report.log"),
    resources:
        mem_mb=lambda wildcards, attempt: 2000 * 2 ** (attempt - 1),
        runtime=lambda wildcards, attempt: 10 * 4 ** (attempt - 1),
    params:
        folders=[f"{RESULTS}/{study}" for study in STUDIES],
    shell:
        "{PYTHON} -m latrecon.report --output {output.page:q} {params.folders:q} > {log:q} 2>&1"
        " && echo {REPORT_FINGERPRINT} > {output.stamp:q}"
