"""HLT against lsdensities."""

from types import SimpleNamespace

import mpmath
import numpy as np

import latrecon
from benchmarks.timing import row, timed

WIDTH = 0.25


def poles(size):
    truth = {"name": "spectrum_population", "index": 0}
    return latrecon.mock(truth, np.arange(1.0, size + 1), noise=1e-4, seed=0)


def lsdensities(data, energies, lambdas, k=0.0):
    """The smeared density as (lambda, energy), by the calls that its own scan makes."""
    from lsdensities import core, transform
    from lsdensities.utils.rhoMath import invert_matrix_ge

    size = len(data)
    values = np.empty((len(lambdas), len(energies)))
    with mpmath.workdps(40):
        width, zero, k = mpmath.mpf(WIDTH), mpmath.mpf(0), mpmath.mpf(k)
        settings = SimpleNamespace(
            tmax=size,
            mpsigma=width,
            mpe0=zero,
            periodicity="EXP",
            time_extent=size,
            kerneltype="FULLNORMGAUSS",
        )
        gram = core.Smatrix_mp(size, k, zero, type="EXP", T=size)
        cov = mpmath.matrix(data.cov / data.mean[0] ** 2)
        for j, energy in enumerate(map(mpmath.mpf, energies)):
            a0 = core.A0_mp(energy, width, k, zero)
            for i, strength in enumerate(lambdas):
                inverse = invert_matrix_ge(gram + float(strength) * a0 * cov)
                g = transform.h_Et_mp_Eslice(inverse, settings, energy, k)
                values[i, j] = mpmath.fdot(g, data.mean.tolist())
    return values


def ours(data, energies, lambdas, k=0.0):
    method = {"name": "hlt", "width": WIDTH, "lambdas": list(lambdas), "k": k}
    return latrecon.reconstruct(data, "laplace", method, energies)


def rows():
    data, energies, lambdas = poles(32), np.linspace(0.3, 1.5, 20), np.geomspace(1e4, 1e-3, 20)
    seconds, result = timed(lambda: ours(data, energies, lambdas), 9)
    theirs, values = timed(lambda: lsdensities(data, energies, lambdas))
    gap = float(np.abs((result.scan_value - values) / result.scan_error).max())
    agreement = f"within {gap:.1g} of the statistical error"
    return [row("hlt, 20 energies x 20 lambdas", "lsdensities", 200, seconds, theirs, agreement)]
