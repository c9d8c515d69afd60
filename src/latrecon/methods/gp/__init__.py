"""Gaussian-process reconstruction, with the hyperparameters summed over or fixed."""

from collections.abc import Callable
from typing import Annotated, Any, Self

import numpy as np
from pydantic import Field, NonNegativeInt, PositiveFloat, model_validator
from pydantic.json_schema import SkipJsonSchema
from scipy.special import chdtri

from latrecon.base.arrays import Array
from latrecon.base.errors import LatreconError
from latrecon.estimate import LEVELS, Estimate
from latrecon.methods.gp.correlations import Kind
from latrecon.methods.gp.gaussian_process import Model
from latrecon.methods.gp.pdf_process import pdf_model
from latrecon.methods.gp.stationary_process import spectrum_model, stationary_model
from latrecon.options import BaseOptions, Curve
from latrecon.problem.fit_quality import FALSE_ALARM, chi2_quantile
from latrecon.problem.problem import Problem

MAX_DRAWN = 100_000_000


class Options(BaseOptions):
    """Any of the first four replaces the built-in prior by mean + amplitude * a plain process."""

    mean: Annotated[float | Curve, Field(union_mode="left_to_right")] | None = None
    """The prior's mean: a number, or one value for each grid point. Zero if left out."""
    covariance: Kind | SkipJsonSchema[Callable[[Any, Any], Any]] | None = None
    """A correlation function by name, or a function of (x, y). matern52 if left out."""
    amplitude: PositiveFloat | None = None
    """The prior's standard deviation, in the units of f. Summed over if left out."""
    length: PositiveFloat | None = None
    """The correlation length, in the units of x. Summed over if left out."""
    draws: int = Field(200, ge=2, le=100_000)
    """The number of posterior draws, from which derived quantities get their bands."""
    seed: NonNegativeInt = 0
    """Of the draws. The estimate and its bands do not depend on it."""

    @model_validator(mode="after")
    def _check_length(self) -> Self:
        if callable(self.covariance) and self.length is not None:
            raise ValueError("a covariance function holds its own length; leave out `length`")
        return self

    @property
    def built_in(self) -> bool:
        return self.mean is self.covariance is self.amplitude is self.length is None


def solve(problem: Problem, options: Options, errors: bool) -> Estimate:
    grid = problem.grid
    if errors and options.draws * len(grid) > MAX_DRAWN:
        raise LatreconError(
            f"{options.draws} draws times {len(grid)} grid points exceed the limit of "
            f"{MAX_DRAWN:,}; ask for fewer draws"
        )
    mean = np.zeros(len(grid))
    given = options.mean
    if given is not None:
        mean += grid.extend(given, "mean") if isinstance(given, np.ndarray) else given
    model = _model(problem, options, mean)
    mixture = model.mixture
    estimate = Estimate(
        mean + model.to_grid @ mixture.mean,
        predicted=model.matrix @ mixture.mean + (problem.matrix @ mean if mean.any() else 0.0),
        # Exact rows are met in full, and are no degrees of freedom to begin with.
        parameters=max(0.0, mixture.parameters - int(problem.whiten.exact.sum())),
        diagnostics={**model.diagnostics, "prior_chi2": mixture.tension},
    )
    # A flexible prior can reach almost any data, but only by a curve that it finds absurd.
    limit = max(chi2_quantile(problem), chdtri(mixture.directions, FALSE_ALARM))
    if options.amplitude is None and not callable(options.covariance) and mixture.tension > limit:
        estimate.reject("only a curve that the prior all but excludes reaches the data")
    if errors:
        _add_bands(estimate, model)
        draws, noise = mixture.draws(options.draws, options.seed)
        estimate.draws = mean + draws @ model.to_grid.T
        estimate.noise_draws = estimate.value + noise @ model.to_grid.T
    return estimate


def _model(problem: Problem, options: Options, mean: Array) -> Model:
    if not options.built_in:
        covariance = options.covariance or "matern52"
        return stationary_model(problem, mean, covariance, options.amplitude, options.length)
    on_unit_interval = np.allclose(problem.grid.edges[[0, -1]], [0, 1], rtol=0, atol=1e-6)
    is_pdf = problem.kernel.family == "pdf" and on_unit_interval
    return pdf_model(problem) if is_pdf else spectrum_model(problem)


def _add_bands(estimate: Estimate, model: Model) -> None:
    mixture, levels = model.mixture, np.array(LEVELS)
    ends = mixture.quantiles(np.concatenate([1 - levels, 1 + levels]) / 2)
    # The quantiles reach the grid in units of the standard deviation.
    unit = np.abs(model.to_grid @ np.sqrt(mixture.variance))
    offsets = (ends - mixture.mean) @ model.to_grid.T / np.where(unit > 0, unit, 1.0)
    below, above = np.split(offsets * model.spread(mixture.variance), 2)
    # Far out in a tail, interpolation could let the curves cross.
    estimate.lower = estimate.value + np.minimum.accumulate(np.minimum(below, 0.0))
    estimate.upper = estimate.value + np.maximum.accumulate(np.maximum(above, 0.0))
    estimate.stat = model.spread(mixture.noise_variance)
    estimate.syst = model.spread(mixture.variance - mixture.noise_variance)
