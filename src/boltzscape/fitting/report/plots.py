"""The report's figures. Units' names are drawn as they are, never as mathtext."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from boltzscape import style
from boltzscape.aliases import Array
from boltzscape.fitting.checks import Checks
from boltzscape.fitting.result import Fit

MOST_NAMED = 48  # With more units, only some get a label.
LONGEST_NAME = 18
DOTS: dict[str, Any] = {"linestyle": "none", "marker": "o", "markeredgewidth": 0}


def _name(axis: Any, names: Sequence[str]) -> None:
    places = range(0, len(names), -(-len(names) // MOST_NAMED))
    short = [n if len(n) <= LONGEST_NAME else n[: LONGEST_NAME - 1] + "…" for n in names]
    printable = ["".join(filter(str.isprintable, short[k])) for k in places]
    axis.set_ticks(places, printable, parse_math=False)


def weights(matrix: Array, rows: Sequence[str], columns: Sequence[str], symbol: str) -> Figure:
    """A heat map of one block of couplings."""
    margin = 0.065 * min(LONGEST_NAME, max(map(len, columns)))
    cell = min(0.3, 5.6 / min(len(columns), MOST_NAMED))
    height = max(1.4, 0.3 + margin + cell * min(len(rows), MOST_NAMED))
    width = min(style.PAGE, 1.2 + cell * len(columns) + 0.065 * max(map(len, rows)))
    figure, ax = style.panels(width=max(width, 2.5), height=height)
    largest = np.abs(matrix).max() or 1.0
    image = ax.imshow(
        matrix, style.DIVERGING, vmin=-largest, vmax=largest, aspect="auto", interpolation="none"
    )
    _name(ax.xaxis, columns)
    _name(ax.yaxis, rows)
    ax.tick_params(length=0)
    ax.tick_params("x", labelrotation=90)
    ax.spines[:].set_visible(False)
    figure.colorbar(image, label=f"coupling {symbol}", aspect=8 * height, pad=0.03)
    return figure


def _falling(ax: Axes, values: Array, what: str) -> None:
    ax.plot(np.arange(1, 1 + len(values)), values, markersize=3, **DOTS)
    ax.xaxis.set_major_locator(MaxNLocator(5, integer=True, min_n_ticks=1))
    ax.set(xlabel="rank", ylabel=what)


def spectrum(fit: Fit) -> Figure:
    """The likelihood's curvatures, if they are known, and the couplings' singular values."""
    machine = fit.machine
    couplings = machine.J if machine.n_hidden else machine.W
    n_panels = bool(len(fit.spectrum)) + (couplings is not None)
    figure, axes = style.panels(1, n_panels, width=3.5 * n_panels, height=2.3, squeeze=False)
    if len(fit.spectrum):
        ax, floor = axes[0, 0], 1 / fit.n_rows
        _falling(ax, fit.spectrum, "curvature (nats per row)")
        ax.axhline(floor, **style.REFERENCE)
        if fit.spectrum.min() > floor / 100:
            ax.set_yscale("log")
        else:
            ax.set_yscale("symlog", linthresh=10 ** np.floor(np.log10(floor)))
        _plain_powers(ax)
    if couplings is not None:
        what = f"singular value of {'J' if machine.n_hidden else 'W'}"
        values = np.linalg.svd(couplings, compute_uv=False)
        _falling(axes[0, -1], values, what)
        axes[0, -1].set_ylim(np.array([-0.03, 1.06]) * (values[0] or 1))
    return figure


def _plain_powers(ax: Axes) -> None:
    """Labels such as 0.001, which need no mathtext: loading that takes longer than a small fit."""
    ax.yaxis.set_major_formatter("{x:g}")
    ax.minorticks_off()


def choice(fit: Fit) -> Figure:
    """Each number of hidden units' held-out gain over the chosen one: all, and the nearest."""
    counts, _, gains, errors = np.array(fit.candidates).T
    figure, axes = style.panels(1, 2, height=2.3)
    for ax, shown in zip(axes, [counts >= 0, counts >= fit.n_hidden], strict=True):
        ax.axhline(0, **style.REFERENCE)
        ax.errorbar(counts[shown], gains[shown], errors[shown], marker="o", capsize=2)
        ax.plot(fit.n_hidden, 0, marker="o", markersize=6, color=style.VERMILION, zorder=3)
        ax.set(xlabel="hidden units", xticks=counts[shown])
    axes[0].set_ylabel("held-out gain (nats per row)")
    return figure


def agreement(checks: Checks) -> Figure:
    figure, axes = style.panels(1, 3, height=2.4)
    for ax, name, title in zip(
        axes, ["means", "correlations"], ["Share of rows active", "Correlations"], strict=False
    ):
        data, model = getattr(checks.data, name), getattr(checks.model, name)
        many = len(data) > 500
        ax.plot(data, model, markersize=1.5 if many else 3.5, alpha=0.7, rasterized=many, **DOTS)
        low, high = np.transpose([ax.get_xlim(), ax.get_ylim()])
        span = low.min(), high.max()
        ax.plot(span, span, **style.REFERENCE)
        ax.set(xlim=span, ylim=span, xlabel="data", ylabel="model", title=title)
        ax.locator_params(nbins=5)
    ax = axes[2]
    data, model = (np.where(each.active > 0, each.active, np.nan) for each in checks[:2])
    ax.plot(model, label="model", color=style.BLUE)
    ax.plot(data, label="data", color=style.BLACK, markersize=2.5, **DOTS)
    ax.set(xlabel="active units", ylabel="share of rows", title="Active units", yscale="log")
    if not np.isnan(data).all():
        ax.set_ylim(np.nanmin(data) / 20, min(1.5, 5 * np.nanmax([data, model])))
        seen = np.flatnonzero(~np.isnan(data))
        ax.set_xlim(0.8 * seen[0] - 0.5, min(len(data) - 1, 1.2 * seen[-1] + 1) + 0.5)
    ax.xaxis.set_major_locator(MaxNLocator(5, integer=True))
    _plain_powers(ax)
    ax.legend()
    return figure
