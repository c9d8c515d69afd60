"""`mock`: data with a known answer."""

from numpy.typing import ArrayLike

from latrecon.base.errors import LatreconError
from latrecon.options import Spec
from latrecon.problem.data import Data
from latrecon.scenarios import load_scenario
from latrecon.scenarios.exact_data import exact_data
from latrecon.scenarios.noise_models import load_noise_model
from latrecon.scenarios.noisy_data import add_noise


def mock(
    scenario: Spec,
    points: ArrayLike | None = None,
    noise: float = 1e-4,
    seed: int = 0,
    noise_model: Spec | None = None,
) -> Data:
    """The scenario's exact data at `points`, plus one draw of noise.

    `scenario` and `noise_model` are names, or mappings with a "name" and options. `noise` is
    dD/D under the default model, `relative`, and zero gives the exact mean.

    `pseudo_itd` has a grid of z and momenta, and needs no `points`; if given, they are the Ioffe
    times at the longest z. Its default model is `momentum`, under which `noise` is the error at
    z = 0.5 fm and 1 GeV.
    """
    loaded = load_scenario(scenario)
    model = load_noise_model(loaded.noise_model if noise_model is None else noise_model)
    truth = loaded.truth()
    points = truth.usual_points if points is None else points
    if points is None:
        raise LatreconError(f"scenario {loaded.name} needs points, such as np.linspace(0, 10, 12)")
    return add_noise(exact_data(truth, points), model, noise, seed)
