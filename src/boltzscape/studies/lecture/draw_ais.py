"""Annealed importance sampling against exact values of log Z."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from boltzscape.style import (
    BLACK,
    BLUE,
    EXACT,
    PALETTE,
    VERMILION,
    letter,
    panels,
)

_FAMILIES = {
    "trained": "trained RBM",
    "rbm": "RBM",
    "srbm": "sRBM",
    "full": "full",
    "ising": "Ising",
}
_ERROR = r"Estimate $-$ exact $\log Z$ (nats)"


def draw(lengths: pd.DataFrame, machines: pd.DataFrame, magnets: pd.DataFrame) -> Figure:
    from scipy.special import erf

    figure, (length, coverage, mode) = panels(1, 3, height=2.6)
    half = 1.96 * lengths.groupby("n_steps").standard_error.median()
    label = r"$\pm 1.96$ s.e."
    length.fill_between(half.index, -half, half, color=BLUE, alpha=0.18, lw=0, label=label)
    x = lengths.n_steps * 1.5 ** (lengths.replicate / (1 + lengths.replicate.max()) - 0.5)
    for doubted, marker, colour, label in [
        (0, ".", BLUE, "trusted"),
        (1, "x", VERMILION, "doubted"),
    ]:
        if (shown := lengths.doubted == doubted).any():
            length.plot(x[shown], lengths.error[shown], marker, color=colour, ms=3, label=label)
    length.set(xscale="log", xlabel="Temperatures", ylabel=_ERROR)
    length.legend(handlelength=1)

    trusted, widths = machines[~machines.doubted], np.linspace(0, 3.5, 200)
    for (family, label), colour in zip(_FAMILIES.items(), PALETTE, strict=False):
        runs = trusted[trusted.family == family]
        if len(runs):
            coverage.ecdf((runs.error / runs.standard_error).abs(), color=colour, lw=1, label=label)
    coverage.plot(widths, erf(widths / np.sqrt(2)), label="normal", **EXACT)
    coverage.set(xlabel="Half-width in standard errors", ylabel="Share that cover the exact value")
    coverage.set(xlim=(0, None), ylim=(0, 1.02))
    coverage.legend(loc="lower right", handlelength=1.2)

    for scouts, marker, colour, label in [(0, "s", VERMILION, "plain"), (1, "o", BLUE, "scouts")]:
        runs = magnets[magnets.scouts == scouts]
        bars = 1.96 * runs.standard_error
        mode.errorbar(runs.field, runs.error, bars, fmt=marker, color=colour, label=label)
    mode.set(xlabel="Field $f$", ylabel=_ERROR)
    mode.legend(loc="lower left", handlelength=1)
    for ax in (length, mode):
        ax.axhline(0, color=BLACK, linewidth=0.6, zorder=1)
    letter([length, coverage, mode], "Longer runs", "Coverage", "A mode the data lack")
    return figure
