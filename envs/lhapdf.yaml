# For the rule that tabulates a PDF set. LHAPDF has no wheel, so `--sdm conda` installs it.
channels:
  - conda-forge
dependencies:
  - lhapdf=6.5
  - numpy>=2.0
  - python>=3.11
