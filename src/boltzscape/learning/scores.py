"""Log-probabilities that are quick at any size, by which sampled training is judged on its way."""

import numpy as np

from boltzscape.aliases import Array
from boltzscape.exact.likelihood import Likelihood
from boltzscape.exact.partition import log_partition
from boltzscape.learning.loop import Score
from boltzscape.learning.objective import Objective
from boltzscape.limits import n_enumerated
from boltzscape.models.machine import Layout, Machine
from boltzscape.models.units import SPIN
from boltzscape.patterns import Patterns
from boltzscape.sampling.ais import ais
from boltzscape.sampling.flips import Network
from boltzscape.sampling.mean_field import relax
from boltzscape.sampling.mixture import MOST_STATES, log_sum

QUICK_WORK = 2**30  # States times units: an exact log Z within about a tenth of a second.
MOST_FREE, N_COMPLETIONS = 12, 32
MOST_ROWS = 20_000


def is_quick(layout: Layout) -> bool:
    n = n_enumerated(layout)
    return (layout.n_units - n + 16) << n <= QUICK_WORK


def _log_masses(machine: Machine, spins: Array) -> Array:
    patterns = Patterns(spins, np.ones(len(spins)))
    return Likelihood(machine.layout, patterns).log_masses(machine.parameters)


def rough_log_masses(machine: Machine, spins: Array, rng: np.random.Generator) -> Array:
    """(D,): log P(v) + log Z of int8 rows.

    It is exact but for rows with many gaps, which are sampled by importance from their mean field.
    """
    out = np.empty(len(spins))
    hard = ((spins == 0).sum(axis=1) > MOST_FREE) & (n_enumerated(machine.layout) > MOST_FREE)
    if not hard.all():
        out[~hard] = _log_masses(machine, spins[~hard])
    if hard.any():
        gaps, means = spins[hard] == 0, np.pad(spins[hard] * 1.0, [(0, 0), (0, machine.n_hidden)])
        relax(Network.of(machine), means, means == 0, np.ones(10))
        means, logs = means[:, : machine.n_visible] * (1 - 0.02 * gaps), []
        for _ in range(N_COMPLETIONS):
            whole = SPIN.draw(means, rng).astype(np.int8)
            logs.append(_log_masses(machine, whole) - np.log((1 + whole * means) / 2).sum(axis=1))
        out[hard] = log_sum(np.transpose(logs)) - np.log(N_COMPLETIONS)
    return out


def rough_log_partition(
    machine: Machine, data: Patterns, rng: np.random.Generator
) -> tuple[float, float]:
    """log Z and its standard error: exact where that is quick, and otherwise by a short AIS."""
    if is_quick(machine.layout):
        return log_partition(machine), 0.0
    rows = data.picked(MOST_STATES, rng)
    found = ais(machine, np.where(rows, rows, np.nan), tolerance=0.1, max_steps=2000, seed=rng)
    return found.log_z, found.standard_error


def posterior_score(objective: Objective, data: Patterns) -> Score:
    """The objective's value, give or take two standard errors. It is a function of θ alone."""
    layout, n_rows = objective.estimator.layout, objective.estimator.n_rows
    some = Patterns(*(part[:: 1 + len(data.spins) // MOST_ROWS] for part in data))

    def score(theta: Array) -> tuple[float, float]:
        machine, rng = layout.machine(theta), np.random.default_rng(0)
        log_z, error = rough_log_partition(machine, some, rng)
        mass = np.average(rough_log_masses(machine, some.spins, rng), weights=some.counts)
        return float(mass - log_z + objective.log_prior(theta) / n_rows), 2 * error

    return score
