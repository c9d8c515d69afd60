"""The one exception that users see, and the wording of its commonest message."""

from collections.abc import Iterable
from difflib import get_close_matches


class LatreconError(Exception):
    """Bad input, or data that a method cannot describe. The text gives cause and remedy."""


def unknown_name(kind: str, name: object, valid: Iterable[str]) -> str:
    choices = sorted(valid)
    if not choices:
        return f"unknown {kind} {name!r}; none is accepted here"
    nearest = get_close_matches(str(name).lower(), choices, n=1, cutoff=0.0)[0]
    return f"unknown {kind} {name!r}; did you mean {nearest!r}? Valid: {', '.join(choices)}"
