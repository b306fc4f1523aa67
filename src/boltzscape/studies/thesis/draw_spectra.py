"""Figures of the Hessian's eigenvalues (section 3.2.2)."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator
from pandas import DataFrame

from boltzscape.studies.cuts import first_network, networks
from boltzscape.studies.draw_marks import (
    DISTANCE,
    EIGENVALUE,
    HIDDEN,
    POINTS,
    STRENGTH,
    bands_by_size,
    power,
    series,
    symlog,
    symlog_histogram,
)
from boltzscape.style import BLACK, BLUE, GREY, VERMILION, band, letter, panels, text_size

CORE = (
    1e-4  # Signed logarithmic axes are linear within this, about what the stopping rule resolves.
)


def _histograms(ax: Axes, spectra: DataFrame, column: str, every: int) -> None:
    for point, style in POINTS.items():
        symlog_histogram(
            ax, np.hstack(spectra[spectra.point == point][column].tolist()), CORE, **style
        )
    symlog(ax, "x", CORE, every)


def spectra_at_points(spectra: DataFrame) -> Figure:
    figure, axes = panels(2, 1, width=5, height=4, sharex=True)
    for ax, column in zip(axes, ("eigenvalues", "largest"), strict=True):
        _histograms(ax, first_network(spectra), column, every=1)
    axes[0].set_ylabel("Share of eigenvalues")
    axes[1].set(
        xlabel=EIGENVALUE, ylabel="Share of teachers", xticks=[-10, -0.1, -1e-3, 0, 1e-3, 0.1, 10]
    )
    axes[0].legend()
    letter(axes, "All eigenvalues", "The largest of each Hessian")
    return figure


def single_spectra(spectra: DataFrame) -> Figure:
    groups = networks(spectra[spectra.replicate < 10])
    figure, axes = panels(
        2 * len(groups), 5, sharex=True, sharey="row", height=0.6 + 2.3 * len(groups)
    )
    for block, (label, rows) in zip(axes.reshape(len(groups), -1), groups.items(), strict=True):
        for replicate, ax in enumerate(block):
            if (rows.replicate == replicate).any():
                _histograms(ax, rows[rows.replicate == replicate], "eigenvalues", every=5)
                ax.set_title(f"{label}, teacher {replicate + 1}", size=text_size(7))
    figure.supxlabel(EIGENVALUE, size=text_size(8))
    figure.supylabel("Share of eigenvalues", size=text_size(8))
    figure.legend(*axes[0, 0].get_legend_handles_labels(), loc="outside upper right", ncols=3)
    return figure


def _against_radius(groups: dict[str, DataFrame]) -> Figure:
    figure, axes = panels(
        1, len(groups), sharey=True, squeeze=False, width=3 + 2 * len(groups), height=3.1
    )
    for ax, (label, rows) in zip(axes[0], groups.items(), strict=True):
        ax.plot(
            rows.groupby("radius").largest.median(),
            "*",
            color=VERMILION,
            markersize=5,
            label="overall maximum",
        )
        band(ax, rows, "radius", "mean_largest", color=VERMILION, label="mean maximum")
        band(ax, rows, "radius", "mean", color=BLACK, label="mean")
        band(ax, rows, "radius", "mean_smallest", color=BLUE, linestyle="--", label="mean minimum")
        ax.plot(
            rows.groupby("radius").smallest.median(),
            "*",
            color=BLUE,
            markersize=5,
            label="overall minimum",
        )
        symlog(ax, "y", CORE, every=1)
        ax.set(xscale="log", xlabel=DISTANCE, title=label, ylim=(-20, 20))
    axes[0, 0].set_ylabel(EIGENVALUE)
    figure.legend(*axes[0, 0].get_legend_handles_labels(), loc="outside right center")
    return figure


def concave_region(spheres: DataFrame) -> Figure:
    return _against_radius(dict(list(networks(spheres).items())[:1]))


def other_concave_regions(spheres: DataFrame) -> Figure:
    groups = list(networks(spheres).items())
    return _against_radius(dict(groups[1:] or groups))


def spectra_by_radius(spheres: DataFrame) -> Figure:
    groups, radii = networks(spheres), np.sort(spheres.radius.unique())[::2]
    figure, axes = panels(
        len(radii),
        len(groups),
        sharex=True,
        sharey="row",
        squeeze=False,
        height=0.7 + 0.85 * len(radii),
    )
    for column, (label, rows) in zip(axes.T, groups.items(), strict=True):
        for ax, radius in zip(column, radii, strict=True):
            symlog_histogram(
                ax, np.hstack(rows[rows.radius == radius].eigenvalues.tolist()), CORE, color=BLUE
            )
            symlog(ax, "x", CORE, every=3)
        column[0].set_title(label)
        column[-1].set_xlabel(EIGENVALUE)
    for ax, radius in zip(axes[:, -1], radii, strict=True):
        ax.text(1.02, 0.5, f"$r = {power(radius)}$", transform=ax.transAxes, va="center")
    figure.supylabel("Share of eigenvalues", size=text_size(8))
    return figure


def largest_against_strength(spectra: DataFrame) -> Figure:
    figure, (means, medians) = panels(1, 2, sharex=True, height=3)
    for point, dash in [("fit", "-"), ("teacher", "--")]:
        for rows, style in series(spectra[spectra.point == point]):
            line = style | {"linestyle": dash, "fillstyle": "full" if point == "fit" else "none"}
            line["label"] += f", {POINTS[point]['label']}"
            means.plot(rows.groupby("g").largest.mean(), **line)
            band(medians, rows, "g", "largest", **line)
    means.axhline(0, color=GREY, linestyle=":", linewidth=1)
    symlog(medians, "y", CORE, every=1)
    means.set(xscale="log", xlabel=STRENGTH, ylabel="Mean largest eigenvalue")
    medians.set(xlabel=STRENGTH, ylabel="Median largest eigenvalue")
    figure.legend(*means.get_legend_handles_labels(), loc="outside upper center", ncols=4)
    letter([means, medians])
    return figure


def positive_eigenvalues(spectra: DataFrame) -> Figure:
    figure, (shares, sums) = panels(1, 2, sharex=True, height=2.8)
    bands_by_size(
        shares,
        spectra.assign(percent=100 * spectra.positive_share),
        "n_hidden",
        "percent",
        centre="mean",
    )
    bands_by_size(sums, spectra, "n_hidden", "positive_sum", centre="mean")
    shares.set(xlabel=HIDDEN, ylabel="Positive eigenvalues (%)")
    sums.set_yscale("symlog", linthresh=1e-6, linscale=0.5)
    sums.set(xlabel=HIDDEN, ylabel="Their sum per parameter", ylim=(-1e-7, None))
    shares.xaxis.set_major_locator(MaxNLocator(integer=True))
    shares.legend()
    letter([shares, sums])
    return figure
