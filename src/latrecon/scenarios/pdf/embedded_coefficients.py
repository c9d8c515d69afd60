"""Written by `python -m latrecon.scenarios.fit_embedded`; see docs/scenarios.md."""

# On 0.1 < x < 0.9 the residual has RMS 5.6e-03 and maximum 1.8e-02.
# On 0.001 < x < 0.1 it is at most 1.9% of q.
SET = "NNPDF31_nnlo_as_0118"
SCALE_GEV = 1.65
A = -0.491
B = 2.345
COEFFICIENTS = (
    1.5754511,
    1.3622787,
    0.4810145,
    0.621852,
    0.5813183,
    0.4571676,
    0.2814864,
    0.1729689,
    0.1012472,
    0.0373285,
    0.0255338,
    0.0171013,
)
