EXACT = f"{WORK}/exact/{{cases}}.npz"
NOISY = f"{WORK}/noisy/{{cases}}.npz"


rule mock_data:
    input:
        planned_input(EXACT),
    output:
        EXACT,
    log:
        f"{EXACT}.log",
    resources:
        mem_mb=planned_memory(EXACT),
        runtime=planned_minutes(EXACT),
    shell:
        "{PYTHON} -m latrecon.study.mock_data {output:q} > {log:q} 2>&1"


rule inject_noise:
    input:
        planned_input(NOISY),
    output:
        NOISY,
    log:
        f"{NOISY}.log",
    resources:
        mem_mb=planned_memory(NOISY),
        runtime=planned_minutes(NOISY),
    shell:
        "{PYTHON} -m latrecon.study.inject_noise {output:q} > {log:q} 2>&1"
