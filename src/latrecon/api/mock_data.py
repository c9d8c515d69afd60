"""`mock`: data with a known answer."""

from numpy.typing import ArrayLike

from latrecon.options import Spec
from latrecon.problem.data import Data
from latrecon.scenarios import load_scenario
from latrecon.scenarios.exact_data import exact_data
from latrecon.scenarios.noise_models import load_noise_model
from latrecon.scenarios.noisy_data import add_noise


def mock(
    scenario: Spec,
    points: ArrayLike,
    noise: float = 1e-4,
    seed: int = 0,
    noise_model: Spec = "relative",
) -> Data:
    """The scenario's exact data at `points`, plus one draw of noise.

    `scenario` and `noise_model` are names, or mappings with a "name" and options. `noise` is
    dD/D under the default model, and zero gives the exact mean.
    """
    model = load_noise_model(noise_model)
    return add_noise(exact_data(load_scenario(scenario).truth(), points), model, noise, seed)
