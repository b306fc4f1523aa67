"""The Kullback–Leibler divergence between two machines' distributions of the visible units."""

import numpy as np

from boltzscape.aliases import Seed
from boltzscape.exact.likelihood import Likelihood
from boltzscape.limits import MAX_LISTED
from boltzscape.models.machine import Layout, Machine
from boltzscape.patterns import Patterns, all_states
from boltzscape.sampling.samplers import sample_counts

N_DRAWS = 20_000
NEAR = 0.5  # In nats.


class DivergenceFrom:
    """KL(teacher ‖ student) = ⟨log P_teacher(v) − log P_student(v)⟩_teacher, for any student.

    It is an exact sum for up to 16 visible units, and past that a mean over exact draws.
    """

    def __init__(self, teacher: Machine, seed: Seed) -> None:
        self._listed = teacher.n_visible <= MAX_LISTED
        if self._listed:
            self._rows = Patterns(all_states(teacher.n_visible), np.ones(2**teacher.n_visible))
        else:
            self._rows = sample_counts(teacher, N_DRAWS, seed=seed)
        self._likelihoods: dict[Layout, Likelihood] = {}
        self._log_p = self._log_probs(teacher)
        self._shares = np.exp(self._log_p) if self._listed else self._rows.counts / N_DRAWS

    def _log_probs(self, machine: Machine) -> np.ndarray:
        if machine.layout not in self._likelihoods:
            self._likelihoods[machine.layout] = Likelihood(machine.layout, self._rows)
        return self._likelihoods[machine.layout].log_probs(machine.parameters)

    def to(self, student: Machine) -> tuple[float, float]:
        """The divergence in nats, and its standard error."""
        terms = self._log_p - self._log_probs(student)
        if self._listed:
            return max(float(self._shares @ terms), 0.0), 0.0
        if self._shares @ terms < NEAR:
            # P_student/P_teacher − 1 has mean 0. Adding it cancels the noise to first order, and
            # leaves no term negative. Far from the teacher its tail would add noise instead.
            terms = terms + np.expm1(-terms)
        mean = float(self._shares @ terms)
        return mean, float(np.sqrt(self._shares @ (terms - mean) ** 2 / N_DRAWS))
