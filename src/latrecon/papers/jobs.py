"""Plans the runs on the replicas' mean: one job for each scenario and method of that study."""

from collections import defaultdict
from functools import partial

from latrecon.errors import LatreconError
from latrecon.papers.layout import MEAN_RUN, PAPER_STUDIES, REPLICAS, run_name
from latrecon.study import packing
from latrecon.study.choices import plain, watched
from latrecon.study.design import Design
from latrecon.study.fingerprint import digest, source_of
from latrecon.study.plan import Plan

# Too long to repeat for every noise draw. A method's own options come first.
PAPER_CHAINS = {"chains": 20, "warmup": 500, "draws": 1000}
CUT_DOWN_SET = "NNPDF40_nnlo_as_01180_lowQ"


def plan_mean_runs(plan: Plan) -> dict[str, str]:
    """Add the jobs to the plan, and return the fingerprint of each run."""
    _check(plan)
    design = Design(REPLICAS, plan.config, plan.tables)
    code = source_of("latrecon.papers.mean_runs")
    settings = defaultdict(list)
    for case, methods in design.wanted.items():
        for place in methods:
            settings[case.scenario, place].append((case.nu_max, case.n_points))
    fingerprints = {}
    for (row, column), cases in settings.items():
        scenario, method = design.scenarios[row], design.methods[column]
        samples = method.name == "positive_sampling"
        task = {
            "scenario": scenario.spec,
            "method": PAPER_CHAINS | method.spec if samples else method.spec,
            "settings": cases,
            "grid": plain(design.study.grid),
            "window": design.study.window,
        }
        watch = watched([code, *scenario.sources, *method.sources])
        needs = packing.needs(300, 60_000_000) if samples else packing.needs(20, 10_000_000)
        name = run_name(scenario.label, method.label)
        path = MEAN_RUN.format(run=name)
        plan.add(path, list(scenario.inputs), needs, partial(dict, task, watch=watch))
        fingerprints[name] = digest(code.digest, scenario.key, method.key, task)
    return fingerprints


def _check(plan: Plan) -> None:
    if missing := [name for name in PAPER_STUDIES if name not in plan.studies]:
        raise LatreconError(
            f"the papers' rules need the studies {', '.join(missing)}; start from "
            "workflow/studies/papers.yaml"
        )
    if CUT_DOWN_SET in plan.tables.urls and plan.config.pdf.url is None:
        raise LatreconError(
            f"{CUT_DOWN_SET} is not on LHAPDF_DATA_PATH, and LHAPDF's server does not have it. "
            "To run on the paper's own replicas, add --config "
            "'pdf={set: NNPDF31_nnlo_as_0118, members: replicas, scale_gev: 1.41421356}'"
        )
