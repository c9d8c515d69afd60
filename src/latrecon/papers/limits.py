"""The papers' words, as limits on what latrecon.papers.measures gives."""

from typing import Any

# The most `error` or `difference` for "excellent", "accurate" or "similar",
EXCELLENT = 0.05
# and for "satisfactory", "acceptable" or "stable".
SATISFACTORY = 0.1
# The largest ratio that is smaller, so that two equal estimates do not count,
SMALLER = 1 - 1e-6
# and that is "significantly" smaller.
SIGNIFICANTLY = 0.8
# The least `agreement` for "consistent" or "within uncertainties".
CONSISTENT = 0.9
# The most error of a mean that still resembles the PDF.
RECOGNISABLE = 0.5
# Eigenvalues count as suppressed once they span more than the second paper's cut.
SUPPRESSED = 1e-4
# The first paper's own marks of a good position and a good width.
POSITION, WIDTH = 0.1, 0.2


def of_order(size: float) -> dict[str, Any]:
    """The limits for "of the order of": half a decade either way."""
    return {"least": size / 10**0.5, "most": size * 10**0.5}
