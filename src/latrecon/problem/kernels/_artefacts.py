"""The prior of the smooth functions of nu that multiply a pseudo-ITD's artefacts."""

import numpy as np
from scipy.special import gammaln, xlogy

from latrecon.base.arrays import Array

# The correlation length in nu is LENGTH at 0, and grows in proportion to nu beyond KNEE.
LENGTH, KNEE = 2.5, 4.0
# A shape that stays below this on every row is left out.
NEGLIGIBLE = 0.01
# Enough for any Ioffe time that the kernel takes.
MAX_ORDER = 100


def shapes(nu: Array, odd: bool) -> dict[int, Array]:
    """The terms s^k exp(-s^2/2)/sqrt(k!) of one parity, by k, where s is a stretched nu.

    With unit normal coefficients they sum to a squared-exponential Gaussian process, made even or
    odd. Leaving out k = 0 holds it to zero at nu = 0. A term does not depend on the other rows, so
    sets of data can share it.
    """
    s = KNEE / LENGTH * np.arcsinh(np.abs(nu) / KNEE)
    orders = np.arange(1 if odd else 2, MAX_ORDER, 2)[:, None]
    terms = np.exp(xlogy(orders, s) - s**2 / 2 - gammaln(orders + 1) / 2) * np.sign(nu) ** orders
    return {
        int(k): term
        for k, term in zip(orders[:, 0], terms, strict=True)
        if np.abs(term).max() > NEGLIGIBLE
    }
