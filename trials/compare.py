"""Check that two builds agree: python trials/compare.py REFERENCE_ROOT OTHER_ROOT."""

import sys
from pathlib import Path

import numpy as np
import pandas as pd

TOLERANCE = 1e-6  # In any weight of a fit that converged in both builds.


def main(reference: Path, other: Path) -> None:
    gaps = []
    for path in sorted(other.glob("results/fits/*.parquet")):
        ours, theirs = pd.read_parquet(reference / path.relative_to(other)), pd.read_parquet(path)
        both = (ours.status == "converged") & (theirs.status == "converged")
        gaps += [
            np.abs(a - b).max() for a, b in zip(ours.J_fit[both], theirs.J_fit[both], strict=True)
        ]
    print(f"{len(gaps)} converged fits differ by at most {max(gaps, default=0):.1e}.")
    agree = bool(gaps) and max(gaps) < TOLERANCE
    if (other / "results/claims.parquet").exists():
        ours, theirs = (
            pd.read_parquet(root / "results/claims.parquet") for root in (reference, other)
        )
        print(f"{(ours.verdict == theirs.verdict).sum()} of {len(ours)} verdicts are the same.")
        agree &= ours.verdict.equals(theirs.verdict)
    sys.exit(not agree)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
