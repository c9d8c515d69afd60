import numpy as np
import pytest

import latrecon

NU = np.linspace(0, 10, 12)


def test_paper_settings_invert_the_sine_matrix():
    nu, x = np.linspace(0, 20, 15), np.linspace(0, 1, 15)
    data = latrecon.mock("beta", nu, noise=1e-4)
    matrix = -x * np.sin(np.outer(nu, x)) * np.r_[0.5, np.ones(13), 0.5] / 14
    inverse = np.linalg.pinv(matrix, rcond=1e-4 / np.linalg.norm(matrix, 2))
    method = {"name": "derivative", "rule": "trapezoid", "cut": 1e-4}
    result = latrecon.reconstruct(data, "cosine", method, x)
    assert result.slope == "given"
    np.testing.assert_allclose(result.value, inverse @ data.slope.mean, atol=1e-8)


def test_differences_propagate_the_covariance():
    clean = latrecon.mock("beta", NU, noise=0).mean
    cov = 1e-6 * 0.7 ** np.abs(np.subtract.outer(NU, NU))

    def run(mean):
        data = latrecon.Data(NU, mean, cov=cov)
        return latrecon.reconstruct(data, "cosine", {"name": "derivative", "cut": 1e-4})

    result = run(clean)
    shifts = [run(clean + column).value - result.value for column in np.linalg.cholesky(cov).T]
    np.testing.assert_allclose(result.stat, np.linalg.norm(shifts, axis=0), rtol=1e-6)


def test_differences_have_no_step_bias_in_any_order():
    nu = np.random.default_rng(0).permutation(np.r_[NU, NU[3]])
    mock = latrecon.mock({"name": "beta", "a": 1, "b": 2}, nu, noise=1e-6)
    result = latrecon.reconstruct(latrecon.Data(nu, mock.mean, mock.error), "cosine", "derivative")
    assert result.slope == "differences"
    assert np.abs(result.value - 12 * result.x * (1 - result.x) ** 2)[40:].max() < 0.02


def test_spectra_are_refused_by_name():
    with pytest.raises(latrecon.LatreconError, match=r"derivative.*laplace"):
        latrecon.reconstruct(latrecon.Data(NU, np.exp(-NU), 1e-3), "laplace", "derivative")
