"""Curves through a six-unit code, beside PCA and logistic PCA."""

import pandas as pd
from matplotlib.figure import Figure

from boltzscape.studies.draw_networks import error_curves, reconstructions
from boltzscape.style import letter, panels


def draw(curves: pd.DataFrame) -> Figure:
    figure, (images, errors) = panels(1, 2, height=2.75, width_ratios=[1.25, 1])
    reconstructions(images, curves, 28, cmap="gray", vmin=0, vmax=1)
    error_curves(errors, curves)
    errors.legend(loc="lower left")
    letter([images, errors], "Reconstructions (code units)", "What pretraining buys")
    return figure
