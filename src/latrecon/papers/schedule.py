"""Plans the runs on the replicas' mean: one job for each scenario and method of that study."""

from collections import defaultdict

from latrecon.base.errors import LatreconError
from latrecon.papers.layout import MEAN_RUN, PAPER_STUDIES, REPLICAS, run_name
from latrecon.study import packing
from latrecon.study.choices import plain
from latrecon.study.config import Config
from latrecon.study.design import Design
from latrecon.study.job_specs import JobSpecs
from latrecon.study.layout import RESULTS, WORK

# Too long to repeat for every noise draw. A method's own options come first.
PAPER_CHAINS = {"chains": 20, "warmup": 500, "draws": 1000}
# What a job asks of a cluster, with those chains and without.
SAMPLING, FITTING = packing.needs(300, 60_000_000), packing.needs(20, 10_000_000)
CUT_DOWN_SET = "NNPDF40_nnlo_as_01180_lowQ"


def schedule_papers(config: Config, specs: JobSpecs) -> None:
    """Add the runs on the replicas' mean to `specs`, and the job that judges the claims."""
    _check(config, specs)
    design = Design(REPLICAS, config, specs)
    settings = defaultdict(list)
    for case in design.cases:
        for place in case.realisations:
            settings[case.scenario, place].append(case.setting)
    inputs = [f"{RESULTS}/{s}/{file}.nc" for s in PAPER_STUDIES for file in ("summary", "curves")]
    for (row, column), cases in settings.items():
        scenario, method = design.scenarios[row], design.methods[column]
        samples = method.name == "positive_sampling"
        spec = {
            "scenario": scenario.spec,
            "method": PAPER_CHAINS | method.spec if samples else method.spec,
            "settings": cases,
            "grid": plain(design.study.grid),
            "window": design.study.window,
            "inputs": scenario.inputs,
            "files": scenario.files + method.files,
        }
        name = run_name(scenario.label, method.label)
        specs.declare(f"{WORK}/papers_mean_run/{name}", spec | (SAMPLING if samples else FITTING))
        inputs.append(MEAN_RUN.format(run=name))
    specs.declare(f"{WORK}/papers", {"inputs": inputs, **packing.DRAWING})


def _check(config: Config, specs: JobSpecs) -> None:
    if missing := [name for name in PAPER_STUDIES if name not in config.studies]:
        raise LatreconError(
            f"the papers' rules need the studies {', '.join(missing)}; start from "
            "workflow/studies/papers.yaml"
        )
    if f"{WORK}/download_pdf_set/{CUT_DOWN_SET}" in specs.planned and config.pdf.url is None:
        raise LatreconError(
            f"{CUT_DOWN_SET} is not on LHAPDF_DATA_PATH, and LHAPDF's server does not have it. "
            "To run on the paper's own replicas, add --config "
            "'pdf={set: NNPDF31_nnlo_as_0118, members: replicas, scale_gev: 1.41421356}'"
        )
