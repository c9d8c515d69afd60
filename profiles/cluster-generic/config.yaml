# snakemake --profile profiles/cluster-generic
# Written for PBS Pro and OpenPBS. For another scheduler, change the two commands.
executor: cluster-generic
cluster-generic-submit-cmd: >-
  qsub -V -j oe -o .snakemake/log
  -l select=1:ncpus={threads}:mem={resources.mem_mb}mb
  -l walltime={resources.runtime}:00
cluster-generic-cancel-cmd: qdel
jobs: 100
# Each retry has twice the memory and four times the run time.
retries: 2
keep-going: true
latency-wait: 60

# A cluster job runs up to 20 short jobs, on at most `cores` cores.
cores: 4
groups: [mock_data=data, reconstruct=solve]
group-components: [data=20, solve=20]
