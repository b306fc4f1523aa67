#!/usr/bin/env bash
# Builds under conda in two ways, and compares each with a finished pip build.
# Usage: ./run trials/conda.sh PIP_OUTPUT_ROOT [Snakemake options]. Needs micromamba.
set -euo pipefail
root="$(cd "$(dirname "$0")/.." && pwd)"
reference="$(cd "$1" && pwd)"
shift
scratch="$(mktemp -d)"
trap 'rm -rf "$scratch"' EXIT
cd "$root"

micromamba create --quiet --yes --prefix "$scratch/project" --file envs/environment.yaml
"$scratch/project/bin/snakemake" "$@" --directory "$scratch" --config output=whole --quiet all
python trials/compare.py "$reference" "$scratch/whole"

micromamba create --quiet --yes --prefix "$scratch/conda" --channel conda-forge conda
PATH="$PATH:$scratch/conda/condabin" \
    snakemake fig_3_8 "$@" --sdm conda --directory "$scratch" --config output=jobs --quiet all
python trials/compare.py "$reference" "$scratch/jobs"
