"""Annealed importance sampling against exact values of log Z."""

import numpy as np
import pandas as pd

from boltzscape.aliases import Array
from boltzscape.exact.partition import log_partition
from boltzscape.learning.estimators.contrastive import Estimator
from boltzscape.learning.loop import Watch
from boltzscape.learning.minibatch import Training, start_harmonium, train_harmonium
from boltzscape.learning.optimisers.stochastic import Adam
from boltzscape.models.machine import Machine
from boltzscape.sampling.ais import LogPartition, ais
from boltzscape.studies.lecture.contrastive import bars_and_stripes
from boltzscape.studies.task import Row, Task


def _row(estimate: LogPartition, exact: float) -> Row:
    return {
        "exact": exact,
        "error": estimate.log_z - exact,
        "standard_error": estimate.standard_error,
        "doubted": estimate.doubt is not None,
        "n_steps": estimate.n_steps,
        "n_bases": estimate.n_bases,
    }


def _trained(task: Task, rng: np.random.Generator) -> tuple[Machine, Array]:
    """An RBM trained by PCD on bars and stripes, and those images."""
    s = task.settings["trained"]
    images = bars_and_stripes(s["side"])
    plan = Training(s["epochs"], 32, Estimator("pcd", n_chains=32), Adam(s["rate"]))
    start = start_harmonium(images, s["n_hidden"], seed=rng)
    return train_harmonium(
        start, images, plan, rng, Watch(progress=iter)
    ).model.to_machine(), images


def length(task: Task) -> pd.DataFrame:
    """A row for each estimate of one trained RBM's log Z, with runs of a set length."""
    s, rows = task.settings, []
    machine, images = _trained(task, task.rng("machine"))
    exact = log_partition(machine)
    for n in task.progress(s["n_steps"]):
        for replicate in range(s["replicates"]):
            estimate = ais(machine, images, tolerance=0, max_steps=n, seed=task.rng(n, replicate))
            rows.append({"replicate": replicate} | _row(estimate, exact))
    return pd.DataFrame(rows)


def coverage(task: Task) -> pd.DataFrame:
    """A row for each machine: one estimate at the default settings."""
    s, rows = task.settings, []
    for replicate in task.progress(range(s["replicates"])):
        for family in ["trained", *s["random"]]:
            rng, images = task.rng(family, replicate), None
            if family == "trained":
                machine, images = _trained(task, rng)
            else:
                machine = Machine.random(
                    **s["random"][family], architecture=family, fields=True, seed=rng
                )
            found = _row(ais(machine, images, seed=rng), log_partition(machine))
            rows.append({"family": family, "replicate": replicate} | found)
    return pd.DataFrame(rows)


def ferromagnet(task: Task) -> pd.DataFrame:
    """A row for each field and estimator, when the data show only the mode with the spins down.

    All pairs have the same coupling, so Z is a sum over the magnetisation at any size.
    """
    from scipy.stats import binom

    s, n, rows = task.settings, task.settings["n_units"], []
    ups = np.arange(n + 1)
    total, log_counts = 2 * ups - n, binom.logpmf(ups, n, 0.5) + n * np.log(2)
    W = s["coupling"] / n * (1 - np.eye(n))
    for field in task.progress(s["fields"]):
        machine = Machine(np.empty((n, 0)), W, f=np.full(n, field))
        exact = np.logaddexp.reduce(log_counts + W[0, 1] * (total**2 - n) / 2 + field * total)
        for scouts in (False, True):
            estimate = ais(machine, -np.ones(n), scouts=scouts, seed=task.rng(field))
            rows.append({"field": field, "scouts": scouts} | _row(estimate, exact))
    return pd.DataFrame(rows)
