"""The workflow on real PDF grids."""

import os
import shutil
import tarfile
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from threading import Thread

import numpy as np
import pytest
from project import SUMMARY

CENTRAL, REPLICAS = "NNPDF31_nnlo_as_0118", "NNPDF40_nnlo_as_01180_lowQ"


@pytest.fixture
def own_python():
    if not os.environ.get("LATRECON_TEST_LHAPDF_PYTHON"):
        pytest.skip("LATRECON_TEST_LHAPDF_PYTHON does not name a Python that has LHAPDF")
    return os.environ["LATRECON_TEST_LHAPDF_PYTHON"]


@pytest.fixture
def server(tmp_path):
    """The address of a server on this machine, and the folder that it serves."""
    folder = tmp_path / "served"
    folder.mkdir()
    with HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=folder)) as http:
        Thread(target=http.serve_forever, args=(0.05,)).start()
        yield f"http://127.0.0.1:{http.server_port}", folder
        http.shutdown()


def test_real_sets_through_conda(project, reference_data, server):
    if not shutil.which("conda"):
        pytest.skip("conda is not on PATH")
    project.env["LHAPDF_DATA_PATH"] = str(reference_data / "lhapdf")
    project.write(
        "config.yaml",
        f"""
        pdf: {{set: {CENTRAL}, url: "{server[0]}"}}
        studies:
          central: &common
            {{scenarios: [pdf_a, pdf_b], n_points: 12, noise: 1e-3, realisations: 3, grid: 200,
             methods: [mem]}}
          replicas:
            <<: *common
            pdf: {{set: {REPLICAS}, members: replicas, url: "{server[0]}"}}
            noise_model: replicas
            noise: 1
        """,
    )
    # conda cannot put an environment in a path with a space.
    project.run("--sdm", "conda", "--conda-prefix", server[1].with_name("conda"), cores=2)
    for study, name, members in (("central", CENTRAL, "0"), ("replicas", REPLICAS, "1-100")):
        summary = project.summary(study)
        assert summary.pdf_set == name
        assert project.curves(study=study).pdf_members == members
        assert (summary.status == "ok").all()
        assert (summary.rms_error.mean("realisation") < 0.15).all()
    assert project.pending() == []


def test_a_missing_set_is_downloaded_once(project, reference_data, own_python, server):
    url, served = server
    project.env |= {"LHAPDF_DATA_PATH": str(served), "no_proxy": "127.0.0.1"}
    project.configure(top={"pdf": {"set": CENTRAL, "url": url, "python": own_python}})
    assert "Check the set's name" in project.run(SUMMARY, fails=True)

    with tarfile.open(served / f"{CENTRAL}.tar.gz", "w:gz", compresslevel=1) as archive:
        archive.add(reference_data / "lhapdf" / CENTRAL, CENTRAL)
    project.run(SUMMARY)
    assert project.summary().pdf_set == CENTRAL
    # Q(nu) of scenario B at 1.65 GeV is 1 at the origin, by its normalisation.
    np.testing.assert_allclose(project.curves()["exact"][..., 0], 1)
    assert project.pending(SUMMARY) == []


def test_an_installed_set_is_tracked_and_a_missing_member_named(
    project, reference_data, own_python, server
):
    sets = project.folder / "sets"
    shutil.copytree(reference_data / "lhapdf" / CENTRAL, sets / CENTRAL)
    project.env["LHAPDF_DATA_PATH"] = str(sets)
    pdf = {"set": CENTRAL, "python": own_python, "url": server[0]}
    project.configure(top={"pdf": {**pdf, "members": 3}})
    assert "member 3" in project.run(SUMMARY, fails=True)

    project.configure(top={"pdf": pdf})
    project.run(SUMMARY)
    (sets / CENTRAL / f"{CENTRAL}.info").chmod(0o644)
    project.edit(f"sets/{CENTRAL}/{CENTRAL}.info", "SetDesc", "Note: edited\nSetDesc")
    stages = [job.split("/")[0] for job in project.pending(SUMMARY)]
    assert stages == ["mock_data", "reconstruct", "s", "tabulate_pdf"]
