"""Figures 2.3 to 2.6: the sampler and the learning rule at work."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from pandas import DataFrame

from boltzscape.studies.cuts import most_data
from boltzscape.studies.draw_marks import (
    DATA_SIZE,
    ERROR,
    LIKELIHOOD,
    STARTS,
    diagonal,
    half_slope,
    series,
)
from boltzscape.style import (
    BLACK,
    BLUE,
    GREEN,
    PAGE,
    PALETTE,
    VERMILION,
    band,
    letter,
    panels,
    text_size,
)

Run = tuple[DataFrame, dict[str, Any]]  # A path, and its line's style.


def sampling_error(frequencies: DataFrame) -> Figure:
    figure = Figure(figsize=(PAGE, 4.6), layout="constrained")
    axes = figure.subplot_mosaic("aa;bc")
    for ax, units in [(axes["a"], "joint"), (axes["b"], "visible")]:
        groups = list(
            series(frequencies[(frequencies.units == units) & (frequencies.replicate == 0)])
        )
        exact = groups[0][0].probabilities.iloc[0]
        states, width = np.arange(1, len(exact) + 1), 0.8 / len(groups)
        for k, (rows, style) in enumerate(groups):
            left = states - 0.4 + k * width
            ax.bar(
                left,
                rows.frequencies.iloc[0],
                width,
                align="edge",
                color=style["color"],
                label=style["label"],
            )
        ax.hlines(exact, states - 0.45, states + 0.45, color=BLACK, linewidth=1, label="exact")
        ax.set(
            xlabel=f"{units.capitalize()} state", ylabel="Frequency", xlim=(0.3, len(exact) + 0.7)
        )
    figure.legend(*axes["a"].get_legend_handles_labels(), loc="outside upper right", ncols=7)
    for units, colour, marker in [("visible", VERMILION, "s"), ("joint", BLUE, "o")]:
        rows = frequencies[frequencies.units == units]
        curve = band(
            axes["c"],
            rows,
            "n_samples",
            "rms_error",
            color=colour,
            marker=marker,
            label=f"{units} states",
        )
    half_slope(axes["c"], curve)
    axes["c"].set(
        xscale="log", yscale="log", xlabel=DATA_SIZE, ylabel="RMS error of the frequencies"
    )
    axes["c"].legend()
    letter(list(axes.values()))
    return figure


def _by_step(likelihood: Axes, error: Axes, runs: list[Run]) -> None:
    for path, style in runs:
        likelihood.plot(path.step, path.log_likelihood, **style)
        error.plot(path.step, path.rms_error, **style)
    for ax, label in [(likelihood, LIKELIHOOD), (error, ERROR)]:
        ax.set_xscale("symlog", linthresh=1, linscale=0.4)
        ax.set(xlabel="Step", ylabel=label, xlim=(0, None))


def _inferred_against_true(ax: Axes, runs: list[Run], J_true: Any) -> None:
    diagonal(ax)
    for (path, style), size in zip(runs, np.linspace(9, 2, len(runs)), strict=True):
        rings: dict[str, Any] = {"fillstyle": "none", "markersize": size, "mew": 0.7}
        ax.plot(J_true, path.J_matched.iloc[-1], "o", color=style["color"], **rings)
    ax.set(xlabel="True $J_{ij}$", ylabel="Inferred $J_{ij}$")


def _plane(ax: Axes, runs: list[Run], J_true: Any, ends: bool = True) -> None:
    """Each path in (J₁₁, J₂₁), after its end point's relabelling."""
    first_two = [0, runs[0][0].n_hidden.iloc[0]]
    for path, style in runs:
        x, y = np.stack(path.J_matched)[:, first_two].T
        ax.plot(x, y, **style)
        if ends:
            ax.plot(x[0], y[0], "o", color=style["color"], markerfacecolor="white")
            ax.plot(x[-1], y[-1], "o", color=style["color"])
    ax.plot(
        *J_true[first_two],
        "*",
        color=BLACK,
        markersize=7,
        markerfacecolor="none",
        markeredgewidth=0.7,
    )
    ax.set(xlabel="$J_{11}$", ylabel="$J_{21}$")


def _four_panels(axes: Any, runs: list[Run], J_true: Any) -> None:
    likelihood, error, scatter, plane = np.ravel(axes)
    _by_step(likelihood, error, runs)
    _inferred_against_true(scatter, runs, J_true)
    _plane(plane, runs, J_true)


def learning_curves(paths: DataFrame, fits: DataFrame) -> Figure:
    figure, axes = panels(2, 2, height=4.8)
    runs = []
    for k, ((start, restart), path) in enumerate(paths.groupby(["start", "restart"], sort=False)):
        label = "true start" if start == "teacher" else f"{start} start {restart + 1}"
        runs.append((path, {"color": PALETTE[k % len(PALETTE)], "label": label}))
    _four_panels(axes, runs, fits.J_true.iloc[0])
    axes[0, 0].legend()
    letter(axes)
    return figure


def monte_carlo(
    paths: DataFrame,
    fits: DataFrame,
    noisy_paths: DataFrame,
    noisy_fits: DataFrame,
    jitter: DataFrame,
) -> Figure:
    figure = Figure(figsize=(PAGE, 8.2), layout="constrained")
    upper, lower = np.array(figure.subfigures(2, 1))
    top, bottom = upper.subplots(2, 2), lower.subplots(2, 2)
    runs = []
    for (n_samples, start), path in paths.groupby(["monte_carlo_samples", "start"]):
        style = STARTS[start] | {
            "label": f"Monte Carlo, {STARTS[start]['label']}",
            "linewidth": 0.7,
        }
        exact = {
            "color": BLACK,
            "linestyle": "-" if start == "teacher" else "--",
            "linewidth": 0.9,
            "zorder": 3,
        }
        runs.append(
            (path, style if n_samples else exact | {"label": f"exact, {STARTS[start]['label']}"})
        )
    _four_panels(top, runs, fits.J_true.iloc[0])
    top[0, 0].legend()
    upper.suptitle(
        "(a) Exact and Monte Carlo learning", x=0.01, ha="left", size=text_size(8), weight="bold"
    )

    lengths = series(most_data(noisy_paths), "monte_carlo_samples", "M")
    runs = [(path, style | {"marker": "", "linewidth": 0.6}) for path, style in lengths]
    _by_step(bottom[0, 0], bottom[0, 1], runs)
    for ax in bottom[0]:
        ax.set(xscale="linear", xlim=(0, noisy_paths.step.max()))
    bottom[0, 1].set_yscale("log")
    _plane(bottom[1, 1], runs, noisy_fits.J_true.iloc[0], ends=False)
    for (rows, style), colour in zip(series(jitter), [BLUE, VERMILION, GREEN] * 4, strict=False):
        line: dict[str, Any] = style | {"color": colour, "fillstyle": "none"}
        curve = band(bottom[1, 0], rows, "monte_carlo_samples", "spread", **line)
    half_slope(bottom[1, 0], curve)
    bottom[1, 0].set(
        xscale="log", yscale="log", xlabel="Samples per step $M$", ylabel="Spread of the weights"
    )
    bottom[1, 0].legend()
    legend = lower.legend(
        *bottom[0, 0].get_legend_handles_labels(), loc="outside lower center", ncols=6
    )
    for line in legend.get_lines():
        line.set_linewidth(1.5)
    lower.suptitle(
        "(b) The number of samples per step", x=0.01, ha="left", size=text_size(8), weight="bold"
    )
    return figure


def semi_restricted(fits: DataFrame) -> Figure:
    figure, axes = panels(3, 2, height=6.8)
    last = most_data(fits)
    for column, (block, error) in enumerate([("W", "W_error"), ("J", "rms_error")]):
        curves, pairs = axes[:2, column]
        medians = [
            band(curves, fits[fits.start == s], "n_samples", error, marker="o", **STARTS[s])
            for s in STARTS
        ]
        half_slope(curves, medians[0])
        curves.set(xscale="log", yscale="log", xlabel=DATA_SIZE, ylabel=f"RMS error of ${block}$")
        diagonal(pairs)
        pairs.plot(
            *(np.concatenate(last[last.start == s][f"{block}_fit"].tolist()) for s in STARTS),
            ".",
            color=GREEN,
            alpha=0.6,
            mew=0,
        )
        pairs.set(xlabel=f"${block}$ from the true start", ylabel=f"${block}$ from a random start")
    axes[0, 0].legend()

    example, errors = axes[2]
    diagonal(example)
    for start, style in STARTS.items():
        fit, rows = last[last.start == start].iloc[0], fits[fits.start == start]
        for block, marker in [("W", "o"), ("J", "*")]:
            look = style | {
                "label": f"${block}$, {style['label']}",
                "fillstyle": "none",
                "markersize": 5,
                "mew": 0.7,
            }
            example.plot(fit[f"{block}_true"], fit[f"{block}_fit"], marker, **look)
        errors.plot(rows.W_error, rows.rms_error, ".", alpha=0.7, mew=0, **style)
    example.set(xlabel="True weight", ylabel="Inferred weight")
    example.legend(loc="lower right", frameon=True, framealpha=0.9, edgecolor="0.8")
    errors.set(xscale="log", yscale="log", xlabel="RMS error of $W$", ylabel="RMS error of $J$")
    errors.legend(markerscale=2)
    letter(axes)
    return figure
