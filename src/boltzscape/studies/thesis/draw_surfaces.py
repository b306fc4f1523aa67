"""Figures of the likelihood surface itself: its width, slices, ridges and clamped profiles."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import PowerNorm
from matplotlib.figure import Figure
from pandas import DataFrame

from boltzscape.studies.cuts import networks
from boltzscape.studies.draw_marks import DISTANCE, LIKELIHOOD, POINTS, series
from boltzscape.style import (
    BLACK,
    GREY,
    PAGE,
    PALETTE,
    SKY,
    VERMILION,
    band,
    letter,
    ordered_colours,
    panels,
    text_size,
)

_STAR: dict[str, Any] = {
    "marker": "*",
    "markersize": 10,
    "color": BLACK,
    "mec": "white",
    "mew": 0.6,
    "ls": "",
}


def peak_width(table: DataFrame) -> Figure:
    groups = networks(table)
    figure, axes = panels(
        len(groups), 2, sharex=True, squeeze=False, height=0.4 + 2.5 * len(groups)
    )
    for (plain, drop), spheres in zip(axes, groups.values(), strict=True):
        for rows, style in series(spheres, "g", "g"):
            line, star = (
                style | {"marker": ""},
                {"color": style["color"], "marker": "*", "ls": "", "markersize": 5, "mew": 0},
            )
            band(plain, rows, "radius", "mean", **line)
            plain.plot(rows.groupby("radius").best.median(), **star)
            below = (
                rows[["mean", "best"]]
                .rsub(rows.fit_log_likelihood, axis=0)
                .assign(radius=rows.radius)
            )
            band(drop, below, "radius", "mean", **line)
            drop.plot(below.groupby("radius").best.median(), **star)
        plain.set(xscale="log", ylabel=LIKELIHOOD, ylim=(3 * spheres.fit_log_likelihood.min(), 0))
        drop.set_yscale("symlog", linthresh=1e-8, linscale=0.7)
        drop.set(
            ylabel="Drop from the fit (nats)",
            ylim=(-1e-5, 300),
            yticks=[-1e-6, 0, 1e-6, 1e-4, 1e-2, 1, 100],
        )
    for ax in axes[-1]:
        ax.set_xlabel(DISTANCE)
    axes[0, 0].plot([], [], "*", color=GREY, label="best point")
    figure.legend(*axes[0, 0].get_legend_handles_labels(), loc="outside upper center", ncols=7)
    letter(axes, *np.repeat(list(groups), 2))
    return figure


def _map(ax: Axes, row: Any, low: float, high: float) -> Any:
    """Colours and contours crowd towards the top, where the structure is."""
    values, norm = row["values"].reshape(len(row.axis), -1), PowerNorm(4, low, high)
    extent: Any = np.tile(row.axis[[0, -1]] + np.array([-0.5, 0.5]) * np.diff(row.axis)[0], 2)
    image = ax.imshow(values, origin="lower", extent=extent, norm=norm, interpolation="bilinear")
    levels = high - (high - low) * np.array([0.5, 0.25, 0.1, 0.03, 0.01])
    ax.contour(row.axis, row.axis, values, levels, colors="0.15", linewidths=0.3, linestyles="-")
    ax.set(xlabel=f"$J_{{{row.x_name}}}$", ylabel=f"$J_{{{row.y_name}}}$")
    ax.set(xlim=extent[:2], ylim=extent[2:])
    return image


def _colour_bar(figure: Figure, image: Any, axes: Any) -> None:
    bar = figure.colorbar(image, ax=axes, label=LIKELIHOOD, shrink=0.85)
    bar.set_ticks(image.norm.inverse(np.linspace(0, 1, 5)))
    bar.ax.yaxis.set_major_formatter("{x:.2f}")


def smallest_rbm(slices: DataFrame, solutions: DataFrame) -> Figure:
    figure, ax = panels(width=4.3, height=3.6)
    row = slices[slices.point == "teacher"].iloc[0]
    _colour_bar(figure, _map(ax, row, row["values"].min(), row["values"].max()), ax)
    ridge = solutions.query("replicate == 0 and kind == 'solution'")
    label = r"$\tanh J_{11}\tanh J_{21} = \langle v_1v_2\rangle$"
    for side, name in [(ridge[ridge.J11 < 0], label), (ridge[ridge.J11 > 0], "")]:
        ax.plot(side.J11, side.J21, color=VERMILION, label=name)
    ax.plot(row.x, row.y, label="teacher", **_STAR)
    figure.legend(loc="outside upper center", ncols=2)
    return figure


def _slices(slices: DataFrame, plane: int) -> Figure:
    figure, axes = panels(1, 3, sharex=True, sharey=True, height=2.45)
    rows = slices[(slices.replicate == 0) & (slices.plane == plane)].set_index("point")
    every = np.concatenate(rows["values"].tolist())
    for ax, point in zip(axes, POINTS, strict=True):
        row = rows.loc[point]
        image = _map(ax, row, every.min(), every.max())
        best = np.unravel_index(row["values"].argmax(), (len(row.axis),) * 2)
        if point != "random":
            ax.plot(row.x, row.y, **_STAR)
        ax.plot(row.axis[best[1]], row.axis[best[0]], "+", color=VERMILION, markersize=6, mew=1.2)
        frame = {"facecolor": "white", "alpha": 0.85, "linewidth": 0, "pad": 1.5}
        ax.text(
            0.04,
            0.05,
            f"max ${row['values'].max():.4f}$",
            transform=ax.transAxes,
            size=text_size(7),
            bbox=frame,
        )
        ax.label_outer()
    _colour_bar(figure, image, axes)
    letter(axes, *(f"Others {style['label']}" for style in POINTS.values()))
    return figure


def first_slices(slices: DataFrame) -> Figure:
    return _slices(slices, 0)


def last_slices(slices: DataFrame) -> Figure:
    return _slices(slices, slices.plane.max())


def clamped(fits: DataFrame) -> Figure:
    figure, ax = panels(width=5.4, height=3.4)
    fits = fits[fits.replicate == 0]
    first_row = fits.J_true.iloc[0][: fits.n_hidden.iloc[0]]
    ends = fits.assign(J11=np.stack(fits.theta_fit)[:, 0])
    for k, (destination, rows) in enumerate(ends.groupby("destination")):
        colour, name = (
            PALETTE[k % len(PALETTE)],
            f"${'+' if destination > 0 else '-'}J_{{1{abs(destination)}}}$",
        )
        size = 7.5 - 3.5 * k / ends.destination.nunique()  # Coinciding stars stay visible.
        ax.plot(
            rows.clamp_value,
            rows.clamped_log_likelihood,
            "*",
            color=colour,
            markersize=size,
            mew=0,
            label=name,
        )
        ax.plot(
            rows.J11,
            rows.log_likelihood,
            "s",
            color=colour,
            fillstyle="none",
            markersize=7,
            mew=0.8,
        )
    marks = np.concatenate([first_row, -first_row])
    ax.plot(
        marks,
        0.97 + 0 * marks,
        "x",
        color=BLACK,
        markersize=5,
        transform=ax.get_xaxis_transform(),
        label=r"teacher's $\pm J_{1j}$",
    )
    ax.plot([], [], "*", color=GREY, markersize=6, mew=0, label="clamped")
    ax.plot([], [], "s", color=GREY, fillstyle="none", markersize=6, label="released")
    ax.set(xlabel="$J_{11}$", ylabel=LIKELIHOOD)
    ax.margins(y=0.1)
    figure.legend(loc="outside right center", title="Destination")
    return figure


def smallest_srbm(solutions: DataFrame, paths: DataFrame) -> Figure:
    figure = Figure(figsize=(PAGE, 3.5), layout="constrained")
    grid = figure.add_gridspec(1, 2, width_ratios=[3, 2], wspace=0.12)
    space: Any = figure.add_subplot(grid[0], projection="3d", computed_zorder=False)
    curves = figure.add_subplot(grid[1])
    surface = solutions.query("replicate == 0 and kind == 'solution'")
    x, y, z = (
        surface[name].to_numpy().reshape(surface.J11.nunique(), -1)
        for name in ("J11", "J21", "W12")
    )
    space.plot_surface(x, y, z, color=SKY, alpha=0.25, edgecolor="0.5", linewidth=0.15, shade=False)
    runs = paths.groupby(["start", "restart"])
    for (_, path), colour in zip(runs, ordered_colours(len(runs)), strict=True):
        theta = np.stack(path.theta)
        space.plot(*theta.T, color=colour)
        space.plot(*theta[0], "o", color=colour, markerfacecolor="white")
        space.plot(*theta[-1], "*", color=colour, markersize=7)
        curves.plot(path.step, path.log_likelihood, color=colour)
    space.set(
        xlabel="$J_{11}$",
        ylabel="$J_{21}$",
        zlabel="$W_{12}$",
        xticks=[-1, 0, 1],
        yticks=[-1, 0, 1],
    )
    space.view_init(18, -60)
    space.set_box_aspect(None, zoom=1.05)
    curves.axhline(
        surface.log_likelihood.max(),
        color=BLACK,
        linestyle=":",
        linewidth=1,
        label="on the surface",
    )
    curves.set(xlabel="Step", ylabel=LIKELIHOOD, xlim=(0, min(10, paths.step.max())))
    curves.legend(loc="lower right")
    space.set_anchor("NW")
    letter([space, curves])
    return figure
