"""A study of a user's data file: its checks, its closure test, and the jobs on the real data."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from latrecon.errors import LatreconError
from latrecon.problem import Problem
from latrecon.scenarios import load_scenario
from latrecon.study import packing
from latrecon.study.choices import Choice, choice, plain, watched
from latrecon.study.config import StudyConfig
from latrecon.study.entries import Variant
from latrecon.study.fingerprint import digest, source_of
from latrecon.study.layout import WORK, reconstructions_path
from latrecon.study.read_data import measure
from latrecon.study.staging import check_window, chosen_grid

if TYPE_CHECKING:
    from latrecon.study.plan import Plan

METHODS = {"pdf": ["gp", "br", "mem", "ansatz"], "spectrum": ["br", "mem", "gp", "hlt"]}
REALISATIONS = 2
# Every mock data set is stored with its covariance.
MAX_COVARIANCE_FLOATS = 50_000_000


class OwnData:
    """Reads the file, so that a fault in it shows before any job starts."""

    def __init__(self, study: StudyConfig) -> None:
        assert study.data is not None
        self.settings = plain(study.data, exclude_defaults=True)
        measurement = measure(self.settings)
        data, kernel = measurement.problem.data, measurement.problem.kernel
        if not (np.abs(data.mean) > 2 * data.error).any():
            raise LatreconError(
                f"{study.data.path}: no point is two errors away from zero, so there is no signal "
                "to scale mock truths to; check the columns of the means and the errors"
            )
        self.family = kernel.family
        self.grid = plain(study.grid)
        grid = chosen_grid(measurement.grid, kernel, self.grid)
        # This refuses a grid that is too large.
        Problem(measurement.data, kernel, grid)
        self.size = len(data), grid.size
        if study.window:
            check_window(grid, study.window)
        files = filter(None, (study.data.path, study.data.cov_file))
        self.sources = [source_of(str(Path(name).expanduser().resolve())) for name in files]
        self.sources.append(source_of("latrecon.study.read_data"))
        key = digest(self.settings, [source.digest for source in self.sources])
        self.table = f"{WORK}/measured/{key}.npz"
        truths = {"index": {"from": 0, "to": study.truths - 1}}
        closure: dict[str, Any] = {
            "scenarios": [{"name": "closure", "family": self.family, "sweep": truths}],
            "methods": study.methods or METHODS[self.family],
            "nu_max": [float(np.abs(data.points).max())],
            "n_points": [len(data)],
            "noise": [1.0],
            "noise_model": "measured",
        }
        if "realisations" not in study.model_fields_set:
            closure["realisations"] = REALISATIONS
        # The closure test, as an ordinary study.
        self.study = study.model_copy(update=closure)
        floats = study.truths * self.study.realisations * len(data) ** 2
        if data.correlation is not None and floats > MAX_COVARIANCE_FLOATS:
            raise LatreconError(
                f"truths times realisations times the square of the {len(data)} correlated points "
                f"exceed the limit of {MAX_COVARIANCE_FLOATS:,}; lower one of the three"
            )

    def scenario(self, variant: Variant) -> Choice:
        loaded = load_scenario(variant.spec)
        return choice(
            variant.label, variant.spec, loaded, (self.family,), variant.entry, self.table
        )

    def add_jobs(self, plan: "Plan", name: str, methods: list[Choice]) -> str:
        """Returns the fingerprint of the study's reconstructions.nc."""
        points, grid = self.size
        reading = {"data": self.settings, "watch": watched(self.sources)}
        file_floats = sum(Path(source.root).stat().st_size for source in self.sources[:-1])
        plan.add(self.table, [], packing.needs(60, file_floats), partial(dict, reading))
        code = source_of("latrecon.study.solve_data")
        # A result holds a few hundred draws.
        needs = packing.needs(120, (4 * points + 500) * grid)
        paths = []
        for method in methods:
            task = {"method": method.spec, "grid": self.grid, "errors": self.study.errors}
            key = digest(self.table, code.digest, method.key, self.grid, self.study.errors)
            task |= {"table": self.table, "watch": watched([code, *method.sources])}
            path = f"{WORK}/measured/{key}.nc"
            paths.append(plan.add(path, [self.table], needs, partial(dict, task)))
        results = {"results": dict(zip((m.label for m in methods), paths, strict=True))}
        inputs = list(dict.fromkeys(paths))
        plan.add(reconstructions_path(name), inputs, needs, partial(dict, results))
        collect = source_of("latrecon.study.collect_data").digest
        return digest(collect, list(results["results"].items()))
