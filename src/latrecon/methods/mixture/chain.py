"""One Markov chain, as the two compiled functions that Python calls."""

import pickle
import subprocess
import sys
from typing import Any

import numpy as np

from latrecon.base.arrays import Array
from latrecon.methods.mixture import compiling, curves
from latrecon.methods.mixture.compiling import compiled_with_arrays, random
from latrecon.methods.mixture.components import (
    AMPLITUDE,
    EMPTY,
    SHAPE,
    SLOTS,
    fill_column,
    fill_columns,
    place_of,
)
from latrecon.methods.mixture.glide import glide
from latrecon.methods.mixture.jump import move_one
from latrecon.methods.mixture.prior import Prior
from latrecon.methods.mixture.response import Response
from latrecon.methods.mixture.shapes import Shapes


@compiled_with_arrays
def _advance(
    state: Array, gain: float, sweeps: int, time: float, seed: int, table: Response, shapes: Shapes,
    prior: Prior, components: Array, fits: Array,
) -> None:  # fmt: skip
    """Sweep over `state`, with `gain` as a factor on the whitened data.

    At even intervals, `components` gets each slot's shape, position, width and weight, and `fits`
    the data of their sum.
    """
    compiling.seed(seed)
    rank, room = table.target.size, SLOTS + 3
    columns, q = np.zeros((SLOTS + 1, rank + 1)), np.zeros((room, rank + room))
    r, without, odds = np.zeros((room, room)), np.zeros(room), np.zeros(4)
    used = np.zeros(SLOTS, np.int64)
    fill_columns(state, columns, table, shapes, prior)
    interval = sweeps // len(fits)
    for sweep in range(sweeps):
        for slot in range(SLOTS):
            move_one(slot, state, columns, gain, table, shapes, prior, used, q, r, without, odds)
        glide(state, columns, gain, time * 2.0 ** (2 * random() - 1), table, shapes, prior)
        kept = sweep // interval
        if (sweep + 1) % interval or kept >= len(fits):
            continue
        for slot in range(SLOTS):
            part, out = state[slot], components[kept, slot]
            out[0] = part[SHAPE]
            if part[SHAPE] != EMPTY:
                out[1], out[2] = place_of(part, table, shapes, prior)
                out[3] = part[AMPLITUDE] / fill_column(part, table, shapes, prior, columns[slot])
                for i in range(rank):
                    fits[kept, i] += part[AMPLITUDE] * columns[slot, i]


def _cached_functions(sources: str) -> dict[str, Any]:
    @compiling.cached
    def advance(*arguments: Any) -> None:
        if sources:
            _advance(*arguments)

    @compiling.cached
    def add_masses(*arguments: Any) -> None:
        if sources:
            curves.add_masses(*arguments)

    return {"advance": advance, "add_masses": add_masses}


CACHED = _cached_functions(compiling.SOURCES)
_COMPILE = f"""
import pickle, sys
sys.path = pickle.load(sys.stdin.buffer)
from {__name__} import CACHED
name, arguments = pickle.load(sys.stdin.buffer)
CACHED[name](*arguments)
"""


def call_cached(name: str, *arguments: Any) -> None:
    """Call one of `CACHED`, which another process compiles if numba has no code for it yet.

    Code that was compiled in this process rounds differently from that in the cache, and so the
    first result would differ from all later ones.
    """
    function = CACHED[name]
    # numba has no public way to ask.
    if not function.signatures and not function._cache._cache_file._load_index():
        if name == "advance":
            print("latrecon: compiling the sampler, once; this takes about 20 s", file=sys.stderr)
        job = pickle.dumps(sys.path) + pickle.dumps((name, arguments), pickle.HIGHEST_PROTOCOL)
        subprocess.run([sys.executable, "-P", "-c", _COMPILE], input=job, check=True)
    function(*arguments)
