"""Filling the report's template. Every figure is inside the page, and all text is escaped."""

import base64
import io
import warnings
from importlib.resources import files
from pathlib import Path
from typing import Any

import numpy as np

from boltzscape.errors import InputError
from boltzscape.fitting.checks import Checks
from boltzscape.fitting.inputs import one_blas_thread
from boltzscape.fitting.parameters import unit_names
from boltzscape.fitting.result import Fit
from boltzscape.io.atomic import atomic
from boltzscape.io.columns import NamedColumns
from boltzscape.io.options import ReadOptions
from boltzscape.io.samples import Samples
from boltzscape.patterns import count_patterns
from boltzscape.version import __version__

MOST_ROWS = 300  # A longer table shows only its largest weights.
_SVG: dict[Any, Any] = {
    "svg.fonttype": "none",  # The browser draws the text, in any script.
    "svg.hashsalt": "boltzscape",
    "font.family": "sans-serif",
    "axes.formatter.use_mathtext": False,
}


def write_report(
    path: str | Path,
    fit: Fit,
    rows: Any,
    *,
    coding: str = "±1",
    title: str = "your data",
    overwrite: bool = False,
    **options: Any,
) -> None:
    """Write one HTML file that shows a fit, and sets it against `rows`.

    `coding` is that of the weights shown, and `options` say how to read `rows`.
    """
    from jinja2 import Environment, StrictUndefined

    if Path(path).exists() and not overwrite:
        raise InputError(f"{path} exists. Choose another name, or pass `overwrite=True`.")
    columns = fit.columns(coding)
    if not isinstance(rows, Samples):
        rows = NamedColumns(fit.names, fit.coding).samples(rows, ReadOptions.of(options))
    with one_blas_thread():
        checks = Checks.of(fit.machine, count_patterns(rows.spins), np.random.default_rng(0))
        figures = _figures(fit, checks, scale=4 if coding == "0/1" else 1)
    shown = np.arange(len(columns["weight"]))
    if len(shown) > MOST_ROWS:
        shown = np.argsort(-np.abs(columns["weight"]), kind="stable")[:MOST_ROWS]

    environment = Environment(autoescape=True, undefined=StrictUndefined, trim_blocks=True)
    environment.filters["number"] = _number
    source = (files("boltzscape.fitting.report") / "template.html").read_text(encoding="utf-8")
    page = environment.from_string(source).render(
        title=title,
        fit=fit,
        facts=fit.facts(),
        coding=coding,
        checks=checks,
        figures=figures,
        table=[{name: column[k] for name, column in columns.items()} for k in shown],
        n_weights=len(columns["weight"]),
        version=__version__,
    )
    with atomic(path) as scratch:
        scratch.write_text(page, encoding="utf-8", errors="replace")


def _number(value: float) -> str:
    return "–" if np.isnan(value) else f"{value:.4f}".replace("inf", "∞").replace("-", "−")


def _figures(fit: Fit, checks: Checks, scale: float) -> dict[str, str]:
    """Each figure that applies to this fit, as a data URI."""
    import matplotlib as mpl

    from boltzscape.fitting.report import plots
    from boltzscape.style import SHEET

    machine = fit.machine
    visible, hidden = list(fit.names), unit_names(machine.layout, ())[1:]
    blocks = {
        "J": (machine.J.T, hidden, visible),
        "W": (machine.W, visible, visible),
        "K": (machine.K, hidden, hidden),
    }
    with mpl.rc_context({**mpl.rcParamsDefault, **SHEET, **_SVG}), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        figures = {
            name: plots.weights(scale * matrix, rows, columns, name)
            for name, (matrix, rows, columns) in blocks.items()
            if matrix is not None and matrix.size
        }
        figures["agreement"] = plots.agreement(checks)
        if len(fit.spectrum) or machine.n_hidden or machine.W is not None:
            figures["spectrum"] = plots.spectrum(fit)
        if fit.candidates:
            figures["choice"] = plots.choice(fit)
        return {name: _embedded(figure) for name, figure in figures.items()}


def _embedded(figure: Any) -> str:
    stream = io.BytesIO()
    figure.savefig(stream, format="svg", metadata={"Date": None, "Creator": None})
    return "data:image/svg+xml;base64," + base64.b64encode(stream.getvalue()).decode()
