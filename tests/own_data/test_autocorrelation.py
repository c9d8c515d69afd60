import numpy as np
import pytest
from scipy.signal import lfilter

from latrecon import Data


def test_autocorrelation_is_measured_until_binning_removes_it():
    white = np.random.default_rng(0).normal(size=(2000, 5))
    chain = lfilter([1], [1, -0.5], white, axis=0)
    assert Data.from_samples(range(5), chain).attrs["autocorrelation"] == pytest.approx(
        0.5, abs=0.04
    )
    assert "autocorrelation" not in Data.from_samples(range(5), chain, bin_size=20).attrs
    assert "autocorrelation" not in Data.from_samples(range(5), white).attrs
