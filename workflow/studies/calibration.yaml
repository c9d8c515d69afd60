# Do the bands cover the truth? Every method for PDFs, on truths that none was tuned to.
# docs/calibration.md has the commands and the table. Slower methods take the first truths only.
seed: 1
studies:
  pdfs: &pdf_study
    scenarios:                 # each 18 in a row hold every family once
      - &p18 {name: pdf_population, part: report, sweep: {index: {from: 0, to: 17}}}
      - &p36 {name: pdf_population, part: report, sweep: {index: {from: 18, to: 35}}}
      - &p72 {name: pdf_population, part: report, sweep: {index: {from: 36, to: 71}}}
      - {name: pdf_population, part: report, sweep: {index: {from: 72, to: 179}}}
    nu_max: 10
    n_points: 12
    noise: [1e-2, 1e-3]
    realisations: 1            # new truths tell more than new noise
    keep_curves: 0
    seconds_per_cell: 0.05     # few long jobs, as starting one costs more than most cells
    grid: 200
    methods: [gp, mem]
    cells:
      - &fast
        scenario: [*p18, *p36, *p72]
        method: [ansatz, backus_gilbert, br, derivative, direct, generalized_br, quadratic]
      - &slow {scenario: [*p18, *p36], method: [neural_network, {name: bounds, width: 0.1}]}
      - &slowest {scenario: *p18, method: positive_sampling}
      - {nu_max: [5, 10, 20]}
      - scenario: {name: pdf_population, part: report, sweep: {index: {from: 180, to: 539}}}
      - {<<: *fast, nu_max: [5, 20], noise: 1e-3}
      - {<<: *slow, nu_max: [5, 20], noise: 1e-3}
      - {n_points: 24, noise: 1e-3}
      - {<<: *fast, n_points: 24, noise: 1e-3}
      - {<<: *slow, n_points: 24, noise: 1e-3}
      - {noise: 1e-4}
      - {<<: *fast, noise: 1e-4}
      - {<<: *slow, noise: 1e-4}

  pdfs_correlated:
    <<: *pdf_study
    noise: 1e-3
    noise_model: correlated
    cells: [*fast, *slow, *slowest, {method: [gp, mem]}]
