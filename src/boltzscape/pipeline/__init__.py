"""What the Snakemake rules call: checked settings, the plan of jobs, and the job runners."""
