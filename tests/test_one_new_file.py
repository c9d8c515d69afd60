"""A method or a scenario joins the package as one new file."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import latrecon

METHOD = '''"""The constant that fits best."""
import numpy as np
from latrecon.estimate import Estimate

def solve(problem, options, errors):
    column = problem.white_matrix.sum(axis=1)
    return Estimate(np.full(len(problem.grid), column @ problem.white_mean / (column @ column)))
'''
SCENARIO = """
from latrecon.scenarios.distribution import PDF_PANELS, Distribution, truth_of

def truth(options):
    return truth_of(Distribution(lambda x: 3 + 0 * x, PDF_PANELS))
"""
USE = """
import numpy as np
import latrecon
from latrecon import methods, scenarios

assert "constant" in methods.NAMES and "plateau" in scenarios.NAMES
assert "distribution" not in scenarios.NAMES
data = latrecon.mock("plateau", np.arange(6.0), noise=1e-5, seed=1)
np.testing.assert_allclose(latrecon.reconstruct(data, "cosine", "constant")["value"], 3, rtol=1e-4)
"""


def test_a_new_method_recovers_a_new_scenario(tmp_path):
    package = shutil.copytree(Path(latrecon.__file__).parent, tmp_path / "latrecon")
    (package / "methods" / "constant.py").write_text(METHOD)
    (package / "scenarios" / "plateau.py").write_text(SCENARIO)
    environment = os.environ | {"PYTHONPATH": str(tmp_path)}
    subprocess.run([sys.executable, "-c", USE], env=environment, check=True)
