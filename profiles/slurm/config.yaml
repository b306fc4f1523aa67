# snakemake --profile profiles/slurm; needs the extra `slurm`. Each rule declares its own threads,
# memory and run time. Add your site's account and partition under default-resources.
executor: slurm
jobs: 100
retries: 1          # A retry asks for twice the memory and time.
latency-wait: 30
slurm-status-command: squeue  # Works with or without an accounting database.
# default-resources:
#   slurm_account: my_account
#   slurm_partition: my_partition
