"""Approximate learning against exact learning: sampled averages, and closed-form inversions."""

from itertools import product

import numpy as np
import pandas as pd

from boltzscape.analysis.fisher import visible_distribution
from boltzscape.analysis.matching import rms, rms_error
from boltzscape.exact.likelihood import Likelihood
from boltzscape.learning.growing import Growth, ascend_growing
from boltzscape.learning.inversion import METHODS, invert_moments, spin_moments
from boltzscape.learning.learn import climb
from boltzscape.models.machine import Layout, Machine
from boltzscape.sampling.samplers import sample_counts
from boltzscape.studies.beyond.teachers import independent_counts, teachers
from boltzscape.studies.task import Task


def growing_samples(task: Task) -> pd.DataFrame:
    """The RMS distance from the exact peak, by the Metropolis proposals spent so far.

    Every plan has the same data and random start. A row is the last step within its `spent`.
    """
    rows, settings = [], task.settings
    shared = [settings[key] for key in Growth._fields[2:]]
    plans = [Growth(size, 1, *shared) for size in settings["fixed"]]
    plans.append(Growth(settings["first"], settings["factor"], *shared))
    marks = np.geomspace(settings["first"], settings["budget"], settings["marks"]).round()
    for coordinates, teacher in teachers(task):
        rng = task.rng("data", *coordinates.values())
        data = sample_counts(teacher, settings["n_samples"], "metropolis", rng)
        likelihood = Likelihood(teacher.layout, data)
        peak = teacher.with_parameters(climb(likelihood, teacher.parameters).theta)
        start = Machine.random(teacher.n_visible, teacher.n_hidden, seed=rng).parameters
        for plan in plans:
            rng = task.rng("averages", *coordinates.values(), plan.first, plan.factor)
            path, spent = ascend_growing(likelihood, start, plan, rng)
            for mark, step in zip(marks, np.searchsorted(spent, marks, "right") - 1, strict=True):
                if 0 < step < plan.max_steps:
                    rows.append(
                        coordinates
                        | {"first": plan.first, "factor": plan.factor, "spent": mark, "step": step}
                        | {"n_drawn": spent[step] - spent[step - 1] - plan.burn_in}
                        | {"distance": rms_error(teacher.with_parameters(path[step]), peak)}
                    )
    return pd.DataFrame(rows)


def inversions(task: Task) -> pd.DataFrame:
    """Each method's error on Ising teachers whose couplings have standard deviation β/√N.

    An `n_samples` of 0 stands for the exact moments. The method "exact" is maximum likelihood.
    """
    rows, settings, n = [], task.settings, task.settings["n_units"]
    layout = Layout.of(n, 0, "ising", fields=True)
    is_field = np.arange(layout.n_parameters) >= layout.size("W")
    grid = product(range(settings["teachers"]), settings["beta"], [0, settings["n_samples"]])
    for replicate, beta, n_samples in task.progress(list(grid)):
        sizes = np.where(is_field, settings["field_size"], beta / np.sqrt(n))
        teacher = layout.machine(task.rng("teacher", replicate).normal(0, sizes))
        if n_samples:
            data = independent_counts(teacher, n_samples, task.rng("data", replicate, beta))
        else:
            data = visible_distribution(teacher)
        moments = spin_moments(data, pseudocount=min(n_samples, 1))
        found = {method: invert_moments(*moments, method).parameters for method in METHODS}
        found["exact"] = climb(Likelihood(layout, data), np.zeros(len(sizes))).theta
        for method, theta in found.items():
            errors = theta - teacher.parameters
            rows.append(
                {"replicate": replicate, "beta": beta, "n_samples": n_samples, "method": method}
                | {"coupling_error": rms((errors / sizes)[~is_field])}
                | {"field_error": rms((errors / sizes)[is_field])}
            )
    return pd.DataFrame(rows)
