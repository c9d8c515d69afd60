# Snakemake applies this to every run, and its keys override those of --profile.

# All of Snakemake's triggers but software-env, by which a run without `--sdm conda` would redo
# what LHAPDF made in a run with it.
rerun-triggers: [mtime, params, input, code]

# The same command resumes a killed run. The workflow takes a lock that ends with the process.
nolock: true
rerun-incomplete: true

scheduler: greedy
show-failed-logs: true
