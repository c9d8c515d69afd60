"""Which members of an LHAPDF set make up a truth, by the set's ErrorType."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from latrecon.base.errors import LatreconError


def core_type(error_type: str) -> str:
    """Such as "replicas" for "replicas+as"."""
    return error_type.lower().split("+")[0]


def variation_count(error_type: str) -> int:
    """The members at the end of a set that vary a parameter, such as alpha_s.

    Each parameter has two, or one if its name starts with # or $. LHAPDF joins names by + or *.
    """
    names = re.split(r"[+*]", error_type)[1:]
    return sum(1 if name.startswith(("#", "$")) else 2 for name in names)


def truth_members(asked: Sequence[int], table: Mapping[str, Any]) -> list[int]:
    """Those of the members `asked` whose mean is the truth. `table` is from lhapdf_extract.py."""
    error_type = str(table["error_type"])
    core = core_type(error_type)
    if len(asked) == 1 or core not in ("replicas", "hessian", "symmhessian"):
        return list(asked)
    if core == "replicas":
        # Member 0 is usually the mean of the others, and would narrow their spread.
        first = 0 if table.get("zero_is_replica") else 1
        usable = range(first, int(table["set_size"]) - variation_count(error_type))
    else:
        # The others are steps along eigenvectors, whose mean is not the best fit.
        usable = range(1)
    members = [member for member in asked if member in usable]
    if not members:
        raise LatreconError(
            f"{table['set']} has the error type {error_type}, so the mean of these members is no "
            "PDF of the fit; ask for `all` members or for a single one"
        )
    return members
