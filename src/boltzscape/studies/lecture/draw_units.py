"""Gaussian units, rate-coded units and third-order connections."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from boltzscape.studies.lecture.draw_runs import curve_band
from boltzscape.style import (
    BLACK,
    BLUE,
    GREEN,
    GREY,
    ORANGE,
    PURPLE,
    REFERENCE,
    VERMILION,
    letter,
    panels,
)

_CASES: dict[str, dict[str, Any]] = {
    "gaussian_visible": {"label": "Gaussian visible", "color": BLUE},
    "gaussian_hidden": {"label": "Gaussian hidden", "color": ORANGE, "linestyle": "--"},
    "rate_coded": {"label": "rate-coded visible", "color": GREEN, "linestyle": "-."},
}


def _squares(run: Any) -> list[Any]:
    return [np.reshape(p, (len(run.grid), -1)) for p in (run.teacher_density, run.student_density)]


def _densities(ax: Axes, run: Any) -> None:
    ax.plot(*np.reshape(run.rows, (-1, 2)).T, ".", color=GREY, ms=1.5, rasterized=True, zorder=1)
    levels = max(run.teacher_density) * np.array([0.03, 0.2, 0.6])
    lines = [("teacher", BLACK, "-"), ("student", BLUE, "--")]
    for square, (label, colour, dashes) in zip(_squares(run), lines, strict=True):
        ax.contour(
            run.grid, run.grid, square, levels, colors=colour, linestyles=dashes, linewidths=0.8
        )
        ax.plot([], [], color=colour, linestyle=dashes, label=label)
    ax.set(xlabel="$v_1$", ylabel="$v_2$")
    ax.legend(loc="upper left", bbox_to_anchor=(1, 1), handlelength=1.2, borderaxespad=0)


def _counts(ax: Axes, run: Any) -> None:
    x, y = np.meshgrid(run.grid, run.grid)
    teacher, student = (90 / max(run.teacher_density) * square for square in _squares(run))
    ax.scatter(x, y, student, color=GREEN, linewidths=0, label="student")
    ax.scatter(x, y, teacher, facecolors="none", edgecolors=BLACK, linewidths=0.5, label="teacher")
    ax.set(xlabel="Count $v_1$", ylabel="Count $v_2$")
    ax.legend(loc="upper left", bbox_to_anchor=(1, 1), handletextpad=0, borderaxespad=0)


def _parity(ax: Axes, states: pd.DataFrame) -> None:
    states = states.sort_values(["data", "state"], ascending=[False, True])
    for offset, model, colour in [(-0.2, "pairwise", VERMILION), (0.2, "third_order", PURPLE)]:
        table = states[states.model == model]
        x = np.arange(len(table))
        ax.bar(x + offset, table.probability, 0.38, color=colour, label=model.replace("_", " "))
    ax.plot(x, table["data"], "_", color=BLACK, markersize=14, label="data", clip_on=False)
    ax.set_xticks(x, table.state)
    ax.set(xlabel="State", ylabel="Probability")
    ax.legend(loc="upper right")


def draw(runs: pd.DataFrame, parity: pd.DataFrame) -> Figure:
    figure, axes = panels(2, 2, height=5)
    (gaussian, rate), (learning, triples) = axes
    first = runs[runs.replicate == 0].set_index("case")
    _densities(gaussian, first.loc["gaussian_visible"])
    _counts(rate, first.loc["rate_coded"])
    runs = runs.assign(
        steps=[np.arange(1 + len(curve)) for curve in runs.curve],
        gap=[np.append(run.independent, run.curve) - run.teacher for run in runs.itertuples()],
    )
    for case, line in _CASES.items():
        curve_band(learning, runs[runs.case == case], "gap", **line)
    learning.axhline(0, **REFERENCE)
    learning.set_yscale("symlog", linthresh=0.01)
    learning.set_ylim(top=0.008)
    learning.set(xlabel="Epochs", ylabel="Student $-$ teacher (nats a row)")
    learning.legend(loc="lower right")
    _parity(triples, parity)
    titles = "Gaussian visible units", "Rate-coded units", "Exact held-out log-likelihood"
    letter(axes, *titles, "Three-bit parity")
    return figure
