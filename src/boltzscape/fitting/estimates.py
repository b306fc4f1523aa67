"""Log-probabilities under a machine of any size: exact where that can be, and said so."""

from typing import NamedTuple

import numpy as np

from boltzscape.aliases import Array
from boltzscape.exact.likelihood import Likelihood
from boltzscape.fitting.progress import Progress
from boltzscape.limits import is_exact
from boltzscape.models.machine import Machine
from boltzscape.patterns import Patterns
from boltzscape.sampling.mixture import MOST_STATES

TOLERANCE = 0.05  # Nats: the standard error that an estimate of log Z aims for.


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
    machine: Machine,
    data: Patterns,
    rng: np.random.Generator,
    progress: Progress,
    tolerance: float = TOLERANCE,
) -> tuple[Array, Normaliser]:
    """(D,): log P(v) of the data's distinct rows."""
    likelihood = Likelihood(machine.layout, data)
    if is_exact(machine):
        return likelihood.log_probs(machine.parameters), Normaliser()
    from boltzscape.sampling.ais import ais

    masses = likelihood.log_masses(machine.parameters)
    rows, watcher = data.picked(MOST_STATES, rng), progress.over("Estimating log Z")
    rows = np.where(rows, rows, np.nan)
    estimate = ais(machine, rows, tolerance=tolerance, seed=rng, progress=watcher)
    return masses - estimate.log_z, Normaliser("ais", estimate.standard_error, estimate.doubt)
