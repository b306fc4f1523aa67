"""Statistics that several of the thesis's claims use. Intervals resample the teachers."""

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
import pandas as pd

from boltzscape.studies.claim import Estimate, bootstrap, graded


def slope(table: pd.DataFrame, centre: Callable[..., Any] = np.median) -> Estimate:
    """The log-log slope of the columns' centres against their labels; NaN if it is undefined."""
    if table.shape[1] < 2:
        return Estimate(np.nan)
    x = np.log(table.columns.to_numpy(dtype=float))
    weights = (x - x.mean()) / ((x - x.mean()) ** 2).sum()
    with np.errstate(divide="ignore", invalid="ignore"):
        return bootstrap(lambda rows: np.log(centre(rows, axis=0)) @ weights, table)


def half_power_verdict(found: Estimate) -> str:
    return graded(abs(found.value + 0.5) <= 0.1, abs(found.value + 0.5) <= 0.25)


def median(values: Any) -> Estimate:
    return bootstrap(np.median, values)


def span(table: pd.DataFrame, centre: Callable[..., Any] = np.median) -> Estimate:
    """The largest of the columns' centres over the smallest."""
    with np.errstate(divide="ignore", invalid="ignore"):
        return bootstrap(
            lambda rows: centre(rows, axis=0).max() / centre(rows, axis=0).min(), table
        )


def listed(estimates: Iterable[Any]) -> str:
    return ", ".join(f"{each:.3g}" for each in estimates)


def sizes(table: pd.DataFrame) -> str:
    """Such as "at D = 1,000 and 10,000"."""
    *others, last = (f"{size:,}" for size in sorted(table.n_samples.unique()))
    return f"at D = {'; '.join(others)}{' and ' * bool(others)}{last}"
