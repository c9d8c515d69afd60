"""Whether a result is matched to the MS-bar scheme, and advice for data that need to be."""

import numpy as np

from latrecon.problem.data import Data
from latrecon.problem.kernels import Kernel
from latrecon.problem.problem import Problem

# The plain Ioffe-time kernels, and the option under which pseudo_pdf takes the same data.
_PLAIN = {"cosine": "", "sine": ' with part "im"'}


def matching_attrs(problem: Problem, fits: bool) -> dict[str, int | float | str]:
    """The attributes of a result that say what its distribution is. A spectrum has none.

    Where the result `fits`, advice is a remark. Otherwise it is part of the reason.
    """
    kernel = problem.kernel
    if kernel.family != "pdf":
        return {}
    attrs: dict[str, int | float | str] = {"matched": int(kernel.matched)}
    if kernel.matched:
        first = kernel.for_sets(max(1, len(problem.data.sets)))[0]
        attrs["mu_gev"] = getattr(first, "mu_gev", np.nan)
    if fits and _count_z(problem.data) > 1 and (advice := matching_advice(problem.data, kernel)):
        attrs["matching_remark"] = advice
    return attrs


def matching_advice(data: Data, kernel: Kernel) -> str:
    """What to tell of pseudo_pdf where a plain kernel meets data that may be at several z."""
    names = {one.name for one in kernel.for_sets(max(1, len(data.sets)))}
    count = _count_z(data)
    if not names <= set(_PLAIN) or count == 1:
        return ""
    name = min(names)
    remedy = f"the kernel pseudo_pdf{_PLAIN[name]} matches each z to the MS-bar scheme"
    if count:
        return f"the data are at {count} values of z, which the {name} kernel ignores; {remedy}"
    return f"if the data are at several z, give it in fm as the label z: {remedy}"


def _count_z(data: Data) -> int:
    """The number of different separations, or 0 if the data do not give them."""
    z = data.labels.get("z")
    if z is None:
        return 0
    return np.unique(np.abs(z[np.isfinite(z)]) if z.dtype.kind in "if" else z).size
