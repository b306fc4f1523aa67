"""How many peaks a likelihood has, and how often one start finds the best."""

import numpy as np
import pandas as pd

from boltzscape.learning.run import DIVERGED
from boltzscape.studies.grid.generate import DATA_COORDINATES
from boltzscape.studies.task import Row, Task


def tally(peaks: pd.DataFrame, fits: pd.DataFrame, same_height: float) -> Row:
    """Sum up the starts on one data set, given its strict maxima with the highest first.

    The best is the greatest height that any start reached, whether at a peak or on a runaway.
    """
    peaks = peaks[peaks.peak >= 0]
    heights = np.append(peaks.log_likelihood.to_numpy(), [-np.inf, -np.inf])
    best, runaways = fits.log_likelihood.max(), fits[fits.status == DIVERGED]
    return {
        "n_starts": len(fits),
        "n_peaks": len(peaks),
        "n_found_once": int((peaks.n_found == 1).sum()),
        "share_best": (fits.log_likelihood > best - same_height).mean(),
        "share_at_peaks": peaks.n_found.sum() / len(fits),
        "share_runaway": len(runaways) / len(fits),
        "best_is_runaway": bool((runaways.log_likelihood > heights[0] + same_height).any()),
        "second_peak_gap": heights[0] - heights[1] if len(peaks) > 1 else np.nan,
    }


def census(task: Task) -> pd.DataFrame:
    """A row for each data set of each experiment whose peaks the study reads."""
    rows, keys = [], list(DATA_COORDINATES)
    for name in task.tables:
        stage, _, experiment = name.partition("/")
        if stage == "peaks":
            fits = task.table(f"fits/{experiment}").groupby(keys)
            for key, peaks in task.table(name).groupby(keys):
                found = tally(peaks, fits.get_group(key), task.settings["same_height"])
                rows.append({"experiment": experiment} | dict(zip(keys, key, strict=True)) | found)
    return pd.DataFrame(rows)
