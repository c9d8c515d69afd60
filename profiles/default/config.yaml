# Snakemake applies this to every run, and its keys override those of --profile.

# Paths hold fingerprints, which are more exact than Snakemake's other triggers.
rerun-triggers: [mtime]

# The same command resumes a killed run. The workflow takes a lock that ends with the process.
nolock: true
rerun-incomplete: true

scheduler: greedy
show-failed-logs: true
