#!/usr/bin/env bash
# Judges the thesis's claims under three master seeds, and fails if a verdict differs.
set -euo pipefail
cd "$(dirname "$0")/.."
snakemake claims --quiet all
for seed in 1 2; do snakemake claims --config seed=$seed output=variants/seed_$seed --quiet all; done
python - <<'END'
import sys

import pandas as pd

roots = [".", "variants/seed_1", "variants/seed_2"]
verdicts = pd.concat([pd.read_parquet(f"{root}/results/claims.parquet") for root in roots])
flipped = verdicts[verdicts.groupby("id").verdict.transform("nunique") > 1].sort_values("id")
print(f"{flipped.id.nunique()} of {verdicts.id.nunique()} verdicts depend on the seed.")
sys.exit(flipped[["id", "verdict", "statistic", "low", "high"]].to_string() if len(flipped) else 0)
END
