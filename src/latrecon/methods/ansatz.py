"""A fit of norm x^a (1 - x)^b / B(a + 1, b + 1)."""

import numpy as np
from pydantic import Field

from latrecon.estimate import Estimate
from latrecon.options import BaseOptions
from latrecon.problem import Problem
from latrecon.solvers.beta_shape import ShapeFitter, shape_on
from latrecon.solvers.resampling import unit_noise

FAMILIES = ("pdf",)


class Options(BaseOptions):
    norm: float | None = None
    """The integral of f, if it is known. By default it is fitted."""
    resamples: int = Field(32, ge=2, le=100_000)
    """Refits to perturbed data, for the statistical band."""
    seed: int = Field(0, ge=0)
    """Seed of the perturbations."""


def solve(problem: Problem, options: Options, errors: bool) -> Estimate:
    fitter = ShapeFitter(problem, options.norm)
    target = problem.white_mean
    best = fitter.fit(target)
    estimate = Estimate(
        best.norm * shape_on(problem.grid, best.a, best.b),
        predicted=fitter.predict(best),
        positive=best.norm > 0,
        diagnostics={"norm": best.norm, "a": best.a, "b": best.b},
    )
    if errors:
        noises = unit_noise(options.resamples, target.size, options.seed)
        fits = [fitter.fit(target + noise, near=best) for noise in noises]
        estimate.draws = np.array([fit.norm * shape_on(problem.grid, fit.a, fit.b) for fit in fits])
        for name, spread in zip(("norm", "a", "b"), np.std(fits, axis=0), strict=False):
            estimate.diagnostics[f"{name}_error"] = float(spread)
    return estimate
