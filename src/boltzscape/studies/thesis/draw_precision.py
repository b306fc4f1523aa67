"""Figures on how the error depends on data, start, strength and size (section 3.1)."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator
from pandas import DataFrame

from boltzscape.studies.cuts import first_network, networks
from boltzscape.studies.draw_marks import (
    DATA_SIZE,
    ERROR,
    HIDDEN,
    STRENGTH,
    UNITS,
    bands_by_size,
    guess_style,
    half_slope,
    series,
)
from boltzscape.style import (
    BLACK,
    BLUE,
    GREEN,
    GREY,
    PAGE,
    REFERENCE,
    VERMILION,
    band,
    letter,
    panels,
)


def data_size(fits: DataFrame) -> Figure:
    figure, (curve, histogram) = panels(1, 2, height=2.8)
    fits = first_network(fits)
    half_slope(curve, band(curve, fits, "n_samples", "rms_error", marker="o", label="inferred"))
    curve.axhline(fits.guess_error.mean(), **guess_style())
    curve.set(xscale="log", yscale="log", xlabel=DATA_SIZE, ylabel=ERROR)
    curve.legend()

    scale = fits.g.iloc[0] / np.sqrt(len(fits.J_true.iloc[0]))
    edges, sizes = np.linspace(-5, 5, 26) * scale, np.sort(fits.n_samples.unique())
    shown = sizes[np.linspace(0, len(sizes) - 1, 4).astype(int)]
    for rows, style in series(fits[fits.n_samples.isin(shown)]):
        weights = np.concatenate(rows.J_fit.tolist()).clip(edges[0], edges[-1])
        histogram.hist(
            weights,
            edges,
            density=True,
            histtype="step",
            color=style["color"],
            label=style["label"],
            linewidth=1.1,
        )
    z = np.linspace(-5, 5, 200)
    density = np.exp(-(z**2) / 2) / (scale * np.sqrt(2 * np.pi))
    histogram.plot(z * scale, density, "--", color=BLACK, linewidth=0.9, label="teachers")
    histogram.set(xlabel="Inferred weight $J_{ij}$", ylabel="Density")
    histogram.margins(y=0.32)
    histogram.legend(ncols=3, loc="upper center", columnspacing=1)
    letter([curve, histogram])
    return figure


def weight_distribution(divergences: DataFrame) -> Figure:
    groups = networks(divergences)
    figure, axes = panels(1, len(groups), sharey=True, squeeze=False, height=2.4)
    for ax, rows in zip(axes[0], groups.values(), strict=True):
        own, resampled = rows[rows["resample"] == 0], rows.groupby("n_samples").divergence
        ax.plot(own.n_samples, own.divergence, "o-", color=BLUE, label="inferred weights")
        ax.fill_between(
            own.n_samples, resampled.quantile(0.025), resampled.quantile(0.975), alpha=0.18, lw=0
        )
        ax.axhline(own.floor.iloc[0], label="teachers' own weights", **REFERENCE)
        ax.set(xscale="log", yscale="log", xlabel=DATA_SIZE)
    axes[0, 0].set_ylabel("KL divergence (nats)")
    axes[0, -1].legend()
    letter(axes, *groups)
    return figure


def _against_noise(ax: Axes, fits: DataFrame, start: str) -> None:
    bands_by_size(ax, fits[fits.start == start], "noise")
    ax.axvline(fits.g.iloc[0], label="teacher's spread", **REFERENCE)
    name = "Noise in the start" if start == "noisy" else "Spread of the random start"
    ax.set(xscale="log", yscale="log", xlabel=rf"{name} $\sigma$ {UNITS}")


def start_noise(fits: DataFrame) -> Figure:
    """A panel for each network and g."""
    groups = {
        f"{label}, $g = {g:g}$": rows
        for label, each in networks(fits).items()
        for g, rows in each.groupby("g")
    }
    n_rows, n_columns = -(-len(groups) // 3), min(3, len(groups))
    size = (
        {"width": 4.2, "height": 2.9}
        if len(groups) == 1
        else {"width": PAGE, "height": 2.5 * n_rows}
    )
    figure, axes = panels(n_rows, n_columns, sharey=True, squeeze=False, **size)
    for ax in axes.flat[len(groups) :]:
        ax.remove()
    for ax, (title, rows) in zip(axes.flat, groups.items(), strict=False):
        _against_noise(ax, rows, "noisy")
        ax.set_title(title)
    for ax in axes[:, 0]:
        ax.set_ylabel(ERROR)
    axes[0, 0].legend(loc="upper left")
    return figure


def noisy_and_random_starts(fits: DataFrame) -> Figure:
    figure, axes = panels(1, 2, sharey=True, height=2.8)
    for ax, start in zip(axes, ("noisy", "scattered"), strict=True):
        _against_noise(ax, fits, start)
    axes[0].set_ylabel(ERROR)
    axes[0].legend(loc="upper left")
    letter(axes, "The teacher plus noise", "Noise alone")
    return figure


def coupling_strength(continued: DataFrame) -> Figure:
    figure, axes = panels(2, 2, sharex=True, height=4.8)
    labels = {
        0: ERROR,
        1: r"Relative error $\varepsilon/g$",
        0.5: r"Scaled error $\varepsilon/\sqrt{g}$",
    }
    for ax, (exponent, label) in zip(axes.flat, labels.items(), strict=False):
        for rows, style in series(continued):
            scaled = (
                rows[["rms_error_before", "rms_error"]]
                .div(rows.g**exponent, axis=0)
                .assign(g=rows.g)
            )
            band(ax, scaled, "g", "rms_error_before", **style)
            ax.plot(
                scaled.groupby("g").rms_error.median(), "--", color=style["color"], linewidth=0.9
            )
        ax.set(xscale="log", yscale="log", ylabel=label)
    axes[0, 0].plot([], [], "--", color=GREY, linewidth=0.9, label="oscillating runs steadied")
    axes[0, 0].legend()
    for rows, style in series(continued):
        axes[1, 1].plot(100 * rows.groupby("g").selected.mean(), **style)
    axes[1, 1].set_ylabel("Runs that oscillate (%)")
    for ax in axes[1]:
        ax.set_xlabel(STRENGTH)
    letter(axes)
    return figure


def network_size(by_visible: DataFrame, by_hidden: DataFrame) -> Figure:
    figure, (left, right) = panels(1, 2, sharey=True, height=3)
    bands_by_size(left, by_visible[by_visible.start == "teacher"], "n_visible")
    for rows, style in series(by_visible[by_visible.start == "random"]):
        left.plot(
            rows.groupby("n_visible").rms_error.median(),
            "--",
            fillstyle="none",
            **style | {"label": ""},
        )
    left.plot([], [], "-", color=GREY, label="true start")
    left.plot([], [], "--", color=GREY, label="random start")
    left.set(yscale="log", xlabel="Visible units $N_o$", ylabel=ERROR)
    figure.legend(*left.get_legend_handles_labels(), loc="outside upper center", ncols=5)
    bands_by_size(right, by_hidden, "n_hidden")
    guess = right.plot(
        by_hidden.groupby("n_hidden").guess_error.mean(), **guess_style() | {"linestyle": "-."}
    )
    right.set_xlabel(HIDDEN)
    right.legend(handles=guess, loc="lower right")
    for ax in (left, right):
        ax.xaxis.set_major_locator(MaxNLocator(integer=True))
    letter(
        [left, right],
        f"$N_h = {by_visible.n_hidden.iloc[0]}$",
        f"$N_o = {by_hidden.n_visible.iloc[0]}$",
    )
    return figure


def model_size(criteria: DataFrame) -> Figure:
    groups = networks(criteria)
    figure, axes = panels(2, len(groups), sharex=True, sharey="row", squeeze=False, height=4.4)
    lines = {
        "aic": {"color": BLUE, "label": "AIC", "marker": "o"},
        "aicc": {"color": GREEN, "label": "corrected AIC", "linestyle": "--"},
        "bic": {"color": VERMILION, "label": "BIC", "marker": "s"},
    }
    for (upper, lower), rows in zip(axes.T, groups.values(), strict=True):
        teachers = rows.groupby("replicate")
        for name, line in lines.items():
            band(
                upper,
                rows.assign(excess=rows[name] - teachers[name].transform("min")),
                "student_hidden",
                "excess",
                **line,
            )
        gain = rows.log_likelihood - teachers.log_likelihood.transform("min")
        normalised = rows.assign(gain=gain / gain.groupby(rows.replicate).transform("max"))
        band(lower, normalised, "student_hidden", "gain", color=BLACK, marker="o")
        for ax in (upper, lower):
            ax.axvline(rows.n_hidden.iloc[0], label="teacher", **REFERENCE)
        lower.set_xlabel("Fitted hidden units")
        lower.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes[0, 0].set_yscale("symlog", linthresh=10)
    axes[0, 0].set(ylabel="Criterion above its minimum", ylim=(-1, None))
    axes[1, 0].set_ylabel("Normalised likelihood")
    figure.legend(*axes[0, 0].get_legend_handles_labels(), loc="outside upper right", ncols=4)
    letter(axes, *(f"{label} teachers" for label in groups))
    return figure
