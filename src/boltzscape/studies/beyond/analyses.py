"""Analyses that the open questions add. They take no settings, and apply to any experiment."""

from collections.abc import Iterator
from functools import lru_cache

import numpy as np

from boltzscape.analysis.matching import rms, rms_error
from boltzscape.analysis.precision import fisher_modes
from boltzscape.analysis.surface import spectrum
from boltzscape.exact.likelihood import Likelihood
from boltzscape.io.tables import INTEGER, REAL, TEXT
from boltzscape.learning.learn import climb
from boltzscape.learning.optimisers.newton import FLAT
from boltzscape.learning.run import CONVERGED, DIVERGED
from boltzscape.limits import MAX_LISTED
from boltzscape.models.machine import Machine
from boltzscape.studies.grid.analyse import per_data_set, per_fit
from boltzscape.studies.grid.generate import DataSet
from boltzscape.studies.task import Row, Task

AT_PEAK = 1e-3  # A fit is at a peak if Newton's method moves its weights by less than this, RMS.


@lru_cache(maxsize=1)
def _one_row_errors(teacher: Machine, sampler: str) -> tuple[Row, float, float]:
    modes, block = fisher_modes(teacher), "J" if teacher.n_hidden else "W"
    bound = modes.error(1, block=block)
    predicted = bound if sampler == "exact" else np.nan
    if sampler == "metropolis" and teacher.layout.n_units <= MAX_LISTED:
        predicted = modes.error(1, sampler, block)
    row = {"rank": modes.rank, "softest": modes.eigenvalues[0], "stiffest": modes.eigenvalues[-1]}
    return row, bound, predicted


@per_data_set(rank=INTEGER, softest=REAL, stiffest=REAL, cramer_rao=REAL, predicted_error=REAL)
def precision(task: Task, data: DataSet, fits: list[Row]) -> Iterator[Row]:
    """The teacher's Fisher information, and the error that it predicts for this much data.

    `cramer_rao` is for independent draws, and `predicted_error` for the data's own sampler: NaN for
    Gibbs chains and past 16 units. Both leave out any null space.
    """
    row, bound, predicted = _one_row_errors(data.teacher, data.source.sampler)
    factor = data.n_samples**-0.5 if data.n_samples else 0.0
    yield row | {"cramer_rao": bound * factor, "predicted_error": predicted * factor}


@per_fit(
    status=TEXT,
    n_gradients=INTEGER,
    n_hessians=INTEGER,
    rms_error=REAL,
    outcome=TEXT,
    gain=REAL,
    moved=REAL,
    finished_error=REAL,
)
def finished(task: Task, data: DataSet, fit: Row, likelihood: Likelihood) -> Iterator[Row]:
    """Each fit to the largest data set, with what Newton's method still gains from its end.

    The fit was at a strict "peak", or "short" of one, or on a "runaway" to infinite weights. What
    remains is "flat": Newton's method ends on a ridge or plateau, or does not end.
    """
    if data.n_samples not in (0, max(task.settings["n_samples"])):
        return
    end = climb(likelihood, fit["theta_fit"], max_steps=task.settings["newton_steps"])
    moved, machine = rms(end.theta - fit["theta_fit"]), likelihood.layout.machine(end.theta)
    outcome = "runaway" if end.status == DIVERGED else "flat"
    if end.status == CONVERGED and spectrum(likelihood, end.theta)[-1] < -FLAT:
        outcome = "peak" if moved < AT_PEAK else "short"
    comparable = machine.J.shape == data.teacher.J.shape
    yield fit | {
        "outcome": outcome,
        "gain": likelihood.value(end.theta) - fit["log_likelihood"],
        "moved": moved,
        "finished_error": rms_error(machine, data.teacher) if comparable else np.nan,
    }


@per_fit(status=TEXT, rms_error=REAL, weight_size=REAL, softest=REAL, middle=REAL, stiffest=REAL)
def stiffness(task: Task, data: DataSet, fit: Row, likelihood: Likelihood) -> Iterator[Row]:
    """The least, median and greatest eigenvalue of minus the Hessian at the fit."""
    softest, middle, stiffest = np.quantile(-spectrum(likelihood, fit["theta_fit"]), [0, 0.5, 1])
    curvatures = {"softest": softest, "middle": middle, "stiffest": stiffest}
    yield fit | curvatures | {"weight_size": rms(data.teacher.J)}
