"""The No-U-Turn sampler of nutpie, and the diagnostics of its chains."""

import warnings
from collections.abc import Callable
from types import ModuleType
from typing import NamedTuple

import numpy as np

from latrecon.base.arrays import Array
from latrecon.base.errors import LatreconError


class Chains(NamedTuple):
    # (chain, draw, quantity)
    draws: Array
    divergences: int
    gradients_per_draw: float


def _libraries() -> tuple[ModuleType, ModuleType]:
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", FutureWarning)  # ArviZ announces a refactor
            import arviz
            import nutpie.compiled_pyfunc
    except ImportError as error:
        raise LatreconError(
            f"sampling needs nutpie ({error}); install the extra: pip install 'latrecon[sampling]'"
        ) from error
    return nutpie, arviz


def sample(
    log_density: Callable[[Array], tuple[float, Array]],
    start: Callable[[int], Array],
    record: Callable[[Array], Array],
    warmup: int,
    **settings: float,
) -> Chains:
    """Run chains from start(seed), and keep record(position) for each draw.

    The `settings` are those of nutpie.sample, such as chains, draws and seed.
    """
    nutpie, _ = _libraries()
    first = start(0)
    model = nutpie.compiled_pyfunc.from_pyfunc(
        first.size,
        lambda: log_density,
        lambda *_seeds: lambda position: {"recorded": record(position)},
        [np.dtype(np.float64)],
        [record(first).shape],
        ["recorded"],
        make_initial_point_fn=start,
    )
    # The density holds the interpreter's lock, so further cores would only contend for it.
    run = nutpie.sample(
        model,
        tune=warmup,
        cores=1,
        save_warmup=False,
        progress_bar=False,
        blocking=False,
        **settings,
    )
    try:
        # A blocking call would swallow Ctrl-C and return the unfinished chains.
        trace = run.wait()
    except KeyboardInterrupt:
        run.cancel()
        raise
    stats = trace.sample_stats
    return Chains(
        trace.posterior["recorded"].values, int(stats.diverging.sum()), float(stats.n_steps.mean())
    )


def mixing(draws: Array) -> tuple[float, float]:
    """The largest rank-normalised R-hat and least bulk effective sample size of the quantities."""
    _, arviz = _libraries()
    quantities = np.moveaxis(draws, 2, 0)
    return (
        float(np.max([arviz.rhat(each) for each in quantities])),
        float(np.min([arviz.ess(each) for each in quantities])),
    )
