# Do the curves, smeared values, moments and peaks of spectra cover the truth?
# docs/calibration.md has the commands and the tables.
seed: 1
studies:
  spectra:
    scenarios:                 # each 10 in a row hold every family once
      - &s10 {name: spectrum_population, part: report, sweep: {index: {from: 0, to: 9}}}
      - {name: spectrum_population, part: report, sweep: {index: {from: 10, to: 119}}}
    n_points: [16, 32]
    noise: [1e-2, 1e-3, 1e-4]
    noise_model: correlated    # from that dD/D at the source to ten times as much
    realisations: 1            # new truths tell more than new noise
    keep_curves: 0
    seconds_per_cell: 0.1      # few long jobs, as starting one costs more than most cells
    methods: [mixture, br, mem, gp, {name: hlt, width: 0.25}]
    cells:
      - {noise: [1e-2, 1e-3, 1e-4]}
      - {scenario: *s10, method: {name: bounds, width: 0.25}}

  wilson:
    scenarios: [htl_line, htl_loop]
    n_points: 32
    noise: [1e-2, 1e-3, 1e-4]
    realisations: 12
    keep_curves: 0
    seconds_per_cell: 0.1
    methods: [mixture, br, mem]
