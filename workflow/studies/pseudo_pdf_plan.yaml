# What does a pseudo-PDF simulation need? docs/questions/pseudo_pdf_plan.md has the results.
seed: 1
studies:
  pseudo:
    scenarios:
      - {name: pseudo_itd, sweep: {index: {from: 0, to: 35}}}
    methods: gp
    n_points: 40          # 8 z times 5 momenta
    nu_max: [4, 8]        # momenta up to 1.2 and 2.5 GeV
    noise: [0.02, 0.004]  # the error at z = 0.5 fm and 1 GeV
    realisations: 1
    grid: 200
