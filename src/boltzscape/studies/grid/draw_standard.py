"""The standard figure of any experiment: error and curvature against the setting that varies."""

import seaborn as sns
from matplotlib.figure import Figure
from pandas import DataFrame
from pandas.api.types import is_bool_dtype, is_numeric_dtype

from boltzscape.studies.draw_marks import DATA_SIZE, ERROR, HIDDEN, STRENGTH, UNITS, power, symlog
from boltzscape.style import PALETTE, letter, panels

# Every coordinate, in order of preference for the horizontal axis.
_AXES = {
    "noise": rf"Noise $\sigma$ {UNITS}",
    "g": STRENGTH,
    "n_samples": DATA_SIZE,
    "n_hidden": HIDDEN,
    "n_visible": "Visible units $N_o$",
    "student_hidden": "Fitted hidden units",
    "monte_carlo_samples": "Samples per step",
    **{
        name: name.replace("_", " ").capitalize()
        for name in ["architecture", "student_architecture", "fields"]
    },
    **{name: name.capitalize() for name in ["weights", "scale", "sampler", "start", "optimiser"]},
}
_SYMBOLS = {"noise": r"\sigma", "g": "g", "n_samples": "D", "n_hidden": "N_h", "n_visible": "N_o"}


def _varying(fits: DataFrame) -> list[str]:
    """The coordinates that vary, with the horizontal axis first."""
    copies = {"student_hidden": "n_hidden", "student_architecture": "architecture"}
    names = [name for name in _AXES if fits[name].nunique() > 1]
    names = [
        name for name in names if not (name in copies and fits[name].equals(fits[copies[name]]))
    ]
    # In these, 0 stands for "does not apply", and one other value makes no axis.
    spurious = [
        name
        for name in ("noise", "n_samples", "monte_carlo_samples")
        if fits[name][fits[name] > 0].nunique() < 2
    ]
    return sorted(names, key=spurious.__contains__) or ["n_samples"]


def _labelled(table: DataFrame, names: list[str]) -> DataFrame:
    def label(values: tuple) -> str:
        return ", ".join(
            f"${_SYMBOLS[name]} = {power(value)}$"
            if name in _SYMBOLS
            else f"{_AXES[name]}: {value}"
            for name, value in zip(names, values, strict=True)
        )

    return table.assign(label=[label(row) for row in table[names].itertuples(index=False)] or "")


def draw(fits: DataFrame, spectra: DataFrame) -> Figure:
    figure, axes = panels(1, 2, sharex=True, height=3.4)
    x, *others = _varying(fits)
    error, error_label = "rms_error", ERROR
    if fits.rms_error.isna().any():  # Students and teachers differ in shape.
        fits = fits.assign(gain=fits.log_likelihood - fits.teacher_log_likelihood)
        error, error_label = "gain", "Log-likelihood above the teacher's (nats)"
    numeric = is_numeric_dtype(fits[x]) and not is_bool_dtype(fits[x])
    for ax, table, y in [
        (axes[0], fits, error),
        (axes[1], spectra[spectra.point == "fit"], "largest"),
    ]:
        table = _labelled(table if numeric else table.astype({x: str}), others)
        n_lines = table.label.nunique()
        look = {
            "palette": PALETTE[:n_lines] if n_lines <= len(PALETTE) else "viridis",
            "markers": True,
            "mew": 0,
        }
        spread = {
            "estimator": "median",
            "errorbar": ("pi", 50),
            "err_style": "band" if table[x].nunique() > 1 else "bars",
        }
        sns.lineplot(
            table,
            x=x,
            y=y,
            hue="label",
            style="label",
            ax=ax,
            legend=bool(others) and y == error,
            **look,
            **spread,
        )
        ax.set_xlabel(_AXES[x])
    if x in ("noise", "g", "n_samples", "monte_carlo_samples") and fits[x].max() > 0:
        least = {} if fits[x].min() else {"linthresh": fits[x][fits[x] > 0].min()}
        axes[0].set_xscale("symlog" if least else "log", **least)
    axes[0].set(ylabel=error_label, yscale="log" if error == "rms_error" else "linear")
    symlog(axes[1], "y", 1e-4, every=1)
    axes[1].set_ylabel("Largest eigenvalue at the fit")
    if legend := axes[0].get_legend():
        legend.remove()
        figure.legend(
            *axes[0].get_legend_handles_labels(),
            loc="outside lower center",
            ncols=max(1, 6 // len(others)),
        )
    letter(axes)
    return figure
