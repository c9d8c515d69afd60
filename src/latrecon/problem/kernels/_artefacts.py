"""The prior of the smooth functions of nu that multiply a pseudo-ITD's artefacts."""

import numpy as np

from latrecon.base.arrays import Array

# The shapes are harmonics of the angle 2 arctan(nu/REACH), so they slow down beyond this nu.
REACH = 10.0
# The last one oscillates as fast as a parton with x = 1 does, out to nu = 15.
ORDERS = np.arange(1, 17)
# Beyond this order the amplitudes fall as its inverse square, as for a Matern 3/2 process.
KNEE = 3.0


def shapes(nu: Array, odd: bool) -> Array:
    """(order, row): functions of one parity that vanish at nu = 0.

    With unit normal coefficients, their sum is smooth and about 1 in size. A shape does not depend
    on the other rows, so sets of data can share it.
    """
    phase = np.outer(ORDERS, 2 * np.arctan(nu / REACH))
    amplitude = 1 / (1 + (ORDERS[:, None] / KNEE) ** 2)
    return amplitude / np.linalg.norm(amplitude) * (np.sin(phase) if odd else 1 - np.cos(phase))
