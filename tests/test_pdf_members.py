"""LHAPDF's error types and search paths, on small sets that LHAPDF itself reads."""

import json
import os
import subprocess

import numpy as np
import pytest

from latrecon import LatreconError
from latrecon.scenarios import lhapdf_extract, load_scenario
from latrecon.study.config import Pdf
from latrecon.study.job_specs import JobSpecs
from latrecon.study.pdf_tables import plan_table

# Member m has q = SIZES[m] (1 - x)^3, whose integral is a quarter of that.
SIZES = [4.0, 3.0, 3.5, 4.25, 6.0, 9.0, 20.0]
PEER = """
import json, lhapdf
lhapdf.setVerbosity(0)
print(json.dumps(lhapdf.getPDFSet("Toy").uncertainty({}).central))
"""


@pytest.fixture
def python():
    if not os.environ.get("LATRECON_TEST_LHAPDF_PYTHON"):
        pytest.skip("LATRECON_TEST_LHAPDF_PYTHON does not name a Python that has LHAPDF")
    return os.environ["LATRECON_TEST_LHAPDF_PYTHON"]


def write_set(folder, error_type, first_type="central"):
    (folder / "Toy").mkdir(parents=True)
    (folder / "Toy/Toy.info").write_text(
        f"Format: lhagrid1\nNumMembers: {len(SIZES)}\nErrorType: {error_type}\nFlavors: [2]\n"
        "XMin: 1e-6\nXMax: 1\nQMin: 1\nQMax: 4\nOrderQCD: 0\nAlphaS_OrderQCD: 0\n"
        "AlphaS_Lambda5: 0.2\n"
    )
    x = np.concatenate([np.geomspace(1e-6, 0.1, 60)[:-1], np.linspace(0.1, 1, 60)])
    for member, size in enumerate(SIZES):
        kind = "replica" if member else first_type
        lines = [f"PdfType: {kind}"] if kind else []
        lines += ["Format: lhagrid1", "---", " ".join(map(str, x)), "1 2 3 4", "2"]
        lines += map(str, np.repeat(size * x * (1 - x) ** 3, 4))
        (folder / f"Toy/Toy_{member:04d}.dat").write_text("\n".join([*lines, "---\n"]))


def truth_of(python, folder, members):
    table = folder / "table.npz"
    options = ["--set", "Toy", "--members", members, "--search", folder, "--output", table]
    subprocess.run([python, lhapdf_extract.__file__, *options], check=True)
    return load_scenario({"name": "pdf_a", "members": members, "table": table}).truth()


@pytest.mark.parametrize(
    ("error_type", "used"),
    [
        ("replicas", "1-6"),
        ("replicas+as", "1-4"),
        ("replicas+as+$mc", "1-3"),
        ("replicas+as*mb", "1-2"),
        ("hessian", "0"),
        ("symmhessian+as", "0"),
    ],
)
def test_the_truth_is_the_central_value_of_lhapdf(python, tmp_path, error_type, used):
    write_set(tmp_path, error_type)
    environment = os.environ | {"LHAPDF_DATA_PATH": str(tmp_path)}
    central = json.loads(
        subprocess.check_output([python, "-c", PEER.format(SIZES)], env=environment)
    )
    for members in ("all", "replicas"):
        truth = truth_of(python, tmp_path, members)
        assert truth.attrs["pdf_members"] == used
        assert truth.attrs["pdf_integral"] == pytest.approx(central / 4, rel=1e-3)
        assert (truth.replicas is None) == (used == "0")


@pytest.mark.parametrize(("first_type", "first"), [("replica", 0), ("central", 1), ("", 1)])
def test_member_0_counts_if_it_is_a_replica(python, tmp_path, first_type, first):
    write_set(tmp_path, "replicas", first_type)
    integrals = truth_of(python, tmp_path, "replicas").replicas(np.zeros(1))[:, 0]
    np.testing.assert_allclose(4 * integrals, SIZES[first:], rtol=1e-3)


@pytest.mark.parametrize("error_type", ["hessian", "replicas+as"])
def test_a_variation_is_a_truth_alone_but_is_never_averaged(python, tmp_path, error_type):
    write_set(tmp_path, error_type)
    assert truth_of(python, tmp_path, "6").attrs["pdf_integral"] == pytest.approx(5, rel=1e-3)
    with pytest.raises(LatreconError, match="a single one"):
        truth_of(python, tmp_path, "5,6")


def test_a_set_that_only_the_chosen_lhapdf_knows_of_is_not_downloaded(python, tmp_path):
    write_set(tmp_path / "own", "replicas")
    wrapper = tmp_path / "python"
    wrapper.write_text(f'#!/bin/sh\nLHAPDF_DATA_PATH="{tmp_path}/own" exec "{python}" "$@"\n')
    wrapper.chmod(0o755)
    specs = JobSpecs()
    plan_table(load_scenario({"name": "pdf_a", "set": "Toy"}), Pdf(python=str(wrapper)), specs)
    # No download is among the jobs.
    (table,) = specs.planned.values()
    assert table["search"] == str(tmp_path / "own")
