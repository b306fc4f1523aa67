"""Styles and marks that the open questions' figures share."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.ticker import FixedLocator, NullLocator, StrMethodFormatter
from pandas import DataFrame

from boltzscape.studies.cuts import networks
from boltzscape.style import BLACK, BLUE, GREY, REFERENCE, VERMILION, ordered_colours

SAMPLERS: dict[str, dict[str, Any]] = {
    "exact": {"color": BLUE, "marker": "o", "label": "independent"},
    "metropolis": {"color": VERMILION, "marker": "s", "label": "Metropolis"},
    "population": {"color": BLACK, "marker": "D", "label": "exact distribution"},
}


def styled(
    table: DataFrame, by: str, styles: Mapping[Any, dict[str, Any]]
) -> Iterator[tuple[DataFrame, dict[str, Any]]]:
    """The rows at each value of a setting that the table has, with that value's style."""
    for value, style in styles.items():
        if len(rows := table[table[by] == value]):
            yield rows, style


def by_network(table: DataFrame) -> Iterator[tuple[DataFrame, dict[str, Any]]]:
    groups = networks(table)
    for (label, rows), colour in zip(groups.items(), ordered_colours(len(groups)), strict=True):
        yield rows, {"color": colour, "label": label}


def medians(ax: Axes, table: DataFrame, x: str, y: str, **line: Any) -> Any:
    """Draw the median of y at each x, with no band. Returns the medians."""
    middle = table.groupby(x)[y].median()
    ax.plot(middle.index, middle, **line)
    return middle


def hollow(style: Mapping[str, Any]) -> dict[str, Any]:
    """A style's markers alone, open and unlabelled."""
    return {**style, "linestyle": "", "markerfacecolor": "white", "label": None}


def key(label: str, **line: Any) -> Line2D:
    """A legend entry for a dash pattern or marker that several colours share."""
    return Line2D([], [], color=GREY, label=label, **line)


def legend(ax: Axes, *keys: Line2D, **options: Any) -> None:
    handles = [*ax.get_legend_handles_labels()[0], *keys]
    options.setdefault("handlelength", 1.6)
    ax.legend(handles=handles, labelspacing=0.3, **options)


def power_law(ax: Axes, curve: Any, exponent: float, text: str, factor: float, span: float) -> None:
    """A labelled guide from `factor` times a Series' first point, spanning a ratio in x."""
    ratios = np.array([1, span])
    x, y = curve.index[0] * ratios, factor * curve.iloc[0] * ratios**exponent
    ax.plot(x, y, **REFERENCE)
    below = factor < 1
    ax.annotate(
        text,
        (np.sqrt(x.prod()), np.sqrt(y.prod())),
        (2, -2) if below else (-2, 2),
        textcoords="offset points",
        ha="left" if below else "right",
        va="top" if below else "bottom",
        color=GREY,
    )


def plain_log(ax: Axes, ticks: Any, axis: str = "x") -> None:
    """A logarithmic axis with ticks at these values, written out."""
    getattr(ax, f"set_{axis}scale")("log")
    line = getattr(ax, f"{axis}axis")
    line.set(major_locator=FixedLocator(ticks), major_formatter=StrMethodFormatter("{x:g}"))
    line.set(minor_locator=NullLocator())


def stacked_shares(ax: Axes, shares: DataFrame, colours: Mapping[str, str]) -> None:
    """A bar of percentages for each row, top to bottom, with a segment for each coloured column."""
    left = np.zeros(len(shares))
    for name, colour in colours.items():
        widths = 100 * shares.get(name, 0 * left)
        ax.barh(range(len(shares)), widths, 0.75, left, color=colour, label=name)
        left = left + widths
    ax.set(xlim=(0, 100), ylim=(len(shares) - 0.5, -0.5))
    ax.set_yticks(range(len(shares)), shares.index)
    ax.tick_params(axis="y", length=0)
