"""Digits and faces through a 30-unit code, beside PCA."""

import pandas as pd
from matplotlib.figure import Figure

from boltzscape.studies.draw_networks import error_curves, reconstructions
from boltzscape.style import letter, panels


def draw(digits: pd.DataFrame, faces: pd.DataFrame) -> Figure:
    figure, axes = panels(2, 2, height=3.7, width_ratios=[1.7, 1], height_ratios=[5, 4])
    reconstructions(axes[0, 0], digits, 28, cmap="gray", vmin=0, vmax=1)
    reconstructions(axes[1, 0], faces, 25, cmap="gray", vmin=-3, vmax=3)
    for ax, table in zip(axes[:, 1], (digits, faces), strict=True):
        error_curves(ax, table)
        ax.set_ylabel("Test error")
    shifted = f"MNIST (code units); tuned with shifts of s.d. {digits['shift'].max():g} px"
    letter(axes, shifted, "MNIST", "Faces of unseen people, less the mean", "Faces")
    return figure
