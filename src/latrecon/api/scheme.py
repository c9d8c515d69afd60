"""What a curve in x is: a PDF in a scheme and at a scale, or a curve that nothing has matched."""

from latrecon.problem.kernels import Kernel


def scheme(kernel: Kernel) -> dict[str, str | float]:
    """The `scheme` of f, with `mu_gev` and `alpha_s` if it is matched. Empty for a spectrum."""
    if kernel.family != "pdf":
        return {}
    members = getattr(kernel, "kernels", (kernel,))
    if all(member.matched for member in members):
        return {"scheme": "MS-bar", **members[0].model_dump(include={"mu_gev", "alpha_s"})}
    # A user's own kernel may or may not hold a matching.
    own = any(member.name == "custom" for member in members)
    return {"scheme": "that of your kernel" if own else "unmatched"}


def scheme_in_words(kernel: Kernel) -> str:
    """The same, as a line of a summary or a figure."""
    found = scheme(kernel)
    if "mu_gev" not in found:
        return f"scheme: {found['scheme']}" if found else ""
    return (
        f"the MS-bar PDF at {found['mu_gev']:g} GeV, matched at one loop with "
        f"alpha_s = {found['alpha_s']:g}"
    )
