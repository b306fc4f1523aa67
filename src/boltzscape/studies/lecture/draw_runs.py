"""Drawing tables that hold a whole learning curve in each row."""

from typing import Any

import pandas as pd
from matplotlib.axes import Axes

from boltzscape.style import band


def curve_band(ax: Axes, runs: pd.DataFrame, y: str, **line: Any) -> None:
    """The median and quartiles of the lists in column `y`, against the lists in `steps`."""
    band(ax, runs[["steps", y]].explode(["steps", y]).astype(float), "steps", y, **line)
