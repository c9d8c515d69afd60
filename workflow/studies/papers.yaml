# The numerical experiments of two papers, at their own settings. docs/papers.md has the findings.
#   snakemake --cores 2 --sdm conda --configfile workflow/studies/papers.yaml
# The figures and the table of claims find their cells by these names and labels.
seed: 1
include: workflow/rules/papers.smk

# The replicas, at Q^2 = 2 GeV^2. This is NNPDF4.0 cut down to low scales, which LHAPDF's server
# does not have. For the paper's own replicas, add to the command:
#   --config 'pdf={set: NNPDF31_nnlo_as_0118, members: replicas, scale_gev: 1.41421356}'
pdf: {set: NNPDF40_nnlo_as_01180_lowQ, members: replicas, scale_gev: 1.41421356}

studies:
  # Burnier and Rothkopf, figure 1.
  papers_deltas:
    scenarios: three_deltas
    n_points: 32
    noise: [1e-3, 1e-4, 1e-5]
    noise_model: &literal {name: relative, floor: 0}
    errors: false
    realisations: 40
    keep_curves: 40
    methods:
      - &br {name: br, chi2_target: paper, label: BR}
      - &mem {name: mem, alpha: classic, label: MEM}
      - {name: mem, alpha: classic, space: truncated, label: MEM truncated}

  # Their figures 2 and 3. The text and the caption give different N for the line, so both are run.
  papers_wilson:
    scenarios: {name: htl_line, label: line}
    noise_model: *literal
    errors: false
    realisations: 40
    keep_curves: 40
    methods: *br
    cells:
      - {n_points: [16, 32], noise: 1e-2, method: [*br, *mem]}
      - {n_points: [32, 128], noise: 1e-4}
      - {n_points: [128, 256], noise: 1e-5, method: [*br, {name: br, label: BR default}]}
      - {scenario: &loop {name: htl_loop, label: loop}, n_points: 32, noise: 1e-4, method: [*br, *mem]}
      - {scenario: *loop, n_points: 128, noise: 1e-5}
      - {scenario: *loop, n_points: 256, noise: 1e-6}

  # Karpie, Orginos, Rothkopf and Zafeiropoulos, section 2. With 41 points, 40 pi gives a discrete
  # cosine transform.
  papers_direct:
    scenarios: {name: beta, a: -0.25, b: 3}
    nu_max: [20, 100, 125.66370614359172]
    n_points: 41
    noise: [0, 1e-6, 1e-5, 1e-4, 1e-3, 1e-2]
    noise_model: *literal
    errors: false
    realisations: 40
    keep_curves: 40
    methods:
      - {name: direct, rule: trapezoid, cut: 1e-4, nodes: data}
      - {name: derivative, rule: trapezoid, cut: 1e-4, nodes: data}

  # Their section 4, on draws from the covariance of the replicas.
  papers_replicas: &section_4
    scenarios: [&a {name: pdf_a, label: A}, &b {name: pdf_b, label: B}]
    nu_max: 10
    n_points: 12
    noise: 1
    noise_model: replicas
    realisations: 30
    keep_curves: 30
    cells:
      # Backus-Gilbert. Longer ranges keep the spacing of 10/11.
      - method: {name: backus_gilbert, regularisation: svd, preconditioner: none, label: BG plain}
      - scenario: *a
        method:
          - &bg_a
            name: backus_gilbert
            label: BG A
            regularisation: svd
            preconditioner: [-0.35, 2]
            variations: [[-0.4, 1], [-0.4, 4], [-0.25, 1], [-0.25, 4]]
          - {<<: *bg_a, regularisation: tikhonov, label: BG Tikhonov A}
          - {<<: *bg_a, regularisation: covariance, label: BG covariance A}
      - scenario: *b
        method:
          - &bg_b
            name: backus_gilbert
            label: BG B
            regularisation: svd
            preconditioner: [0.3, 2]
            variations: [[0.2, 1.5], [0.2, 3], [0.35, 1.5], [0.35, 3]]
          - {<<: *bg_b, regularisation: tikhonov, label: BG Tikhonov B}
          - {<<: *bg_b, regularisation: covariance, label: BG covariance B}
      - {scenario: *a, method: *bg_a, nu_max: 20, n_points: 23}
      - {scenario: *b, method: *bg_b, nu_max: 20, n_points: 23}
      - {scenario: *a, method: *bg_a, nu_max: 100, n_points: 111, realisations: 5}
      - {scenario: *b, method: *bg_b, nu_max: 100, n_points: 111, realisations: 5}

      # Neural networks.
      - realisations: 11
        method:
          - &network
            name: neural_network
            label: 1-3-1
            preconditioner: none
            decay: 0
            correlated: false
            thresholds: [0.01, 0.1]
            replicas: 100
          - {<<: *network, geometry: [1, 4, 1], label: 1-4-1}
          - {<<: *network, geometry: [1, 2, 2, 1], label: 1-2-2-1}
      - {realisations: 11, method: *network, nu_max: 20}
      - realisations: 11
        scenario: *a
        method: {<<: *network, preconditioner: [-0.25, 2], label: 1-3-1 preconditioned A}
      - realisations: 11
        scenario: *b
        method: {<<: *network, preconditioner: [0.3, 2], label: 1-3-1 preconditioned B}

      # Bayesian methods. The text puts its 100 points on [0, 10] and seems to mean [0, 100].
      - method:
          - ansatz
          - *mem
          - *br
          - {name: quadratic, chi2_target: paper}
          - {name: generalized_br, chi2_target: paper, label: generalized BR}
      - {method: [*mem, *br], nu_max: 20}
      # With so many points, a solve in extended precision would take minutes.
      - nu_max: [10, 100]
        n_points: 100
        realisations: 5
        method:
          - {<<: *mem, precision: double, label: MEM float64}
          - {<<: *br, precision: double, label: BR float64}

      # Positivity alone. The run on the replicas' mean has the paper's 20 chains of 1500 steps.
      - {method: &sampling {name: positive_sampling, points: 1000, label: sampling}, realisations: 3}
      - {method: *sampling, nu_max: 100, n_points: 100, realisations: 1}

  # The same on the paper's central curve, with independent errors.
  papers_central:
    <<: *section_4
    pdf: {set: NNPDF31_nnlo_as_0118, members: 0, scale_gev: 1.41421356}
    noise: 1e-3
    noise_model: *literal
