"""How numba compiles the sampler, and keeps the result for later processes."""

import hashlib
from pathlib import Path
from typing import Any

import numpy as np
from numba import njit

_OPTIONS: dict[str, Any] = {"fastmath": True, "error_model": "numpy", "no_cpython_wrapper": True}
compiled_with_arrays = njit(**_OPTIONS)
# For functions that make no array. Counting references to their arguments would slow them.
_UNCOUNTED: dict[str, Any] = {**_OPTIONS, "_nrt": False}
compiled = njit(**_UNCOUNTED)
# For the functions that Python calls. Their cached code includes all that they call in turn.
cached = njit(cache=True, fastmath=True, error_model="numpy")
# numba does not notice an edit to a function in another file, but it does key its cache on the
# variables of a closure. So each cached function encloses this digest of all the files.
_FILES = ("algebra", "components", "curves", "glide", "jump")
_TEXT = b"".join(Path(__file__).with_name(f"{name}.py").read_bytes() for name in _FILES)
SOURCES = hashlib.sha256(_TEXT).hexdigest()

# In compiled code these are numba's own generator, which leaves NumPy's alone.
seed, random = np.random.seed, np.random.random
normal, gamma = np.random.standard_normal, np.random.gamma
