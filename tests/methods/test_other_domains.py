"""Methods ask a kernel where f lives, and do not infer [0, 1] from its family."""

import numpy as np
import pytest

import latrecon
from latrecon.methods import load_method
from latrecon.problem.kernels import Cosine
from latrecon.problem.problem import Problem


class WideCosine(Cosine):
    @property
    def x_range(self):
        return 0.0, 3.0


@pytest.mark.parametrize("method", ["backus_gilbert", "br", "direct", "mem", "quadratic"])
def test_a_bump_beyond_the_unit_interval_is_found(method):
    nu, centre, width = np.linspace(0, 14, 30), 1.8, 0.3
    mean = np.cos(nu * centre) * np.exp(-((nu * width) ** 2) / 2)
    problem = Problem(latrecon.Data(nu, mean, error=1e-3), WideCosine())
    value = load_method(method)(problem, errors=False).value
    true = np.exp(-(((problem.grid.x - centre) / width) ** 2) / 2) / (width * np.sqrt(2 * np.pi))
    assert np.abs(value - true).max() < 0.15 * true.max()


@pytest.mark.parametrize("kernel", ["cosine", "sine"])
def test_mock_data_carry_the_slope_that_their_kernel_knows(kernel):
    nu = np.linspace(1, 5, 401)
    triangle = {"name": "table", "x": [0, 0.3, 1], "f": [0, 2, 0], "kernel": kernel}
    data = latrecon.mock(triangle, nu, noise=0)
    np.testing.assert_allclose(data.slope.mean, np.gradient(data.mean, nu, edge_order=2), atol=1e-5)
