import numpy as np
import pytest

import latrecon
from latrecon import Data, derived

pyerrors = pytest.importorskip("pyerrors")

TIMES = np.arange(16)


def correlator(count, seed=0):
    noise = 0.01 * np.random.default_rng(seed).normal(size=(count, TIMES.size))
    samples = (np.exp(-0.35 * TIMES) + 2 * np.exp(-0.9 * TIMES)) * (1 + noise)
    return pyerrors.Corr([pyerrors.Obs([column], ["A"]) for column in samples.T])


def factor(count):
    return pyerrors.Obs([np.random.default_rng(9).normal(0.75, 0.1, count)], ["B"])


@pytest.mark.parametrize("z", [pyerrors.cov_Obs(0.75, 0.04**2, "Z"), factor(5000), factor(10)])
def test_a_factor_adds_its_own_covariance_and_keeps_the_count(z):
    z.gamma_method()
    plain, data = Data(correlator(200)), Data(correlator(200) * z)
    expected = z.value**2 * plain.cov + z.dvalue**2 * np.outer(plain.mean, plain.mean)
    np.testing.assert_allclose(data.cov, expected, rtol=1e-9)
    assert data.n_samples == 200


def test_a_renormalised_correlator_keeps_its_states():
    data = Data(correlator(400) * pyerrors.cov_Obs(0.75, 0.04**2, "Z"))
    ground, excited = (
        derived.peaks(latrecon.reconstruct(data, "laplace")).isel(peak=i) for i in (0, 1)
    )
    assert (ground.position, excited.position) == pytest.approx((0.35, 0.9), rel=0.01)
    # Any fit is drawn down along a normalisation whose error scales with the noisy data.
    assert ground.weight == pytest.approx(0.75, abs=1.5 * 0.04)
    assert 0.03 < ground.weight_error < 0.06


def test_few_configurations_stay_few_beside_a_large_ensemble():
    for seed in range(20):
        data = Data(correlator(20, seed) * factor(5000))
        assert data.n_samples == 20
        assert latrecon.reconstruct(data, "laplace", "br", errors=False).status == "ok"


def test_replicas_and_gaps_are_matched_by_configuration():
    first, second = np.random.default_rng(0).normal(size=(2, 400))
    names, odd = ["A|r0", "A|r1"], range(1, 401, 2)
    whole = pyerrors.Obs([first, second], names)
    half = pyerrors.Obs([first[::2], second[::2]], names, idl=[odd, odd])
    # The mean of all samples, and that of half of them.
    assert Data([whole, half]).correlation[0, 1] == pytest.approx(np.sqrt(0.5), abs=0.05)
