import functools
import http.server
import io
import os
import subprocess
import sys
import tarfile
import threading

import numpy as np
import pytest

import latrecon
from latrecon import LatreconError
from latrecon.problem.grids import make_grid
from latrecon.problem.problem import Problem
from latrecon.scenarios import fit_embedded, lhapdf_extract, lhapdf_sets, load_scenario
from latrecon.scenarios.pdf import embedded_coefficients as embedded
from latrecon.scenarios.pdf.sets import fit_form, read_table

NNPDF31, NNPDF40 = "NNPDF31_nnlo_as_0118", "NNPDF40_nnlo_as_01180_lowQ"
X = np.array([0.001, 0.01, 0.1, 0.3, 0.5, 0.7, 0.9])
NU = np.array([0.0, 2.0, 5.0, 10.0, 20.0])
# (set, member, scale): q_A at X, Q_A at NU and Q_B at NU[1:], from a separate run of
# LHAPDF 6.5.5.
REFERENCE = {
    (NNPDF31, 0, 1.41421356): (
        [11.930631, 5.4178627, 2.3545444, 1.1360006, 0.43587752, 0.10253612, 0.011262648],
        [0.920664, 0.811749, 0.451388, 0.182136, 0.108192],
        [0.725181, -0.041688, -0.155400, -0.042573],
    ),
    (NNPDF31, 0, 1.65): (
        [13.6546, 6.1197405, 2.5792543, 1.202266, 0.45158597, 0.10345145, 0.011023708],
        [0.998830, 0.885166, 0.505929, 0.212028, 0.125717],
        [0.731118, -0.026487, -0.156105, -0.044141],
    ),
    (NNPDF31, 0, 2): (
        [14.910921, 6.528356, 2.6170659, 1.1535416, 0.41735534, 0.091667905, 0.0092108018],
        [0.998807, 0.892342, 0.532134, 0.235894, 0.139724],
        [0.740982, -0.000727, -0.156748, -0.046540],
    ),
    (NNPDF40, 7, 1.41421356): (
        [-1.9468851, 4.7343492, 2.7313617, 1.1818095, 0.44181768, 0.076588284, -4.746391e-06],
        [0.922069, 0.817207, 0.450983, 0.152155, 0.054942],
        [0.753962, 0.003215, -0.160223, -0.042165],
    ),
    (NNPDF40, 7, 1.65): (
        [-1.364317, 5.4495338, 2.9746806, 1.2513987, 0.45511061, 0.076434142, -3.2772406e-05],
        [1.000000, 0.890629, 0.505800, 0.180238, 0.069347],
        [0.759385, 0.019120, -0.161177, -0.043205],
    ),
    (NNPDF40, 7, 2): (
        [0.008568947, 5.9780775, 2.9903504, 1.2004911, 0.41671256, 0.066272691, -6.7044675e-05],
        [1.000014, 0.897628, 0.532892, 0.205913, 0.086168],
        [0.768337, 0.045720, -0.162040, -0.044920],
    ),
}


@pytest.fixture(scope="module")
def extract(reference_data, tmp_path_factory):
    """Run the extractor as the workflow does, and return its table or its complaint."""
    python = os.environ.get("LATRECON_TEST_LHAPDF_PYTHON")
    if not python:
        pytest.skip("LATRECON_TEST_LHAPDF_PYTHON does not name a Python that has LHAPDF")

    @functools.cache
    def run(name, members, scale=1.65):
        table = tmp_path_factory.mktemp("pdf") / "table.npz"
        command = [python, lhapdf_extract.__file__, "--set", name, "--members", str(members)]
        command += ["--scale-gev", str(scale), "--search", reference_data / "lhapdf"]
        done = subprocess.run([*command, "--output", table], capture_output=True, text=True)
        assert list(table.parent.iterdir()) == ([] if done.returncode else [table])
        return done.stderr if done.returncode else table

    return run


def values_at(truth, x):
    return truth.density(make_grid(np.outer(x, [1 - 1e-6, 1, 1 + 1e-6]).ravel()))[1::3]


@pytest.mark.parametrize("case", REFERENCE)
def test_lhapdf_reference_values(extract, case):
    options = dict(zip(("set", "members", "scale_gev"), case, strict=True), table=extract(*case))
    a, b = (load_scenario({"name": name, **options}).truth() for name in ("pdf_a", "pdf_b"))
    q, ioffe_a, ioffe_b = REFERENCE[case]
    np.testing.assert_allclose(X * values_at(a, X), X * q, rtol=2e-5, atol=1e-7)
    np.testing.assert_allclose(a.exact(NU), ioffe_a, atol=2e-6)
    np.testing.assert_allclose(b.exact(NU), [1, *ioffe_b], atol=2e-6)
    assert a.attrs["pdf_set"] == case[0]
    assert a.attrs["pdf_integral"] == pytest.approx(ioffe_a[0], abs=2e-6)
    assert a.attrs["pdf_extrapolated"] == (case[2] < 1.65)


def test_the_embedded_fit_is_close_to_the_set_and_says_that_it_is_a_fit():
    a, b = load_scenario("pdf_a").truth(), load_scenario("pdf_b").truth()
    q, ioffe_a, ioffe_b = REFERENCE[NNPDF31, 0, 1.65]
    np.testing.assert_allclose(values_at(a, X), q, rtol=0.02, atol=0.005)
    np.testing.assert_allclose(a.exact(NU), ioffe_a, atol=5e-5)
    np.testing.assert_allclose(b.exact(NU), [1, *ioffe_b], atol=5e-4)
    assert a.density(make_grid(a.grid)).min() > 0
    assert "fit" in latrecon.mock("pdf_b", NU).attrs["pdf_set"]


def test_the_embedded_coefficients_are_what_the_command_gives(extract):
    printed = {}
    exec(fit_embedded.module_text(read_table(extract(NNPDF31, 0))), printed)
    refitted = fit_form(X, printed["A"], printed["B"], printed["COEFFICIENTS"])
    np.testing.assert_allclose(
        refitted, fit_form(X, embedded.A, embedded.B, embedded.COEFFICIENTS), rtol=1e-3
    )


@pytest.mark.parametrize("name", ["pdf_a", "pdf_b"])
def test_replicas_give_a_singular_covariance_that_the_truth_fits(extract, name):
    spec, nu = {"name": name, "table": extract(NNPDF40, "all")}, np.linspace(0, 10, 12)
    truth = load_scenario(spec).truth()
    replicas = truth.replicas(nu)
    assert replicas.shape == (100, 12)
    assert truth.attrs["pdf_members"] == "1-100"
    seventh = load_scenario({"name": name, "table": extract(NNPDF40, 7)}).truth()
    np.testing.assert_allclose(replicas[6], seventh.exact(nu), atol=1e-13)
    np.testing.assert_allclose(replicas.mean(axis=0), truth.exact(nu), atol=1e-13)

    data = latrecon.mock(spec, nu, noise=1, noise_model="replicas")
    np.testing.assert_allclose(data.cov, np.cov(replicas.T), atol=1e-16)
    assert (data.error[0] == 0) == (name == "pdf_b")
    problem = Problem(data, "cosine", truth.grid)
    assert "raised" in problem.whiten.treatment
    assert problem.chi2(truth.exact(nu)) < 40


@pytest.mark.parametrize(
    "case, message",
    [
        (("Absent_set", 0), "LHAPDF_DATA_PATH"),
        ((NNPDF31, "0-3"), "lacks 3 of the members asked for, the first being member 1"),
        ((NNPDF40, 101), "has the members 0 to 100"),
        ((NNPDF40, 0, 91.0), "spans 1.65 to 2.32"),
    ],
)
def test_what_is_missing_is_an_error(extract, case, message):
    complaint = extract(*case)
    assert message in complaint
    assert "Traceback" not in complaint


def test_a_table_of_another_member_is_refused(extract):
    with pytest.raises(LatreconError, match="members = 8, but"):
        load_scenario({"name": "pdf_a", "members": 8, "table": extract(NNPDF40, 7)}).truth()


def test_a_hessian_set_gives_no_replica_noise(extract, tmp_path):
    table = read_table(extract(NNPDF40, "all")) | {"error_type": "hessian"}
    np.savez(tmp_path / "hessian.npz", **table)
    with pytest.raises(LatreconError, match="Monte Carlo replicas"):
        latrecon.mock({"name": "pdf_a", "table": tmp_path / "hessian.npz"}, NU, 1, 0, "replicas")


def test_missing_lhapdf_is_an_error(monkeypatch):
    monkeypatch.setitem(sys.modules, "lhapdf", None)
    with pytest.raises(LatreconError, match="--sdm conda"):
        latrecon.mock({"name": "pdf_a", "set": NNPDF31}, NU)


@pytest.fixture
def server(tmp_path):
    """A loopback server, as (its folder, its address)."""
    folder = tmp_path / "served"
    folder.mkdir()
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=folder)
    with http.server.HTTPServer(("127.0.0.1", 0), handler) as running:
        threading.Thread(target=running.serve_forever, args=(0.01,), daemon=True).start()
        yield folder, f"http://127.0.0.1:{running.server_port}"
        running.shutdown()


def pack(path, names):
    with tarfile.open(path, "w:gz") as archive:
        for name in names:
            entry = tarfile.TarInfo(name)
            entry.size = 4
            archive.addfile(entry, io.BytesIO(b"data"))


def test_a_downloaded_set_holds_only_its_own_files_and_is_found(server, tmp_path, monkeypatch):
    folder, url = server
    pack(folder / "Toy.tar.gz", ["Toy/Toy.info", "Toy/Toy_0000.dat", "../../stray", "Toy/../stray"])
    into = tmp_path / "sets"
    monkeypatch.setenv("LHAPDF_DATA_PATH", os.pathsep.join([str(folder), str(into)]))
    assert lhapdf_sets.find_set("Toy") is None
    command = [sys.executable, "-m", lhapdf_sets.__name__, "Toy", "--url", url, "--into", into]
    subprocess.run(command, check=True, capture_output=True)
    assert lhapdf_sets.find_set("Toy") == into / "Toy"
    written = {path.name for path in tmp_path.rglob("*") if path.is_file()}
    assert written == {"Toy.tar.gz", "Toy.info", "Toy_0000.dat"}


@pytest.mark.parametrize("fault", ["absent", "cut short", "web page", "no set", "too large"])
def test_a_failed_download_leaves_nothing(server, tmp_path, monkeypatch, fault):
    folder, url = server
    archive = folder / "Toy.tar.gz"
    if fault != "absent":
        pack(archive, ["Other/Other.info" if fault == "no set" else "Toy/Toy.info"])
    if fault in ("cut short", "web page"):
        archive.write_bytes(archive.read_bytes()[:-6] if fault == "cut short" else b"<html>")
    if fault == "too large":
        monkeypatch.setattr(lhapdf_sets, "MAX_BYTES", 3)
    with pytest.raises(LatreconError, match=r"Toy\.tar\.gz"):
        lhapdf_sets.download_set("Toy", url, tmp_path / "sets")
    assert not list((tmp_path / "sets").iterdir())
