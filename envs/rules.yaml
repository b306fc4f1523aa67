# The environment of the jobs under `snakemake --sdm conda`. rules.post-deploy.sh adds the package.
channels:
  - conda-forge
dependencies:
  - python=3.12
  - h5py>=3.11
  - jinja2>=3.1
  - jsonschema>=4.20
  - matplotlib-base>=3.9
  - numba>=0.61
  - numpy>=2.0
  - openpyxl>=3.1
  - pandas>=2.2
  - platformdirs>=4
  - pyarrow>=17
  - pyyaml>=6
  - scipy>=1.14
  - seaborn-base>=0.13
  - threadpoolctl>=3.5
  - tqdm>=4.66
