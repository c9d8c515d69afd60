"""Write the example files, which hold mock data with known answers."""

from pathlib import Path

import numpy as np
from scipy.special import hyp1f1

HERE = Path(__file__).parent
rng = np.random.default_rng(1)

# Two states, at 0.35 and 0.9 with weights 1 and 2, on 32 time slices; noise correlated in time.
t = np.arange(32)
exact = sum(w * (np.exp(-e * t) + np.exp(-e * (32 - t))) for e, w in ((0.35, 1), (0.9, 2)))
noise = rng.standard_normal((200, 32)) @ np.linalg.cholesky(0.8 ** np.abs(t - t[:, None])).T
np.savetxt(
    HERE / "correlator.txt",
    exact * (1 + 0.02 * noise),
    fmt="%.5e",
    header="Mock correlator: one configuration to a line, t = 0 to 31",
)

# q(x) proportional to x^-0.25 (1-x)^3, with unit integral and <x> = 3/19.
nu = np.arange(11.0)
error = 0.001 * nu
mean = hyp1f1(0.75, 4.75, 1j * nu).real + error * rng.standard_normal(nu.size)
table = np.column_stack([nu, mean, error])
np.savetxt(HERE / "itd.csv", table, "%.5g", ",", header="nu,mean,error", comments="")
