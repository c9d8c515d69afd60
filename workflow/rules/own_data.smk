MEASURED = f"{WORK}/measured/{{key}}.npz"
MEASURED_RESULT = f"{WORK}/measured/{{key}}.nc"
RECONSTRUCTIONS = f"{RESULTS}/{{study}}/reconstructions.nc"
OUTDATED_RECONSTRUCTIONS = {
    study: if_outdated(f"{study}.reconstructions", key) for study, key in PLAN.own_data.items()
}
TARGETS += expand(RECONSTRUCTIONS, study=list(PLAN.own_data))


rule read_data:
    output:
        MEASURED,
    log:
        f"{MEASURED}.log",
    resources:
        mem_mb=planned_memory(MEASURED),
        runtime=planned_minutes(MEASURED),
    shell:
        "{PYTHON} -m latrecon.study.read_data {output:q} > {log:q} 2>&1"


rule reconstruct_data:
    input:
        planned_input(MEASURED_RESULT),
    output:
        MEASURED_RESULT,
    log:
        f"{MEASURED_RESULT}.log",
    threads: 1
    resources:
        mem_mb=planned_memory(MEASURED_RESULT),
        runtime=planned_minutes(MEASURED_RESULT),
    shell:
        "{PYTHON} -m latrecon.study.solve_data {output:q} > {log:q} 2>&1"


rule collect_data:
    input:
        planned_input(RECONSTRUCTIONS),
        lambda wildcards: OUTDATED_RECONSTRUCTIONS[wildcards.study],
    output:
        results=RECONSTRUCTIONS,
        stamp=stamp("{study}.reconstructions"),
    log:
        stamp("{study}.reconstructions.log"),
    resources:
        mem_mb=planned_memory(RECONSTRUCTIONS),
        runtime=planned_minutes(RECONSTRUCTIONS),
    params:
        fingerprint=lambda wildcards: PLAN.own_data[wildcards.study],
    shell:
        "{PYTHON} -m latrecon.study.collect_data {output.results:q} > {log:q} 2>&1"
        " && echo {params.fingerprint} > {output.stamp:q}"
