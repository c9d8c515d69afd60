SUMMARY = f"{RESULTS}/{{study}}/summary.nc"
CURVES = f"{RESULTS}/{{study}}/curves.nc"
OUTDATED_SUMMARY = {study: if_outdated(f"{study}.summary", PLAN.studies[study]) for study in STUDIES}


rule aggregate:
    input:
        planned_input(SUMMARY),
        lambda wildcards: OUTDATED_SUMMARY[wildcards.study],
    output:
        summary=SUMMARY,
        curves=CURVES,
        stamp=stamp("{study}.summary"),
    log:
        stamp("{study}.summary.log"),
    resources:
        mem_mb=planned_memory(SUMMARY),
        runtime=planned_minutes(SUMMARY),
    params:
        fingerprint=lambda wildcards: PLAN.studies[wildcards.study],
    shell:
        "{PYTHON} -m latrecon.study.aggregate {output.summary:q} > {log:q} 2>&1"
        " && echo {params.fingerprint} > {output.stamp:q}"
