"""The studies of workflow/studies/papers.yaml, and where their findings go."""

import re

from latrecon.scenarios.settings import Setting
from latrecon.study.layout import RESULTS

DELTAS, WILSON, DIRECT, REPLICAS, CENTRAL = PAPER_STUDIES = tuple(
    f"papers_{name}" for name in ("deltas", "wilson", "direct", "replicas", "central")
)
MEAN_RUN = f"{RESULTS}/papers/mean/{{run}}.npz"


def run_name(scenario: str, method: str) -> str:
    return re.sub(r"\W", "_", f"{scenario} {method}", flags=re.ASCII)


def setting_name(setting: Setting) -> str:
    return "nu{nu_max:g}_n{n_points}".format_map(setting)
