usage:
  mandatory-flags:
    desc: No flag is needed, but planning the jobs needs the libraries of envs/environment.yaml beside Snakemake.
    flags:
  software-stack-deployment:
    conda: true
    singularity: false
    singularity+conda: false
  report: true
