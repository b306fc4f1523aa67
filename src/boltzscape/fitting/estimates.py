"""Log-probabilities and samples of a machine of any size: exact where that can be, and said so."""

from typing import NamedTuple

import numpy as np

from boltzscape.aliases import Array
from boltzscape.exact.likelihood import Likelihood
from boltzscape.fitting.progress import Progress
from boltzscape.limits import MAX_ENUMERATED, n_enumerated
from boltzscape.models.machine import Machine
from boltzscape.patterns import Patterns
from boltzscape.sampling.samplers import sample, sampler

N_CHAINS, THINNING = 100, 10


def is_exact(machine: Machine) -> bool:
    return n_enumerated(machine.layout) <= MAX_ENUMERATED


class Normaliser(NamedTuple):
    """How log Z was found: "exact", or "ais" with its standard error and any doubt about that."""

    method: str = "exact"
    standard_error: float = 0.0
    doubt: str | None = None

    def sentence(self) -> str:
        if self.method == "exact":
            return "log Z is exact."
        return (
            "The model is too large to enumerate, so log Z is an estimate by annealed importance "
            f"sampling (AIS), ± {self.standard_error:.2g}. {self.doubt or ''}"
        ).strip()


def log_probs(
    machine: Machine, distinct: Array, rng: np.random.Generator, progress: Progress
) -> tuple[Array, Normaliser]:
    """(D,): log P(v) of int8 rows."""
    likelihood = Likelihood(machine.layout, Patterns(distinct, np.ones(len(distinct))))
    if is_exact(machine):
        return likelihood.log_probs(machine.parameters), Normaliser()
    from boltzscape.sampling.ais import ais

    masses = likelihood.log_masses(machine.parameters)
    estimate = ais(machine, seed=rng, progress=progress.over("Estimating log Z"))
    return masses - estimate.log_z, Normaliser("ais", estimate.standard_error, estimate.doubt)


def draw(machine: Machine, n: int, rng: np.random.Generator) -> Array:
    """(n, n_visible) int8: independent rows or, past the exact limit, rows of thinned chains."""
    if is_exact(machine):
        return sample(machine, n, seed=rng)
    rows = np.empty((n, machine.n_visible), np.int8)
    for part in np.array_split(rows, min(n, N_CHAINS)):
        chain = sampler(machine, "gibbs", rng)
        for piece in np.array_split(part, 1 + len(part) // 4096):
            piece[:] = chain.rows(THINNING * len(piece), machine.n_visible)[::THINNING]
    return rows


def draw_sentence(machine: Machine) -> str:
    if is_exact(machine):
        return "They are exact, independent draws."
    return (
        f"The model is too large to enumerate, so they are every {THINNING}th sweep of up to "
        f"{N_CHAINS} Gibbs chains. Neighbouring rows are correlated, and a mode may be missed."
    )
