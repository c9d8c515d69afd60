from snakemake.settings.types import DeploymentMethod

from latrecon.study.pdf_tables import SCRIPT

TABLE = f"{WORK}/pdf/{{table}}.npz"
WITH_CONDA = DeploymentMethod.CONDA in workflow.deployment_settings.deployment_method


def table_of(wildcards):
    return PLAN.tables.tables[TABLE.format(**wildcards)]


rule download_pdf_set:
    output:
        directory(f"{DOWNLOADS}/{{set}}"),
    log:
        f"{DOWNLOADS}/{{set}}.log",
    # Compute nodes often have no network.
    localrule: True
    params:
        url=lambda wildcards: PLAN.tables.urls[wildcards.set],
    shell:
        "{PYTHON} -m latrecon.scenarios.lhapdf_sets {wildcards.set:q} --url={params.url:q}"
        " --into {DOWNLOADS:q} > {log:q} 2>&1"


rule tabulate_pdf:
    input:
        lambda wildcards: timeless(table_of(wildcards).inputs, TABLE.format(**wildcards)),
    output:
        TABLE,
    log:
        f"{TABLE}.log",
    conda:
        str(workflow_folder() / "envs" / "lhapdf.yaml")
    resources:
        mem_mb=lambda wildcards, attempt: 1000 * attempt,
        runtime=lambda wildcards, attempt: 15 * attempt,
    params:
        python=lambda wildcards: "python" if WITH_CONDA else table_of(wildcards).python,
        set=lambda wildcards: table_of(wildcards).set,
        members=lambda wildcards: table_of(wildcards).members,
        scale_gev=lambda wildcards: table_of(wildcards).scale_gev,
        search=lambda wildcards: table_of(wildcards).search,
    shell:
        "{params.python:q} {SCRIPT:q} --set {params.set:q} --members {params.members:q}"
        " --scale-gev {params.scale_gev} --search={params.search:q} --output {output:q}"
        " > {log:q} 2>&1"
