"""The two standard problems."""

import numpy as np

import latrecon

P1_GRID = np.linspace(-2, 6, 1200)
# The ends are left out, where the default model is infinite or zero.
P2_GRID = (np.arange(2000) + 0.5) / 2000
P2_MODEL = P2_GRID**-0.35 * (1 - P2_GRID) ** 2
P2_MODEL /= P2_MODEL.mean()


def p1(noise, seed=0):
    """Three poles, 32 times."""
    return latrecon.mock("three_deltas", np.linspace(0, 20, 32), noise=noise, seed=seed)


def p2(noise, seed=0):
    """x^-0.25 (1 - x)^3, 12 Ioffe times."""
    truth = {"name": "beta", "a": -0.25, "b": 3}
    return latrecon.mock(truth, np.linspace(0, 10, 12), noise=noise, seed=seed)
