"""Recall in Hopfield networks, and the load at which it breaks down."""

import numpy as np
import pandas as pd

from boltzscape.exact.states import energy
from boltzscape.learning.hopfield import hebbian, recall, recall_path
from boltzscape.sampling.flips import random_states
from boltzscape.studies.task import Row, Task


def recall_paths(task: Task) -> pd.DataFrame:
    """A row for each cue: its overlap with the pattern and its energy per unit after each flip."""
    s, n = task.settings, task.settings["n_units"]
    patterns = random_states(task.rng("patterns"), s["n_patterns"], n)
    machine, rows = hebbian(patterns), []
    for share in task.progress(s["corruptions"]):
        for k, pattern in enumerate(patterns):
            rng, cue = task.rng(share, k), pattern.copy()
            cue[rng.choice(n, round(share * n), replace=False)] *= -1
            path = recall_path(machine, cue, rng)
            rows.append(
                {
                    "n_units": n,
                    "corruption": share,
                    "pattern": k,
                    "overlap": (path * pattern).mean(axis=1),
                    "energy": energy(machine, path) / n,
                    "pattern_energy": energy(machine, pattern)[0] / n,
                }
            )
    return pd.DataFrame(rows)


def capacity(task: Task) -> pd.DataFrame:
    """A row for each stored pattern probed: its overlap with the fixed point that it falls to."""
    s, rows = task.settings, []
    for n, load in task.progress([(n, load) for n in s["n_units"] for load in s["loads"]]):
        for replicate in range(s["replicates"]):
            rng = task.rng(n, load, replicate)
            patterns = random_states(rng, max(1, round(load * n)), n)
            probes = patterns[: s["probes"]]
            overlaps = (recall(hebbian(patterns), probes, rng) * probes).mean(axis=1)
            where = {"n_units": n, "load": len(patterns) / n, "replicate": replicate}
            rows += [where | {"overlap": overlap} for overlap in overlaps]
    return pd.DataFrame(rows)


def theory(task: Task) -> pd.DataFrame:
    """The retrieval state of an infinite network, in replica-symmetric theory, up to its end.

    At T = 0 the overlap is m = erf(y), where erf(y)/y = √(2α) + (2/√π) exp(−y²) at the load α.
    The largest α with a solution is the capacity, and the table's last row.
    """
    from scipy.special import erf

    y = np.geomspace(10, 1, task.settings["n_points"])
    loads = (erf(y) / y - 2 / np.sqrt(np.pi) * np.exp(-(y**2))) ** 2 / 2
    table: Row = {"load": loads, "overlap": erf(y)}
    return pd.DataFrame(table)[: 1 + loads.argmax()]
