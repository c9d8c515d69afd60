"""Studies: from a config to a plan of jobs, and the jobs that the Snakemake rules run."""
