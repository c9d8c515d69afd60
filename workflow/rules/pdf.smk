from latrecon.study.config_files import workflow_folder
from latrecon.study.layout import DOWNLOADS
from latrecon.study.pdf_tables import SCRIPT

DOWNLOAD = Job("download_pdf_set/{set}")
TABULATE = Job("tabulate_pdf/{set}/{table}")
WITH_CONDA = "conda" in map(str, workflow.deployment_settings.deployment_method)


rule download_pdf_set:
    """Fetch a set that LHAPDF does not find."""
    output:
        directory(f"{DOWNLOADS}/{{set}}"),
    log:
        DOWNLOAD.log,
    # Compute nodes often have no network.
    localrule: True
    # These take `input`, so that a set is not fetched again when they change.
    params:
        python=lambda wildcards, input: sys.executable,
        url=lambda wildcards, input: DOWNLOAD.setting("url")(wildcards),
        folder=lambda wildcards, output: os.path.dirname(output[0]),
    shell:
        "{params.python:q} -m latrecon.scenarios.lhapdf_sets {wildcards.set:q}"
        " --url={params.url:q} --into {params.folder:q} > {log:q} 2>&1"


rule tabulate_pdf:
    """Evaluate members of a PDF set with LHAPDF, which may live in another Python."""
    input:
        spec=TABULATE.spec_file,
        downloads=TABULATE.inputs,
        script=ancient(SCRIPT),
    output:
        f"{TABULATE.stem}.npz",
    log:
        TABULATE.log,
    conda:
        str(workflow_folder() / "envs" / "lhapdf.yaml")
    resources:
        mem_mb=TABULATE.mem_mb,
        runtime=TABULATE.runtime,
    params:
        python=lambda wildcards, input: "python" if WITH_CONDA else TABULATE.setting("python")(wildcards),
        members=TABULATE.setting("members"),
        scale_gev=TABULATE.setting("scale_gev"),
        search=TABULATE.setting("search"),
    shell:
        "{params.python:q} {input.script:q} --set {wildcards.set:q} --members {params.members:q}"
        " --scale-gev {params.scale_gev} --search={params.search:q} --output {output:q}"
        " > {log:q} 2>&1"
