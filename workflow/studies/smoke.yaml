# The smallest study that passes through every stage:
#   snakemake --cores 2 --configfile workflow/studies/smoke.yaml
seed: 1
pdf: {set: embedded}
studies:
  smoke:
    scenarios: [pdf_b, three_deltas]
    nu_max: [10]
    n_points: [12]
    noise: [1e-3]
    realisations: 2
    grid: 200
    methods: [br, ansatz]
