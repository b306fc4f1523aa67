"""What happens along a learning path, and after its end."""

from collections.abc import Iterator

import numpy as np

from boltzscape.analysis.matching import best_relabelling, rms, rms_error
from boltzscape.analysis.surface import spectrum
from boltzscape.exact.likelihood import Likelihood
from boltzscape.io.tables import FLAG, INTEGER, REAL, REALS
from boltzscape.learning.learn import climb
from boltzscape.learning.optimisers.ascent import Ascent
from boltzscape.learning.optimisers.newton import FLAT
from boltzscape.learning.run import STEP_LIMIT
from boltzscape.studies.grid.analyse import per_fit
from boltzscape.studies.grid.generate import DataSet
from boltzscape.studies.task import Row, Task

DENSE_STEPS = 501  # Later steps are thinned to a logarithmic grid.


@per_fit(step=INTEGER, log_likelihood=REAL, rms_error=REAL, theta=REALS, J_matched=REALS)
def paths(task: Task, data: DataSet, fit: Row, likelihood: Likelihood) -> Iterator[Row]:
    """The first teacher's paths. As in the thesis, the end point's matching serves every step."""
    layout, teacher = likelihood.layout, data.teacher
    path = fit["path"].reshape(-1, layout.n_parameters)
    if data.source.replicate > 0 or not len(path):
        return
    order, signs = best_relabelling(layout.machine(path[-1]).J, teacher.J)
    dense = np.arange(min(len(path), DENSE_STEPS))
    for step in np.union1d(dense, np.geomspace(1, len(path), 200).round().astype(int) - 1):
        J = path[step, layout.span("J")].reshape(teacher.J.shape)[:, order] * signs
        measures = {"log_likelihood": likelihood.value(path[step]), "rms_error": rms(J - teacher.J)}
        yield {"step": step, "theta": path[step], "J_matched": J.ravel()} | measures


@per_fit(spread=REAL)
def jitter(task: Task, data: DataSet, fit: Row, likelihood: Likelihood) -> Iterator[Row]:
    """The parameters' RMS standard deviation over the second half of a Monte Carlo path."""
    path = fit["path"].reshape(-1, likelihood.layout.n_parameters)
    if fit["monte_carlo_samples"] and len(path):
        yield {"spread": rms(path[len(path) // 2 :].std(axis=0))}


def _is_selected(task: Task, fit: Row, likelihood: Likelihood) -> bool:
    settings, theta = task.settings, fit["theta_fit"]
    select = settings["continued"]["select"]
    if select == "non_peaks":
        return bool(spectrum(likelihood, theta)[-1] > FLAT)
    if select == "oscillating":  # The next step would undo this one.
        gradient = likelihood.gradient(theta)
        onward = likelihood.gradient(theta + settings["rate"] * gradient)
        return bool(fit["status"] == STEP_LIMIT and gradient @ onward < 0)
    large_noise = fit["noise"] >= settings["continued"].get("least_noise", 0)
    return (
        fit["start"] == "noisy" and large_noise and fit["n_samples"] == max(settings["n_samples"])
    )


@per_fit(selected=FLAG, rms_error_before=REAL, rms_error=REAL, largest=REAL)
def continued(task: Task, data: DataSet, fit: Row, likelihood: Likelihood) -> Iterator[Row]:
    """Every fit, with the selected ones run on for a fixed number of steps and no stopping rule."""
    row = {"selected": False, "rms_error": fit["rms_error"], "largest": np.nan}
    if _is_selected(task, fit, likelihood):
        settings = task.settings["continued"]
        ascent = Ascent(settings["rate"], tolerance=0)
        theta = climb(likelihood, fit["theta_fit"], ascent, settings["steps"]).theta
        error = rms_error(likelihood.layout.machine(theta), data.teacher)
        row = {"selected": True, "rms_error": error, "largest": spectrum(likelihood, theta)[-1]}
    yield row | {"rms_error_before": fit["rms_error"]}
