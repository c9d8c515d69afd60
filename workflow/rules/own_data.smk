READ_DATA = Job("read_data/{study}")
RECONSTRUCT_DATA = Job("reconstruct_data/{study}/{method}")
COLLECT_DATA = Job("collect_data/{study}")
TARGETS += [f"{RESULTS}/{name}/reconstructions.nc" for name in STUDIES if SETTINGS.studies[name].data]


rule read_data:
    """Read a user's data file, for its reconstructions and its closure test."""
    input:
        spec=READ_DATA.spec_file,
        user_files=READ_DATA.user_files,
    output:
        data=f"{READ_DATA.stem}.npz",
        record=READ_DATA.record,
    log:
        READ_DATA.log,
    resources:
        mem_mb=READ_DATA.mem_mb,
        runtime=READ_DATA.runtime,
    params:
        job=job_command,
        data=READ_DATA.setting("data"),
    shell:
        "{params.job:q} read_data {input.spec:q} {output:q} > {log:q} 2>&1"


rule reconstruct_data:
    """Run one method on a user's data."""
    input:
        spec=RECONSTRUCT_DATA.spec_file,
        data=RECONSTRUCT_DATA.inputs,
        user_files=RECONSTRUCT_DATA.user_files,
    output:
        result=f"{RECONSTRUCT_DATA.stem}.nc",
        record=RECONSTRUCT_DATA.record,
    log:
        RECONSTRUCT_DATA.log,
    benchmark:
        RECONSTRUCT_DATA.benchmark
    resources:
        mem_mb=RECONSTRUCT_DATA.mem_mb,
        runtime=RECONSTRUCT_DATA.runtime,
    params:
        job=job_command,
        method=RECONSTRUCT_DATA.setting("method"),
    shell:
        "{params.job:q} reconstruct_data {input.spec:q} {output:q} > {log:q} 2>&1"


rule collect_data:
    """Gather every method's result on a user's data."""
    input:
        spec=COLLECT_DATA.spec_file,
        results=COLLECT_DATA.inputs,
    output:
        results=f"{RESULTS}/{{study}}/reconstructions.nc",
        record=COLLECT_DATA.record,
    log:
        COLLECT_DATA.log,
    resources:
        mem_mb=COLLECT_DATA.mem_mb,
        runtime=COLLECT_DATA.runtime,
    params:
        job=job_command,
    shell:
        "{params.job:q} collect_data {input.spec:q} {output:q} > {log:q} 2>&1"
