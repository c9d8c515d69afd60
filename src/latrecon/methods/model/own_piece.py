"""The user's function f(x, **parameters) as a piece."""

import inspect
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from latrecon.base.arrays import Array
from latrecon.base.errors import LatreconError
from latrecon.methods.model.panels import ORDER, Integrator, Panels, refined
from latrecon.methods.model.pieces import Parameter, Piece
from latrecon.options import import_file

# A panel may miss this share of the function's whole effect on the data.
_MISS = 1e-10
# Values that agree to this share of their size are equal but for rounding.
_SAME = 1e-11
# Linearity is tested at this many sets of parameters.
_TRIALS = 4


def function_in(text: str) -> Callable[..., Any]:
    """That of "FILE.py:FUNCTION", or `model` in "FILE.py"."""
    stem, _, name = text.rpartition(".py")
    name = name.removeprefix(":") or "model"
    function = getattr(import_file(Path(f"{stem}.py"), "model"), name, None)
    if not callable(function):
        raise LatreconError(f"{stem}.py defines no function {name}(x, ...)")
    return function


class OwnPiece(Piece):
    """Its amplitudes are an unnamed 1, and then the parameters in which it proves linear."""

    def __init__(self, space: Integrator, function: Callable[..., Any]) -> None:
        self.space, self.function = space, function
        self.amplitudes = [Parameter("", fixed=1.0)]
        self.shapes = []
        for one in list(inspect.signature(function).parameters.values())[1:]:
            if one.kind in (one.VAR_KEYWORD, one.VAR_POSITIONAL):
                continue
            if one.default is one.empty:
                typical = space.resolution / 5, space.visible[1] - space.visible[0]
                self.shapes.append(Parameter(one.name, typical=typical))
            elif isinstance(one.default, int | float) and not isinstance(one.default, bool):
                self.shapes.append(Parameter(one.name, start=float(one.default), guessed=True))

    def find_amplitudes(self, starts: Array) -> None:
        """Make amplitudes of the parameters in which it is jointly linear at some `starts`."""
        names, rng = [one.name for one in self.shapes], np.random.default_rng(0)
        trials = [dict(zip(names, start, strict=True)) for start in starts[:_TRIALS]]
        x = np.append(Panels.between(self.space.edges[None]).rule()[0], starts[:_TRIALS])
        x = x[(x > self.space.low) & (x < self.space.high)]
        self._call(x, trials[0])
        if self.fault and all(one.start is not None for one in self.shapes if one.fixed is None):
            raise LatreconError(self.fault)

        def is_linear(chosen: list[str], trial: dict[str, float]) -> bool:
            mix = rng.uniform(-2, 2, len(chosen)) * [trial[name] or 1.0 for name in chosen]
            parts = self._components(x, trial, chosen) * np.append(1, mix)[:, None]
            whole = self._call(x, trial | dict(zip(chosen, mix, strict=True)))
            size = np.abs(parts).max()
            return bool(np.abs(parts.sum(axis=0) - whole).max() < _SAME * size and parts[-1].any())

        usable = [trial for trial in trials if np.isfinite(self._call(x, trial)).all()]
        for one in [one for one in self.shapes if one.fixed is None and usable]:
            chosen = [other.name for other in (*self.amplitudes[1:], one)]
            try:
                linear = all(is_linear(chosen, trial) for trial in usable)
            except LatreconError:
                linear = False  # The function refuses zero, or a negative value.
            if linear:
                self.shapes.remove(one)
                self.amplitudes.append(one)
        self.fault = ""

    def _call(self, x: Array, given: dict[str, float]) -> Array:
        try:
            values = np.broadcast_to(self.function(x, **given), x.shape)
            values = values.astype(float, casting="same_kind")
        except Exception as error:
            raise LatreconError(
                f"the model fails with {_listed(given)}: {error!r}. It must take an array of x, "
                "and give a real number for each"
            ) from error
        if not np.isfinite(values).all():
            place = np.argmin(np.isfinite(values))
            self.fault = (
                f"the model is {values[place]} at x = {x[place]:.6g}, with {_listed(given)}. Make "
                "it finite there, or keep the fit away with the options bounds or support"
            )
            return np.full(x.size, np.nan)
        return values

    def _components(self, x: Array, shape: dict[str, float], linear: list[str]) -> Array:
        off = shape | dict.fromkeys(linear, np.float64(0))
        rest = self._call(x, off)
        return np.array([rest, *(self._call(x, off | {name: 1.0}) - rest for name in linear)])

    def masses(self, shapes: Array, edges: Array, order: int = ORDER) -> tuple[Panels, Array]:
        names, linear = ([one.name for one in part] for part in (self.shapes, self.amplitudes[1:]))
        given = [dict(zip(names, shape, strict=True)) for shape in shapes]
        effect = np.zeros((len(self.amplitudes), len(shapes)))

        def function(owner: np.ndarray, x: Array) -> Array:
            owners, starts = np.unique(owner, return_index=True)
            parts = zip(owners, np.split(x, starts[1:]), strict=True)
            values = [self._components(part.ravel(), given[i], linear) for i, part in parts]
            return np.hstack(values).reshape(-1, *x.shape)

        def allowed(panels: Panels, values: Array) -> Array:
            reach = (panels.high - panels.low) * self.space.sensitivity[self.space.place(panels)]
            for known, sizes in zip(effect, np.abs(values[..., :ORDER]).mean(axis=2), strict=True):
                np.maximum(known, np.bincount(panels.owner, sizes * reach, known.size), out=known)
            # An amplitude's part is a difference, which keeps the rounding of the rest.
            rounding = _SAME * np.abs(values[0]).max(axis=1)
            return _MISS * effect[:, panels.owner] / reach + rounding

        # A narrow peak or a step most often sits at the value of a parameter.
        both = np.hstack([shapes, np.tile(edges, (len(shapes), 1))])
        start = Panels.between(np.clip(both, self.space.low, self.space.high))
        panels, values = refined(start, function, allowed)
        return panels, values * panels.rule()[1]


def _listed(given: dict[str, float]) -> str:
    return ", ".join(f"{name} = {value:.6g}" for name, value in given.items()) or "no parameters"
