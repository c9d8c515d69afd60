"""The three poles of Burnier and Rothkopf, whose weights span fourteen decades."""

import numpy as np
from pydantic import PositiveFloat

from latrecon.options import BaseOptions
from latrecon.problem.kernels import Laplace
from latrecon.scenarios.base import Peak, Truth
from latrecon.scenarios.distribution import Distribution, truth_of

FAMILY = "spectrum"
POLES = (Peak(-0.5, 1e-14), Peak(1.5, 1 / 26), Peak(3.0, 25 / 26))


class Options(BaseOptions):
    t_max: PositiveFloat = 20.0
    """The last time. The paper gives none; the first pole dominates beyond 14.5."""


def truth(options: Options) -> Truth:
    return truth_of(
        Distribution(poles=POLES),
        Laplace(),
        grid=np.linspace(-2.0, 6.0, 1200),
        points=lambda n_points, nu_max: np.linspace(0.0, options.t_max, n_points),
        window=(-2.0, 6.0),
        attrs={"x_units": "1", "f_units": "1", "point_units": "1"},
    )
