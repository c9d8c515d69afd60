"""Write the example files, which hold mock data with known answers."""

from pathlib import Path

import numpy as np
from scipy.special import beta, hyp1f1

import latrecon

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

# The same q(x) as an MS-bar PDF at 2 GeV, seen at 8 z and 5 momenta, with artefacts of a few per
# cent. The file leaves out the spacing, a = 0.08 fm, and gives z in lattice units.
pdf = {"name": "beta", "a": -0.25, "b": 3}
data = latrecon.mock({"name": "pseudo_itd", "pdf": pdf}, noise=0.004, seed=1)
table = np.column_stack([data.labels["z"] / data.labels["a"], data.points, data.mean, data.cov])
names = ["z_over_a", "nu", "mean", *(f"cov_{i + 1}" for i in range(len(data)))]
np.savetxt(HERE / "pseudo_itd.csv", table, "%.7g", ",", header=",".join(names), comments="")
x = np.linspace(0.01, 1, 100)
table = np.column_stack([x, x**-0.25 * (1 - x) ** 3 / beta(0.75, 4)])
np.savetxt(HERE / "true_pdf.csv", table, "%.5g", ",", header="x,q", comments="")
