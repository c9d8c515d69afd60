"""What the usual names of columns and arrays stand for."""

import re
from collections.abc import Sequence

# The first that fits counts. "other" is often met beside a mean, and is no absolute error of it.
_NAMES = {
    "point": r"points?|t|tau|\u03c4|times?|time_?slice|nu|\u03bd|ioffe(_?time)?|x",
    "value": r"means?|values?|val|avg|average|central|c|corr|correlator|g|y|data",
    "other": r"(.*_)?(var|rel|percent|weight|exact).*|(.*_)?d?im(ag(inary)?|.)?(_.*)?|z|n"
    r"|.*(sigma|\u03c3|err|error|\^)[2\u00b2]",
    "error": r".*err(or)?s?(_.*)?|err.*|d[cgy]|(.*_)?(sigma|\u03c3|std|st?dev|sd|se|sem|stat"
    r"|statistical|syst?|systematics?|unc|uncertainty)(_.*)?",
    "cov": r"cov|covariance",
    "sample": r"[in]?_?(samples?|conf(ig(uration)?)?s?|cfgs?|traj(ectory)?|bin|replica|boot(strap)?"
    r"|jack(knife)?)(_?(id|no|nr|number|index))?",
}


def role_of(name: str) -> str | None:
    """Units and arguments, as in "t [fm]" or "C(t)", are ignored."""
    if re.search(r"%|^d(.+)/\1$", name):
        return "other"
    return next((role for role, names in _NAMES.items() if re.fullmatch(names, _bare(name))), None)


def roles_of(names: Sequence[str]) -> list[str | None]:
    """As `role_of`, and a pair such as M and dM is a value and its error."""
    bare = [_bare(name) for name in names]
    roles = dict(zip(bare, map(role_of, names), strict=True))
    for name in roles:
        value = re.sub(r"^(delta|d|\u03b4|err|sigma)_?|_?err(or)?$", "", name)
        # Beside the points alone, an imaginary part is the value too.
        alone = value.startswith("im") and len(roles.keys() - {""}) == 3
        if value and value != name and value in roles and (roles[value] is None or alone):
            roles[value], roles[name] = "value", "error"
    return [roles[name] for name in bare]


def _bare(name: str) -> str:
    return re.sub(r"[ .-]+", "_", re.split(r"[(\[/]", name.casefold())[0].strip())
