"""Folds of whole blocks, and what held-out rows say of a model."""

from typing import NamedTuple

import numpy as np

from boltzscape.aliases import Array
from boltzscape.errors import InputError
from boltzscape.fitting.budget import N_FOLDS
from boltzscape.fitting.dependence import Tally, mean_and_error
from boltzscape.fitting.progress import Progress
from boltzscape.models.machine import Layout

TIE = 0.5  # Held-out sums that differ by fewer nats than this, on independent rows, are equal.


class Validated(NamedTuple):
    """A layout's fits to the folds, under one prior."""

    layout: Layout
    penalty: float
    thetas: list[Array]
    held_out: Array  # (n_blocks,): each block's summed log P; NaN if it was never held out
    noise: float = 0.0  # The standard error of log Z, if that is an estimate.

    @property
    def total(self) -> float:
        return float(np.nansum(self.held_out))


class Folds:
    """Five folds. Each is spread over all of the data, in case that drifts."""

    def __init__(self, tally: Tally, rng: np.random.Generator, progress: Progress) -> None:
        n_blocks = len(tally.sizes)
        count = min(N_FOLDS, n_blocks)
        turns = np.tile(np.arange(count), (-(-n_blocks // count), 1))
        fold = rng.permuted(turns, axis=1).ravel()[:n_blocks]
        self.tally, self.rng, self.progress = tally, rng, progress
        self.held = [np.flatnonzero(fold == k) for k in range(count)]
        self.kept = [np.flatnonzero(fold != k) for k in range(count)]
        self.tie = TIE * tally.dependence.time

    def require_two(self) -> None:
        if len(self.held) < 2:
            raise InputError("One row leaves nothing to hold out. Give `penalty` and `n_hidden`.")

    def mean(self, sums: Array) -> tuple[float, float]:
        """A row's mean and its standard error, over the blocks whose sum is not NaN."""
        known = ~np.isnan(sums)
        return mean_and_error(sums[known], self.tally.sizes[known])

    def margin(self, *fits: Validated) -> float:
        """Two standard errors of the fits' totals, from their estimates of log Z."""
        n_held = self.tally.sizes[~np.isnan(fits[0].held_out)].sum()
        return float(2 * n_held * np.linalg.norm([each.noise for each in fits]))

    def beats(self, one: Validated, other: Validated, ties: float) -> bool:
        """Whether it is ahead by more than so many ties, and by a paired standard error."""
        difference = one.held_out - other.held_out
        gain, error = self.mean(difference)
        least = ties * self.tie + self.margin(one, other)
        return np.nansum(difference) > least and not gain <= error
