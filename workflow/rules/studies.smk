MOCK_DATA = Job("mock_data/{scenario}/batch-{batch}")
RECONSTRUCT = Job("reconstruct/{scenario}/{method}/batch-{batch}")
AGGREGATE = Job("aggregate/{study}")


rule mock_data:
    """Integrate a scenario's truths to exact data."""
    input:
        spec=MOCK_DATA.spec_file,
        tables=MOCK_DATA.inputs,
        user_files=MOCK_DATA.user_files,
    output:
        exact=f"{MOCK_DATA.stem}.npz",
        record=MOCK_DATA.record,
    log:
        MOCK_DATA.log,
    resources:
        mem_mb=MOCK_DATA.mem_mb,
        runtime=MOCK_DATA.runtime,
    params:
        job=job_command,
    shell:
        "{params.job:q} mock_data {input.spec:q} {output:q} > {log:q} 2>&1"


rule reconstruct:
    """Add noise, run one method on a batch of cells, and score each estimate."""
    input:
        spec=RECONSTRUCT.spec_file,
        exact=RECONSTRUCT.inputs,
        user_files=RECONSTRUCT.user_files,
    output:
        cells=f"{RECONSTRUCT.stem}.npz",
        record=RECONSTRUCT.record,
    log:
        RECONSTRUCT.log,
    benchmark:
        RECONSTRUCT.benchmark
    # The matrices are too small to gain from more. Snakemake passes this on to BLAS.
    threads: 1
    resources:
        mem_mb=RECONSTRUCT.mem_mb,
        runtime=RECONSTRUCT.runtime,
    params:
        job=job_command,
        method=RECONSTRUCT.setting("method"),
        noise_model=RECONSTRUCT.setting("noise_model"),
        realisations=RECONSTRUCT.setting("draws"),
        errors=RECONSTRUCT.setting("errors"),
    shell:
        "{params.job:q} reconstruct {input.spec:q} {output:q} > {log:q} 2>&1"


rule aggregate:
    """Gather a study's scores and curves."""
    input:
        spec=AGGREGATE.spec_file,
        batches=AGGREGATE.inputs,
        user_files=AGGREGATE.user_files,
    output:
        summary=f"{RESULTS}/{{study}}/summary.nc",
        curves=f"{RESULTS}/{{study}}/curves.nc",
        record=AGGREGATE.record,
    log:
        AGGREGATE.log,
    benchmark:
        AGGREGATE.benchmark
    resources:
        mem_mb=AGGREGATE.mem_mb,
        runtime=AGGREGATE.runtime,
    params:
        job=job_command,
    shell:
        "{params.job:q} aggregate {input.spec:q} {output:q} > {log:q} 2>&1"
