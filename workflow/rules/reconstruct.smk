SOLVED = f"{WORK}/reconstructions/{{method}}/{{cases}}.npz"


rule reconstruct:
    input:
        planned_input(SOLVED),
    output:
        SOLVED,
    log:
        f"{SOLVED}.log",
    wildcard_constraints:
        method="[^/]+",
    # The matrices are too small to gain from more. Snakemake passes this on to BLAS.
    threads: 1
    resources:
        mem_mb=planned_memory(SOLVED),
        runtime=planned_minutes(SOLVED),
    shell:
        "{PYTHON} -m latrecon.study.solve {output:q} > {log:q} 2>&1"
