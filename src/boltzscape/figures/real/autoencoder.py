"""Digits and faces through a 30-unit code, beside PCA."""

import pandas as pd
from matplotlib.figure import Figure

from boltzscape.figures.networks import error_curves, reconstructions
from boltzscape.figures.style import letter, panels


def draw(digits: pd.DataFrame, faces: pd.DataFrame) -> Figure:
    figure, axes = panels(2, 2, height=3.9, width_ratios=[2.2, 1], height_ratios=[5, 4])
    reconstructions(axes[0, 0], digits, 28, cmap="gray", vmin=0, vmax=1)
    reconstructions(axes[1, 0], faces, 25, cmap="gray", vmin=-3, vmax=3)
    for ax, table in zip(axes[:, 1], (digits, faces), strict=True):
        error_curves(ax, table)
        ax.set_ylabel("squared error per image")
    shifted = f"MNIST, shifted (s.d. {digits['shift'].max():g} px)"
    letter(axes, "MNIST (code units)", shifted, "Faces of unseen people, less the mean", "Faces")
    return figure
