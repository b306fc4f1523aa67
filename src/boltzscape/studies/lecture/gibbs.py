"""Sampled frequencies against the Boltzmann distribution."""

import numpy as np
import pandas as pd

from boltzscape.aliases import Array
from boltzscape.exact.states import state_energies, state_probabilities
from boltzscape.models.machine import Machine
from boltzscape.patterns import state_numbers
from boltzscape.sampling.samplers import METHODS, sample_counts
from boltzscape.studies.task import Task


def frequencies(states: Array, counts: Array | None = None) -> Array:
    """(2ⁿ,): the share of each state among (n_rows, n) states."""
    table = np.bincount(state_numbers(states), counts, 1 << states.shape[1])
    return table / table.sum()


def total_variation(p: Array, q: Array) -> float:
    return float(np.abs(p - q).sum() / 2)


def convergence(task: Task) -> pd.DataFrame:
    """A row for each chain, with lists over the states: `energy`, `exact` and `sampled`.

    `distance` is the total variation between the last two, and `expected` its exact mean for
    independent draws.
    """
    from scipy.stats import binom

    s, rows = task.settings, []
    machine = Machine.random(s["n_units"], 0, s["g"], "ising", True, task.rng("machine"))
    p = state_probabilities(machine)
    for n in task.progress(s["n_samples"]):
        k = np.floor(n * p) + 1  # De Moivre's mean absolute deviation of a binomial.
        expected = (k * (1 - p) * binom.pmf(k, n, p)).sum() / n
        for method in METHODS:
            for replicate in range(s["replicates"]):
                drawn = sample_counts(machine, n, method, task.rng(method, n, replicate))
                sampled = frequencies(*drawn)
                rows.append(
                    {
                        "method": method,
                        "n_samples": n,
                        "replicate": replicate,
                        "energy": state_energies(machine),
                        "exact": p,
                        "sampled": sampled,
                        "distance": total_variation(sampled, p),
                        "expected": expected,
                    }
                )
    return pd.DataFrame(rows)
