"""What the usual names of columns and arrays stand for."""

import re

_NAMES = {
    "point": r"points?|t|tau|\u03c4|times?|time_?slice|nu|\u03bd|ioffe_?time|x",
    "value": r"means?|values?|val|avg|average|central|c|corr|correlator|g|y|data",
    "error": r"(std_?|stat_?|standard_|abs_)?err(ors?)?|errs|sigma|\u03c3|sdev|sem|uncertainty"
    r"|d[cgy]|(mean|value|corr|[cgy])_?err(or)?",
    "cov": r"cov|covariance",
    "sample": r"(samples?|conf(ig(uration)?)?s?|cfgs?|traj(ectory)?|bin|replica|boot(strap)?"
    r"|jack(knife)?)(_?(id|no|index))?",
}
# Third columns that are often met, and are no absolute error.
NO_ERROR = re.compile(r"var|rel|%|percent|^im|weight|exact|^z$", re.IGNORECASE)


def role_of(name: str) -> str | None:
    """Units and arguments, as in "t [fm]" or "C(t)", are ignored."""
    if "%" in name:
        return None
    bare = re.sub(r"[ .-]+", "_", re.split(r"[(\[/]", name.casefold())[0].strip())
    return next((role for role, names in _NAMES.items() if re.fullmatch(names, bare)), None)
