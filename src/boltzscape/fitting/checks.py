"""Data against model: the means, the correlations and the number of active units."""

from typing import NamedTuple

import numpy as np

from boltzscape.aliases import Array
from boltzscape.analysis.fisher import visible_distribution
from boltzscape.fitting.estimates import typical_rows
from boltzscape.limits import MAX_LISTED, is_exact
from boltzscape.models.machine import Machine
from boltzscape.patterns import Patterns, count_patterns
from boltzscape.sampling.samplers import rated_sample

DRAWN_CELLS = 2**24
MAX_STEPS = 2000  # Of annealed draws: a check must not take longer than the fit.


class Statistics(NamedTuple):
    """Each statistic is over the rows that have its cells, and NaN if there are none."""

    means: Array  # (n,): the share of rows in which each unit is active
    correlations: Array  # (n(n − 1)/2,): Pearson's, in the order of W's parameters
    active: Array  # (n + 1,): the share of complete rows with each number of active units

    @classmethod
    def of(cls, rows: Patterns) -> "Statistics":
        n = rows.spins.shape[1]
        both, sums, products = np.zeros((3, n, n))  # Over the rows that have both units.
        active, size = np.zeros(n + 1), max(1, 2**20 // n)
        for start in range(0, len(rows.counts), size):
            spins, counts = (part[start : start + size] for part in rows)
            whole = spins.all(axis=1)
            weighted = spins.T * counts.astype(float)
            products += weighted @ spins
            if whole.all():
                both += counts.sum()
                sums += weighted.sum(axis=1, keepdims=True)
            else:
                both += np.abs(weighted) @ np.abs(spins)
                sums += weighted @ np.abs(spins)
            active += np.bincount((spins[whole] > 0).sum(axis=1), counts[whole], n + 1)
        with np.errstate(divide="ignore", invalid="ignore"):
            means = sums / both
            spreads = np.sqrt(np.where(np.abs(means) < 1, 1 - means**2, np.nan))
            pearson = (products / both - means * means.T) / (spreads * spreads.T)
            return cls(
                (1 + means.diagonal()) / 2, pearson[np.triu_indices(n, 1)], active / active.sum()
            )


class Checks(NamedTuple):
    data: Statistics
    model: Statistics
    n_draws: int  # The independent rows that the model's statistics are worth; 0 if exact.
    doubt: str | None = None  # Why annealed draws may not stand for the model.

    @classmethod
    def of(cls, machine: Machine, data: Patterns, rng: np.random.Generator) -> "Checks":
        if machine.n_visible <= MAX_LISTED and is_exact(machine):
            return cls(Statistics.of(data), Statistics.of(visible_distribution(machine)), 0)
        n_draws = min(200_000 if is_exact(machine) else 50_000, DRAWN_CELLS // machine.n_visible)
        rows, worth, doubt = rated_sample(machine, n_draws, rng, typical_rows(data, rng), MAX_STEPS)
        return cls(Statistics.of(data), Statistics.of(count_patterns(rows)), worth, doubt)

    def misfit(self, name: str) -> float:
        """The RMS difference between model and data in "means" or "correlations"."""
        differences = getattr(self.model, name) - getattr(self.data, name)
        known = differences[~np.isnan(differences)]
        return float(np.sqrt((known**2).sum() / max(1, len(known))))
