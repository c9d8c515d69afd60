"""The words in which figures and the table name the PDF that they ran on."""

from latrecon.papers.runs import Draws


def pdf_input(source: Draws) -> str:
    attrs = source.attrs("A")
    below = ", below the set's grid" if attrs.get("pdf_extrapolated") else ""
    return (
        f"{attrs['pdf_set']}, members {attrs['pdf_members']}, at Q² = "
        f"{attrs['pdf_scale_gev'] ** 2:.3g} GeV²{below}; the integral of A is "
        f"{attrs['pdf_integral']:.3f}."
    )
