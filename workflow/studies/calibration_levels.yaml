# Do the errors of poles cover the ground state of a discrete spectrum? See docs/questions/levels.md.
seed: 1
studies:
  levels:
    scenarios:
      - tower
      - {name: tower, label: staggered, oscillating: [[0.6, -0.2], [1.2, -0.4]]}
      - matrix
    n_points: 24
    noise: [1e-3, 1e-4]
    noise_model: correlated
    realisations: 20
    keep_curves: 1
    methods: [poles]
