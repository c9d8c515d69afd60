"""The examples in the docs run as they stand. Each names its file in its first line."""

import re

import pytest
from project import ROOT

from latrecon.study.config import Config, Pdf, StudyConfig


@pytest.mark.parametrize("page", ["studies", "extending"])
def test_examples(project, page):
    text = (ROOT / "docs" / f"{page}.md").read_text()
    files = dict(re.findall(r"```\w+\n# (\S+\.\w+)\n(.*?)```", text, re.S))
    for name, content in files.items():
        project.write(name, content)
    studies = re.findall(r"^  (\w+):", files["config.yaml"], re.M)
    project.run(*(f"results/{study}/summary.nc" for study in studies))
    for study in studies:
        status = project.summary(study).status
        assert (status == "ok").any([dim for dim in status.dims if dim != "method"]).all()
        assert not (status == "failed").any()
    if "look.py" in files:
        assert "rms_error" in project.python("look")


def test_every_key_is_documented():
    text = (ROOT / "docs/studies.md").read_text()
    keys = [key for model in (Config, Pdf, StudyConfig) for key in model.model_fields]
    assert [key for key in keys if f"`{key}`" not in text and f"`pdf.{key}`" not in text] == []
