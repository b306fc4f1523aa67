"""What the Fisher information I says of a machine: what data determines, and how precisely."""

from typing import NamedTuple

import numpy as np

from boltzscape.aliases import Array
from boltzscape.analysis.autocorrelation import metropolis_covariance
from boltzscape.analysis.fisher import row_statistics, visible_distribution
from boltzscape.errors import TooLargeError, require_choice
from boltzscape.limits import MAX_LISTED
from boltzscape.models.machine import Machine

ROUNDING = 1e-26  # An eigenvalue this far below the largest is zero.


class Modes(NamedTuple):
    """The eigensystem of the Fisher information, softest direction first."""

    machine: Machine
    eigenvalues: Array  # (p,)
    axes: Array  # (p, p), an eigenvector in each column
    scores: Array  # (2^n_visible, p): ∇ log P(v)

    @property
    def rank(self) -> int:
        return int(np.count_nonzero(self.eigenvalues > ROUNDING * self.eigenvalues[-1]))

    @property
    def is_singular(self) -> bool:
        return self.rank < len(self.eigenvalues)

    def error(self, n_samples: float, sampler: str = "exact", block: str = "J") -> float:
        """The RMS error in one block of a maximum-likelihood fit to D rows, as D → ∞.

        The fit's covariance is I⁻¹·C·I⁻¹/D, where C sums the score's autocovariance over all lags.
        For "exact", independent draws, C = I and this is the Cramér–Rao bound; the other sampler
        is "metropolis". If I is singular, the error along its null space is left out.
        """
        require_choice("sampler", sampler, ("exact", "metropolis"))
        kept = slice(len(self.eigenvalues) - self.rank, None)
        axes, eigenvalues = self.axes[:, kept], self.eigenvalues[kept]
        reach = axes[self.machine.layout.span(block)] / np.sqrt(eigenvalues)
        noise = np.eye(self.rank)
        if sampler == "metropolis":
            scores = self.scores
            if not self.machine.layout.has_fields:  # They are even in v, but for rounding error.
                scores = (scores + scores[::-1]) / 2
            noise = metropolis_covariance(self.machine, scores @ axes / np.sqrt(eigenvalues))
        return float(np.sqrt((reach @ noise * reach).sum() / len(reach) / n_samples))


def fisher_modes(machine: Machine) -> Modes:
    """The exact eigensystem of `fisher_information`, for up to 16 visible units.

    It comes from the singular values of the scores weighted by √P(v), and so resolves eigenvalues
    down to 10⁻²⁶ of the largest, where diagonalising I itself stops at 10⁻¹⁶.
    """
    if machine.n_visible > MAX_LISTED:
        raise TooLargeError(
            f"fisher_modes lists every visible state, so it takes at most {MAX_LISTED} visible "
            f"units; got {machine.n_visible}. fisher_information samples them instead."
        )
    spins, probabilities = visible_distribution(machine)
    statistics = row_statistics(machine, spins)
    scores = statistics - probabilities @ statistics / probabilities.sum()
    _, roots, axes = np.linalg.svd(np.linalg.qr(scores * np.sqrt(probabilities)[:, None], "r"))
    eigenvalues = np.pad(roots**2, (0, len(axes) - len(roots)))
    return Modes(machine, eigenvalues[::-1], axes[::-1].T, scores)
