"""The plan: every job that a config calls for, under the path of its output."""

import json
import pickle
import re
import shutil
import sys
from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import cache, partial
from itertools import groupby
from typing import Any, NamedTuple

from latrecon.errors import LatreconError
from latrecon.study import packing
from latrecon.study.choices import plain, watched
from latrecon.study.config import Config
from latrecon.study.design import Case, Design
from latrecon.study.fingerprint import digest, file_digest, files_named, source_of
from latrecon.study.layout import WORK, summary_path
from latrecon.study.pdf_tables import PdfTables
from latrecon.study.task import TASKS, Task, task_path
from latrecon.version import __version__

PUBLISHED = TASKS / "plan.pickle"
MAX_JOBS = 100_000
# The size of a grid that is taken for memory estimates, where the study does not set one.
USUAL_GRID = 2_000


class Job(NamedTuple):
    inputs: list[str]
    needs: packing.Needs


class Plan:
    def __init__(self, config: Config) -> None:
        self.config = config
        self.tables = PdfTables()
        self.jobs: dict[str, Job] = {}
        # Tasks are built only when jobs are about to run, which keeps dry runs quick.
        self._tasks: dict[str, Callable[[], Task]] = {}
        # The fingerprint of each study's summary.nc and curves.nc.
        self.studies: dict[str, str] = {}
        # That of reconstructions.nc, for the studies of a user's data.
        self.own_data: dict[str, str] = {}
        for name in config.studies:
            try:
                self.studies[name] = _StudyPlanner(Design(name, config, self.tables), self).key
            except LatreconError as error:
                raise LatreconError(f"study {name}: {error}") from error

    def add(
        self, path: str, inputs: list[str], needs: packing.Needs, task: Callable[[], Task]
    ) -> str:
        self.jobs[path], self._tasks[path] = Job(inputs, needs), task
        if len(self.jobs) > MAX_JOBS:
            raise LatreconError(
                f"the config needs over {MAX_JOBS:,} jobs, the limit; run fewer cells at a time"
            )
        return path

    def publish(self) -> None:
        """Write each job's task, and the plan itself for the Snakemakes that a cluster starts."""
        shutil.rmtree(TASKS, ignore_errors=True)
        TASKS.mkdir(parents=True, exist_ok=True)
        while self._tasks:
            path, task = self._tasks.popitem()
            task_path(path).write_text(json.dumps(task(), default=str))
        PUBLISHED.write_bytes(pickle.dumps(self))

    @staticmethod
    def published() -> "Plan":
        return pickle.loads(PUBLISHED.read_bytes())


class _StudyPlanner:
    """Adds one study's jobs. A file's name is a digest of the keys of the cases that it holds."""

    def __init__(self, design: Design, plan: Plan) -> None:
        self.design, self.plan, self.study = design, plan, design.study
        self.code = {
            stage: source_of(f"latrecon.study.{stage}")
            for stage in ("mock_data", "inject_noise", "solve", "aggregate")
        }
        self.setup = {"grid": plain(self.study.grid), "window": self.study.window}
        model = plain(design.noise_model)
        files = [file_digest(path) for path in files_named(model)]
        self.noise_key = digest(self.code["inject_noise"].digest, design.noise_name, model, files)
        solve = self.code["solve"].digest, self.setup, self.study.errors, sys.version_info[:2]
        self.method_keys = [digest(method.key, solve) for method in design.methods]
        self.exact_key, self.case_key = cache(self._exact_key), cache(self._case_key)
        # (path, cases, draws) of the noisy data, and the same with the method of each solve.
        self.data: list[tuple[str, list[Case], range]] = []
        self.solves: list[tuple[str, list[Case], range, int]] = []
        cases = sorted(design.wanted)
        for _, group in groupby(cases, key=lambda case: design.scenarios[case.scenario].entry):
            self._add_entry(list(group))
        self.key = self._add_summary()
        if design.own_data:
            plan.own_data[design.name] = design.own_data.add_jobs(plan, design.name, design.methods)

    def _exact_key(self, scenario: int, n_points: int, nu_max: float | None) -> str:
        key = self.design.scenarios[scenario].key
        return digest(self.code["mock_data"].digest, key, n_points, nu_max)

    def _seed_name(self, case: Case) -> tuple:
        return self.design.seed, self.design.scenarios[case.scenario].identity, *case[1:]

    def _case_key(self, case: Case) -> str:
        return digest(self.exact_key(*case[:3]), self.noise_key, self._seed_name(case))

    def _add_entry(self, cases: list[Case]) -> None:
        wanted = self.design.wanted
        together = len(cases) > packing.FEW_CASES or self.design.own_data is not None
        for count, alike in _by(cases, lambda case: max(wanted[case].values())).items():
            cells = packing.capacity(1e-9, max(case.n_points for case in alike) * 4)
            for group, draws in packing.packs(alike, range(count), cells, together):
                noisy = self._add_data(group, draws)
                for method in sorted({method for case in group for method in wanted[case]}):
                    self._add_solves(method, noisy, group, draws, together)

    def _add_data(self, cases: list[Case], draws: range) -> str:
        settings = {self.exact_key(*case[:3]): case for case in cases}
        n_points = max(case.n_points for case in cases)
        name = _described([case[:3] for case in settings.values()])
        exact = self.plan.add(
            f"{WORK}/exact/{self._folder(cases)}/{name}-{digest(list(settings))}.npz",
            self._inputs(cases),
            packing.needs(len(settings), 200 * len(settings) * n_points),
            partial(self._task, "mock_data", list(settings.values())),
        )
        noisy = self.plan.add(
            f"{WORK}/noisy/{self._file(cases, draws)}",
            [exact],
            packing.needs(10, (len(draws) + n_points) * 4 * len(cases) * n_points),
            partial(
                self._task,
                "inject_noise",
                cases,
                draws=(draws.start, draws.stop),
                exact=exact,
                noise_model=self.study.noise_model,
            ),
        )
        self.data.append((noisy, cases, draws))
        return noisy

    def _add_solves(
        self, place: int, noisy: str, cases: list[Case], draws: range, together: bool
    ) -> None:
        design, study, method = self.design, self.study, self.design.methods[place]
        folder = f"{WORK}/reconstructions/{_slug(method.name)}-{self.method_keys[place]}"
        cases = [case for case in cases if design.applies(place, case.scenario)]
        for count, alike in _by(cases, lambda case: design.wanted[case].get(place, 0)).items():
            if not count:
                continue
            n_points, grid = max(case.n_points for case in alike), study.grid.size or USUAL_GRID
            seconds = study.seconds_per_cell or packing.cell_seconds(
                method.name, study.errors, n_points
            )
            asked = range(draws.start, min(count, draws.stop))
            cells = packing.capacity(seconds, packing.curve_floats(grid, study.keep_curves, count))
            for group, part in packing.packs(alike, asked, cells, together):
                kept = len(range(part.start, min(part.stop, study.keep_curves)))
                floats = (6 * kept * len(group) + 4 * n_points) * grid
                task = partial(
                    self._task,
                    "solve",
                    group,
                    method.sources,
                    draws=(part.start, part.stop),
                    keep_curves=study.keep_curves,
                    noisy=noisy,
                    method=method.spec,
                    errors=study.errors,
                    **self.setup,
                )
                needs = packing.needs(seconds * len(group) * len(part), floats)
                path = f"{folder}/{self._file(group, part, kept)}"
                self.plan.add(path, [noisy, *self._inputs(group)], needs, task)
                self.solves.append((path, group, part, place))

    def _task(self, stage: str, cases: list[Case], sources: tuple = (), **settings: Any) -> Task:
        scenarios = {case.scenario: self.design.scenarios[case.scenario] for case in cases}
        used = [source for scenario in scenarios.values() for source in scenario.sources]
        rows = [
            {
                **case._asdict(),
                "key": self.case_key(case),
                "exact_key": self.exact_key(*case[:3]),
                "seed_name": self._seed_name(case),
            }
            for case in cases
        ]
        return {
            "scenarios": [
                {"spec": scenarios[place].spec, "cases": list(group)}
                for place, group in groupby(rows, key=lambda row: row["scenario"])
            ],
            "watch": watched([self.code[stage], *used, *sources]),
            **settings,
        }

    def _add_summary(self) -> str:
        design = self.design
        inputs = [part[0] for part in self.data] + [part[0] for part in self.solves]
        inputs += self._inputs(design.wanted)
        cells = sum(len(cases) * len(draws) for _, cases, draws, _ in self.solves)
        slab = 12 * cells // len(design.scenarios)
        # An open group of curves.nc costs about a megabyte.
        groups = 40_000 * len(design.scenarios)
        needs = packing.needs(60 + cells / 500, slab + groups + 2 * packing.MAX_FLOATS_PER_JOB)
        inputs = list(dict.fromkeys(inputs))
        self.plan.add(summary_path(design.name), inputs, needs, self._summary_task)
        methods = [method.key for method in design.methods]
        return digest(self.code["aggregate"].digest, inputs, methods, self._attrs(), __version__)

    def _attrs(self) -> dict[str, Any]:
        design = self.design
        study = plain(design.given, exclude={"pdf"}, exclude_unset=True)
        study |= {"realisations": self.study.realisations, "errors": self.study.errors}
        config = {
            "seed": design.seed,
            "pdf": plain(design.pdf, exclude={"python", "url"}, exclude_none=True),
            "studies": {design.name: study},
        }
        choices = (*design.scenarios, *design.methods)
        sources = [*self.code.values(), *(source for c in choices for source in c.sources)]
        libraries = {name: v for source in sources for name, v in source.libraries.items()}
        return {
            "study": design.name,
            "config": json.dumps(config),
            "noise_model": design.noise_name,
            "libraries": json.dumps(libraries, sort_keys=True),
            **{f"{name}_version": libraries.get(name, "") for name in ("numpy", "scipy")},
        }

    def _summary_task(self) -> Task:
        design = self.design
        numbers = {case: number for number, case in enumerate(design.wanted)}

        def listed(path: str, cases: list[Case], draws: range, method: int | None = None) -> Task:
            places = [numbers[case] for case in cases]
            return {
                "path": path,
                "cases": places,
                "draws": (draws.start, draws.stop),
                "method": method,
            }

        return {
            "attrs": self._attrs(),
            "axes": design.axes,
            "realisations": design.realisations,
            "keep_curves": min(self.study.keep_curves, design.realisations),
            "scenarios": [
                {"name": scenario.name, "spec": scenario.spec, "family": scenario.families[0]}
                for scenario in design.scenarios
            ],
            "methods": [
                {"name": method.name, "spec": method.spec, "families": method.families}
                for method in design.methods
            ],
            "cases": [{**case._asdict(), "key": self.case_key(case)} for case in numbers],
            "data": [listed(*part) for part in self.data],
            "solves": [listed(*part) for part in self.solves],
            **self.setup,
        }

    def _inputs(self, cases: Iterable[Case]) -> list[str]:
        scenarios = self.design.scenarios
        return sorted({path for case in cases for path in scenarios[case.scenario].inputs})

    def _folder(self, cases: list[Case]) -> str:
        return _slug(self.design.scenarios[cases[0].scenario].name)

    def _file(self, cases: list[Case], draws: range, *more: Any) -> str:
        key = digest([self.case_key(case) for case in cases], *more)
        return f"{self._folder(cases)}/{_described(cases)}_r{draws[0]}-{draws[-1]}-{key}.npz"


def _by(cases: list[Case], key: Callable[[Case], int]) -> dict[int, list[Case]]:
    groups = defaultdict(list)
    for case in cases:
        groups[key(case)].append(case)
    return groups


def _described(cases: list[Any]) -> str:
    if len(cases) > 1:
        return f"{len(cases)}cases"
    named = zip(("n", "nu", "noise"), cases[0][1:], strict=False)
    return "_".join(f"{key}{value:g}" for key, value in named if value is not None)


def _slug(name: str) -> str:
    return re.sub(r"\W+", "_", name, flags=re.ASCII)[:60] or "_"
