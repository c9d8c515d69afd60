# snakemake --profile profiles/slurm
executor: slurm
jobs: 100
# Each retry has twice the memory and four times the run time.
retries: 2
keep-going: true
latency-wait: 60

# A Slurm job runs up to 20 short jobs, on at most `cores` cores.
cores: 4
groups: [mock_data=data, reconstruct=solve]
group-components: [data=20, solve=20]

# Where your cluster asks for them:
# default-resources:
#   slurm_account: my_account
#   slurm_partition: my_partition
