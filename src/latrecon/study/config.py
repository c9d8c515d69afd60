"""The config as typed models. `python -m latrecon.study.config` prints its JSON schema."""

import json
import re
from collections.abc import Mapping
from typing import Annotated, Any, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from latrecon.base.errors import LatreconError, unknown_name
from latrecon.options import BaseOptions, validated
from latrecon.problem.data import MAX_POINTS
from latrecon.problem.grids import MAX_GRID
from latrecon.readers.options import ReadOptions

MAX_REALISATIONS = 1_000_000
MAX_AXIS = 2_000
STUDY_NAME = r"[^\W_][\w.+-]{0,79}"


def _number(value: Any) -> Any:
    if isinstance(value, bool):
        raise ValueError("should be a number")
    return value


def _listed(value: Any) -> Any:
    return value if isinstance(value, list | tuple) else [value]


def _distinct(values: list[Any]) -> list[Any]:
    if len(set(values)) < len(values):
        raise ValueError("lists a value twice")
    return values


def _axis(item: Any) -> Any:
    """A list of values, where one value alone needs no brackets."""
    return Annotated[
        list[item],
        Field(min_length=1, max_length=MAX_AXIS),
        BeforeValidator(_listed, json_schema_input_type=item | list[item]),
    ]


Number = BeforeValidator(_number)
Entry = str | dict[str, Any]
Entries: Any = _axis(Entry)
NuMax: Any = Annotated[_axis(Annotated[float, Field(gt=0), Number]), AfterValidator(_distinct)]
Noise: Any = Annotated[_axis(Annotated[float, Field(ge=0), Number]), AfterValidator(_distinct)]
NPoints: Any = Annotated[
    _axis(Annotated[int, Field(ge=2, le=MAX_POINTS), Number]), AfterValidator(_distinct)
]
Realisations = Annotated[int, Field(ge=1, le=MAX_REALISATIONS), Number]


class Pdf(BaseOptions):
    """Where the scenarios pdf_a and pdf_b get their parton distributions."""

    set: str = "embedded"
    """An LHAPDF set, or `embedded` for the built-in fit to the central NNPDF3.1 curve."""
    members: Any = None
    """The members of the set, as the scenarios' option `members` takes them."""
    scale_gev: float | None = Field(default=None, gt=0)
    """The factorisation scale."""
    url: str | None = None
    """The folder on the web that a missing set is downloaded from; by default LHAPDF's."""
    python: str | None = None
    """A Python that can import lhapdf, for runs without `--sdm conda`."""


class GridConfig(BaseOptions):
    """An even reconstruction grid. What is left out stays as the scenario has it."""

    low: float | None = Field(default=None, alias="from")
    high: float | None = Field(default=None, alias="to")
    size: int | None = Field(default=None, ge=2, le=MAX_GRID)

    @model_validator(mode="after")
    def _increasing(self) -> Self:
        if self.low is not None and self.high is not None and self.low >= self.high:
            raise ValueError("'from' should be below 'to'")
        return self


class DataFile(ReadOptions):
    """One of several files. Its options replace those that stand beside the list."""

    path: str
    """The file."""


def _file(value: Any) -> Any:
    return {"path": value} if isinstance(value, str) else value


ListedFile = Annotated[DataFile, BeforeValidator(_file, json_schema_input_type=str | DataFile)]


class DataConfig(ReadOptions):
    """A user's data, their kernel, and how to read them."""

    path: str | Annotated[list[ListedFile], Field(min_length=1, max_length=MAX_AXIS)]
    """The file, or a list of independent files that are joined into one fit."""
    kernel: Entry
    """A name, or a mapping with a name and options."""
    sum_rules: dict[float, float] = Field(default_factory=dict)
    """{n: total} imposes int x^n f dx = total."""


class Block(BaseOptions):
    """A product of settings. In `cells`, a key that is left out takes the study's value."""

    scenarios: Entries = Field(default_factory=list)
    """Names, or mappings with a name and any of options, label, sweep and file."""
    methods: Entries = Field(default_factory=list)
    """Names, or mappings with a name and any of options, label, sweep and file."""
    nu_max: NuMax = Field(default_factory=lambda: [10.0])
    """The largest Ioffe time. Spectra ignore it."""
    n_points: NPoints = Field(default_factory=list)
    """The number of data points."""
    noise: Noise = Field(default_factory=list)
    """The size of the noise: dD/D under the relative model. Zero gives exact data."""
    realisations: Realisations = 10
    """The number of noise draws in each cell."""


class StudyConfig(Block):
    """One comparison, which is written to results/<study>/."""

    data: DataConfig | None = None
    """Your own data, in place of scenarios. They are reconstructed, and get a closure test."""
    truths: Annotated[int, Field(ge=2, le=MAX_AXIS), Number] = 36
    """The number of mock truths in the closure test of `data`."""
    cells: list[Block] | None = Field(default=None, min_length=1)
    """The cells to run, in place of the whole product."""
    noise_model: Entry | None = None
    """A name, or a mapping with a name and options. By default `relative`, or the scenario's."""
    errors: bool = True
    """Whether methods compute their bands."""
    grid: GridConfig = GridConfig()
    """The number of grid points, or a mapping with any of from, to and size."""
    window: tuple[float, float] | None = None
    """The range of x that scores are taken over; by default the scenario's."""
    keep_curves: Annotated[int, Field(ge=0), Number] = 20
    """The number of realisations whose curves go into curves.nc. All are scored."""
    pdf: Pdf | None = None
    """Replaces the top-level `pdf` in this study."""
    seconds_per_cell: float | None = Field(default=None, gt=0)
    """The CPU time of one reconstruction, where the built-in estimates are far off."""

    @model_validator(mode="after")
    def _increasing(self) -> Self:
        if self.window is not None and self.window[0] >= self.window[1]:
            raise ValueError("window should be [low, high] with low below high")
        return self

    def blocks(self) -> list[Block]:
        """The products to run, with every key filled in."""
        return [
            self.model_copy(update={key: getattr(cell, key) for key in cell.model_fields_set})
            for cell in self.cells or [Block()]
        ]


class Config(BaseOptions):
    """The config of the latrecon workflow."""

    seed: Annotated[int, Field(ge=0), Number] = 1
    """Every noise draw follows from this and the name of its cell."""
    pdf: Pdf = Pdf()
    studies: dict[str, StudyConfig] = Field(min_length=1)
    include: Annotated[list[str], BeforeValidator(_listed)] = Field(default_factory=list)
    """Files of further Snakemake rules."""


def parse_config(values: Mapping[str, Any]) -> Config:
    """Validate from the inside out, so that a message names the place of its fault."""
    values = _with_pdf(dict(values), "config")
    if isinstance(values.get("studies"), Mapping):
        values["studies"] = {
            str(name): _parse_study(str(name), study) for name, study in values["studies"].items()
        }
    return validated(Config, values, "config")


def _parse_study(name: str, values: Any) -> StudyConfig:
    if not re.fullmatch(STUDY_NAME, name) or name == "report.html":
        raise LatreconError(
            f"study {name!r:.100}: its name becomes a folder, so start it with a letter or digit, "
            "use only those and . _ + -, and keep it to 80 characters"
        )
    where = f"study {name}"
    values = _with_pdf(_mapping(values, where), where)
    if "grid" in values:
        grid = values["grid"] if isinstance(values["grid"], Mapping) else {"size": values["grid"]}
        check_keys(grid, ("from", "to", "size"), f"{where}, grid")
        values["grid"] = validated(GridConfig, grid, f"{where}, grid")
    if isinstance(values.get("cells"), list):
        values["cells"] = [
            _parse_cell(cell, f"{where}, cell {number}")
            for number, cell in enumerate(values["cells"], start=1)
        ]
    if "data" in values:
        return _parse_data_study(values, where)
    if "truths" in values:
        raise LatreconError(f"{where}: truths belongs to a study with the key 'data'")
    study = validated(StudyConfig, values, where)
    for block in study.blocks():
        for key in ("scenarios", "methods", "n_points", "noise"):
            if not getattr(block, key):
                raise LatreconError(f"{where}: {key} is required")
    return study


def _parse_data_study(values: dict[str, Any], where: str) -> StudyConfig:
    for key in ("scenarios", "nu_max", "n_points", "noise", "noise_model", "cells", "pdf"):
        if key in values:
            raise LatreconError(
                f"{where}: {key} does not go with data, which set the truths, the points and the "
                "noise; remove it, or give it a study of its own"
            )
    data = {"path": values["data"]} if isinstance(values["data"], str | list) else values["data"]
    data = _mapping(data, f"{where}, data")
    if isinstance(data.get("path"), list):
        places = (f"{where}, data, file {number + 1}" for number in range(len(data["path"])))
        data["path"] = [
            validated(DataFile, _mapping(_file(file), place), place)
            for file, place in zip(data["path"], places, strict=True)
        ]
    values["data"] = validated(DataConfig, data, f"{where}, data")
    return validated(StudyConfig, values, where)


def _parse_cell(values: Any, where: str) -> Block:
    plural = {"scenario": "scenarios", "method": "methods"}
    values = {plural.get(key, key): value for key, value in _mapping(values, where).items()}
    return validated(Block, values, where)


def _with_pdf(values: dict[str, Any], where: str) -> dict[str, Any]:
    if "pdf" in values:
        values["pdf"] = validated(Pdf, _mapping(values["pdf"], f"{where}, pdf"), f"{where}, pdf")
    return values


def _mapping(values: Any, where: str) -> dict[str, Any]:
    if not isinstance(values, Mapping):
        raise LatreconError(
            f"{where}: expected indented lines of 'key: value', but found {values!r:.60}"
        )
    return dict(values)


def check_keys(values: Mapping[str, Any], valid: tuple[str, ...], where: str) -> None:
    for key in values:
        if key not in valid:
            raise LatreconError(f"{where}: {unknown_name('key', key, valid)}")


def schema() -> str:
    return json.dumps(Config.model_json_schema(), indent=1)


if __name__ == "__main__":
    print(schema())
