"""Choices made on held-out rows: the prior's strength, and the number of hidden units."""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple, TypeAlias

import numpy as np

from boltzscape.aliases import Array
from boltzscape.errors import InputError
from boltzscape.exact.likelihood import Likelihood
from boltzscape.fitting.dependence import Tally, mean_and_error
from boltzscape.fitting.effort import N_FOLDS, Effort, afford
from boltzscape.fitting.posterior import Posterior, Sample
from boltzscape.fitting.progress import Progress
from boltzscape.models.machine import Layout, Machine

Penalty: TypeAlias = float | None  # None is chosen on held-out rows.

RATIO, N_RUNGS = 3.0, 4  # The penalties tried are the first one times 3⁻⁴ … 3⁴.
TIE = 0.5  # Held-out sums that differ by fewer nats than this, on independent rows, are equal.
HIDDEN_COUNTS = (*range(9), 10, 12, 14, 16, 20)
PATIENCE = 2  # The search ends when this many larger models have failed to do better.


class Validated(NamedTuple):
    """A layout's fits to the folds, under one prior."""

    layout: Layout
    penalty: float
    thetas: list[Array]
    held_out: Array  # (n_blocks,): each block's summed log P; NaN if it was never held out

    @property
    def total(self) -> float:
        return float(np.nansum(self.held_out))


class Candidate(NamedTuple):
    """A number of hidden units, its held-out mean log-likelihood, and its gain over the chosen."""

    n_hidden: int
    held_out: float
    gain: float
    gain_error: float


class Folds:
    """Five folds of whole blocks. Each is spread over all of the data, in case that drifts."""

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
            raise InputError("One row leaves nothing to hold out. Give a penalty and n_hidden.")

    def mean(self, sums: Array) -> tuple[float, float]:
        """A row's mean and its standard error, over the blocks whose sum is not NaN."""
        known = ~np.isnan(sums)
        return mean_and_error(sums[known], self.tally.sizes[known])

    def choose_penalty(
        self,
        run: Callable[[float, Validated | None], Validated],
        outclimbs: Callable[[Validated, Validated], bool] = lambda new, old: False,
    ) -> Validated:
        """Walk up, or else down, a ladder of penalties while the held-out score rises.

        `run(penalty, neighbour)` fits the folds. A rung may score better only because its climb
        went on from where its neighbour's stopped; if it `outclimbs` the neighbour under the
        neighbour's own penalty, that is fitted again. Of the rungs that tie with the best, the one
        nearest to the first is chosen.
        """
        first = RATIO ** math.floor(math.log(self.tally.dependence.time, RATIO))
        rungs = {0: run(first, None)}
        for direction, margin in ((1, 0.0), (-1, self.tie)):
            for k in range(0, direction * N_RUNGS, direction):
                new = rungs[k + direction] = run(first * RATIO ** (k + direction), rungs[k])
                if new.total > rungs[k].total + margin and outclimbs(new, rungs[k]):
                    rungs[k] = run(rungs[k].penalty, new)
                if new.total <= rungs[k].total + margin:
                    break
            best = max(each.total for each in rungs.values())
            if best > rungs[0].total + self.tie:
                break
        return next(each for each in rungs.values() if each.total >= best - self.tie)


class Validator:
    """Fits one layout to the folds, and scores the rows that each leaves out."""

    def __init__(self, folds: Folds, layout: Layout, effort: Effort) -> None:
        folds.require_two()
        self.folds, self.layout, self.effort = folds, layout, effort
        tally, used = folds.tally, slice(effort.n_folds)
        self._samples = [Sample(layout, tally.part(k)[0], folds.progress) for k in folds.kept[used]]
        self._tests = [
            (Likelihood(layout, patterns), counts)
            for patterns, counts in map(tally.part, folds.held[used])
        ]

    def refit(self, penalty: float, starts: Sequence[Sequence[Array]]) -> Validated:
        """Climb in each fold from its starts, and keep the highest."""
        thetas, held_out = [], np.full(len(self.folds.tally.sizes), np.nan)
        for k, (sample, (test, counts)) in enumerate(zip(self._samples, self._tests, strict=True)):
            posterior = Posterior(sample, penalty)
            peaks = [posterior.climb(start, self.effort, rough=True) for start in starts[k]]
            thetas.append(max(peaks, key=lambda peak: peak.height).theta)
            held_out[self.folds.held[k]] = counts @ test.log_probs(thetas[-1])
            self.folds.progress.advance()
        return Validated(self.layout, penalty, thetas, held_out)

    def validate(self, penalty: Penalty, smaller: Validated | None = None) -> Validated:
        """Fit the folds from starts that have not seen their held-out rows."""
        rng = self.folds.rng

        def run(strength: float, neighbour: Validated | None) -> Validated:
            name = f"Held-out rows: {self.layout.n_hidden} hidden, penalty {strength:.3g}"
            self.folds.progress.stage(name, len(self._samples))
            starts = []
            for k, sample in enumerate(self._samples):
                if neighbour is not None:  # The shake wakes a unit that a stronger prior silenced.
                    starts.append([sample.shaken(neighbour.thetas[k], 0.02, rng)])
                    continue
                starts.append([sample.random_start(rng) for _ in range(self.effort.n_fold_starts)])
                if smaller is not None:
                    grown = _grown(smaller.layout.machine(smaller.thetas[k]), self.layout)
                    starts[-1][0] = sample.shaken(grown, 0.2, rng)
            return self.refit(strength, starts)

        if penalty is not None:
            return run(penalty, None)
        return self.folds.choose_penalty(run, self._outclimbs)

    def _outclimbs(self, new: Validated, old: Validated) -> bool:
        posteriors = [Posterior(sample, old.penalty) for sample in self._samples]
        folds = zip(posteriors, new.thetas, old.thetas, strict=True)
        return sum(each.height(one) - each.height(other) for each, one, other in folds) > 0


def _grown(machine: Machine, layout: Layout) -> Array:
    """The machine's parameters in a layout with more hidden units, which are left unconnected."""
    blocks = {name: np.zeros(layout.shape(name)) for name in layout.blocks}
    for name, block in blocks.items():
        old = machine.block(name)
        block[tuple(map(slice, old.shape))] = old
    return Machine(**blocks).parameters


def choose_hidden(
    folds: Folds, layouts: Sequence[Layout], penalty: Penalty
) -> tuple[Validated, list[Candidate]]:
    """The smallest layout whose held-out score is within one paired standard error of the best."""
    tried: list[Validated] = []

    def beats(one: Validated, other: Validated) -> bool:
        difference = one.held_out - other.held_out
        gain, error = folds.mean(difference)
        return np.nansum(difference) > 2 * folds.tie and not gain <= error

    for layout in layouts:
        validator = Validator(folds, layout, afford(layout, folds.tally.whole))
        tried.append(validator.validate(penalty, tried[-1] if tried else None))
        best = max(tried, key=lambda each: folds.mean(each.held_out - tried[-1].held_out)[0])
        place = next(k for k, each in enumerate(tried) if not beats(best, each))
        if len(tried) - 1 - place >= PATIENCE:
            break
    chosen, candidates = tried[place], []
    level = folds.mean(chosen.held_out)[0]
    for each in tried:
        gain, error = folds.mean(each.held_out - chosen.held_out)
        candidates.append(Candidate(each.layout.n_hidden, level + gain, gain, error))
    return chosen, candidates
