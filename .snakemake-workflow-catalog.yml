usage:
  mandatory-flags:
    desc: No flag is needed, but the boltzscape package must be installed beside Snakemake.
    flags:
  software-stack-deployment:
    conda: true
    singularity: false
    singularity+conda: false
  report: true
