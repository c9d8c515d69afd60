# Do the bands cover the truth? Every method, on truths that none was tuned to.
# docs/calibration.md has the commands and the table. About 10 minutes on one core.
seed: 1
studies:
  pdfs:
    scenarios: &pdfs {name: pdf_population, part: report, sweep: {index: {from: 0, to: 179}}}
    n_points: 12
    nu_max: 10
    noise: [1e-2, 1e-3]
    realisations: 1            # new truths tell more than new noise
    keep_curves: 0
    grid: 200
    methods: [gp, mem]
    cells:
      # Slower methods take the first truths only. Each 18 in a row hold every family once.
      - &main {scenario: *pdfs}
      - &fast
        scenario: {name: pdf_population, part: report, sweep: {index: {from: 0, to: 71}}}
        method: [ansatz, backus_gilbert, br, derivative, direct, generalized_br, quadratic]
      - &slow
        scenario: {name: pdf_population, part: report, sweep: {index: {from: 0, to: 35}}}
        method: [neural_network, {name: bounds, width: 0.1}]
      - &slowest
        scenario: {name: pdf_population, part: report, sweep: {index: {from: 0, to: 17}}}
        method: positive_sampling
      - {<<: *main, nu_max: [5, 20]}
      - {<<: *fast, nu_max: [5, 20], noise: 1e-3}
      - {<<: *slow, nu_max: [5, 20], noise: 1e-3}
      - {<<: *main, n_points: 24, noise: 1e-3}
      - {<<: *fast, n_points: 24, noise: 1e-3}
      - {<<: *slow, n_points: 24, noise: 1e-3}
      - {<<: *main, noise: 1e-4}
      - {<<: *fast, noise: 1e-4}
      - {<<: *slow, noise: 1e-4}

  pdfs_correlated:
    scenarios: *pdfs
    n_points: 12
    nu_max: 10
    noise: 1e-3
    noise_model: correlated
    realisations: 1
    keep_curves: 0
    grid: 200
    methods: [gp, mem]
    cells: [*main, *fast, *slow, *slowest]

  spectra:
    scenarios: &spectra {name: spectrum_population, part: report, sweep: {index: {from: 0, to: 47}}}
    n_points: 32
    noise: 1e-4
    realisations: 1
    keep_curves: 0
    methods: &spectral_methods
      [{name: hlt, width: 0.25}, backus_gilbert, br, direct, generalized_br, gp, mem, quadratic]
    cells:
      - &all_spectra {scenario: *spectra}
      - scenario: {name: spectrum_population, part: report, sweep: {index: {from: 0, to: 23}}}
        method: &bounds {name: bounds, width: 0.25}
      - &few_spectra
        scenario: {name: spectrum_population, part: report, sweep: {index: {from: 0, to: 7}}}
        method: *bounds
        noise: 1e-3
      - {<<: *all_spectra, noise: 1e-3}
      - {<<: *all_spectra, n_points: 16}
      - {<<: *few_spectra, n_points: 16, noise: 1e-4}

  spectra_correlated:
    scenarios: *spectra
    n_points: 32
    noise: 1e-4
    noise_model: correlated
    realisations: 1
    keep_curves: 0
    methods: *spectral_methods
    cells: [*all_spectra, {<<: *few_spectra, noise: 1e-4}]
