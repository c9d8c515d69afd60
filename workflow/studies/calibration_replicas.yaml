# The calibration on a real fit, with each replica as a truth of its own. It needs LHAPDF.
# Replicas 1 to 50 went into the design of gp, so they are left out.
seed: 1
pdf: {set: NNPDF40_nnlo_as_01180, scale_gev: 1.65}
studies:
  replicas:
    scenarios:
      - {name: pdf_a, sweep: {members: {from: 51, to: 75}}}
      - {name: pdf_b, sweep: {members: {from: 76, to: 100}}}
    n_points: 12
    nu_max: 10
    noise: [1e-2, 1e-3]
    realisations: 2
    keep_curves: 0
    grid: 200
    methods: [gp, mem, br]
