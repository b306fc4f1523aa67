"""Standard errors at a peak, and which parameters the data leaves undetermined.

With n rows, A = −n∇²L + λ is the posterior's curvature. For independent rows the covariance is A⁻¹.
Otherwise it is the sandwich A⁻¹(B + τλ)A⁻¹, where B is the spread of the blocks' summed scores. The
second term is the prior's bias: held-out rows choose a λ that is τ times too strong for one row,
where τ is the ratio of B to its value for independent rows. No error is put below that of A⁻¹,
because a few blocks may all miss a rare event.

Both take the weights to be of the size that the prior expects. One λ serves them all, so it pulls
the larger ones too far; the square of that pull, λA⁻¹θ, is added to each variance.
"""

from typing import NamedTuple

import numpy as np

from boltzscape.aliases import Array
from boltzscape.analysis.fisher import score_covariance, visible_distribution
from boltzscape.exact.likelihood import Likelihood
from boltzscape.fitting.dependence import Tally, student_factor
from boltzscape.fitting.parameters import in_both_codings
from boltzscape.fitting.posterior import Posterior
from boltzscape.models.machine import Machine
from boltzscape.patterns import Patterns, count_patterns, merged
from boltzscape.sampling.samplers import sample

UNDETERMINED = 10.0  # The data alone leaves such a ±1 weight a standard error above this.
LISTED = 13  # Up to this many visible units, the Fisher information sums over every state.
N_DRAWS = 4000


class Curvature(NamedTuple):
    """The posterior's shape at θ. `root` is None if it curves upward in some direction."""

    matrix: Array  # (p, p): A
    root: Array | None  # (p, p): R, with A⁻¹ = R·Rᵀ
    step: Array  # (p,): Newton's step to the peak

    @classmethod
    def at(cls, posterior: Posterior, theta: Array) -> "Curvature":
        n = posterior.sample.n_rows
        matrix, slope = -n * posterior.hessian(theta), n * posterior.value_and_gradient(theta)[1]
        # Along a ridge with no prior, the curvature is zero only to the optimiser's tolerance.
        root = _inverse_root(matrix, max(0.0, 1e-8 * n - posterior.penalty))
        return cls(matrix, root, slope if root is None else root @ (slope @ root))


def _inverse_root(matrix: Array, floor: float) -> Array | None:
    from scipy.linalg.lapack import dpotrf, dtrtri

    upper, failed = dpotrf(matrix + floor * np.eye(len(matrix)), overwrite_a=True)
    return None if failed else dtrtri(upper, overwrite_c=True)[0]


def standard_errors(posterior: Posterior, theta: Array, root: Array, tally: Tally) -> Array:
    """The errors of `in_both_codings(θ)`."""
    layout, penalty = posterior.sample.layout, posterior.penalty
    both = in_both_codings(layout, root)
    variances = (both**2).sum(axis=1)
    pull = penalty * both @ (theta @ root)
    if tally.dependence.kind == "independent":
        return np.sqrt(variances + pull**2)

    blocks = (Likelihood(layout, tally.block(k)) for k in range(len(tally.sizes)))
    means = np.array([block.data_sums(theta)[1] for block in blocks])
    scores = (means - np.average(means, axis=0, weights=tally.sizes)) * tally.sizes[:, None]
    whitened = student_factor(tally.sizes) * scores @ root
    sandwich = ((both @ whitened.T) ** 2).sum(axis=1)
    if penalty:
        n_determined = max(1.0, len(theta) - penalty * (root**2).sum())
        tau = max(1.0, (whitened**2).sum() / n_determined)
        sandwich += tau * penalty * (in_both_codings(layout, root @ root.T) ** 2).sum(axis=1)
    return np.sqrt(np.maximum(variances, sandwich) + pull**2)


def constant_units(spins: Array) -> Array:
    """(n_visible,): the one value of each unit that never changes, and 0 for the rest."""
    return (spins.max(axis=0) > 0).astype(np.int8) - (spins.min(axis=0) < 0)


def _possible_rows(machine: Machine, data: Patterns, rng: np.random.Generator) -> Patterns:
    """The rows that the model could have given, with the data's gaps and constant units.

    Past a few units these are draws, joined by the data, which holds more of the rare events.
    """
    constant = constant_units(data.spins)
    if machine.n_visible <= LISTED and data.spins.all():
        spins, shares = visible_distribution(machine)
        return Patterns(np.where(constant, constant, spins), shares)
    drawn = sample(machine, N_DRAWS + 4 * len(machine.parameters), seed=rng)
    like = rng.choice(len(data.counts), len(drawn), p=data.counts / data.counts.sum())
    drawn = np.where(constant, constant, drawn) * np.abs(data.spins[like])
    return merged([data, count_patterns(drawn)])


def undetermined(
    posterior: Posterior, theta: Array, curvature: Curvature, rng: np.random.Generator
) -> Array:
    """A mask over `in_both_codings(θ)`, judged by the Fisher information, without the prior.

    The Hessian will not do: where the prior holds θ on a curved ridge, it looks definite.
    """
    layout, data, n = posterior.sample.layout, posterior.sample.patterns, posterior.sample.n_rows
    if not layout.n_hidden and data.spins.all() and not constant_units(data.spins).any():
        information = curvature.matrix - posterior.penalty * np.eye(len(theta))
    else:
        machine = layout.machine(theta)
        rows = _possible_rows(machine, data, rng)
        mean = Likelihood(layout, rows).data_sums(theta)[1]
        information = n * score_covariance(machine, rows, mean)
    root = _inverse_root(information, max(1e-6, 1e-15 * n * len(theta)))
    assert root is not None  # A covariance, plus more than its rounding error.
    errors = np.linalg.norm(in_both_codings(layout, root), axis=1)
    return errors > UNDETERMINED * np.where(np.arange(len(errors)) < len(theta), 1, 4)
