"""The exact noise in a Metropolis chain's averages, from the chain's transition matrix."""

import numpy as np

from boltzscape.aliases import Array
from boltzscape.errors import TooLargeError
from boltzscape.exact.states import state_energies
from boltzscape.limits import MAX_LISTED
from boltzscape.models.machine import Machine

_RESIDUAL = 1e-7
_MAX_ITERATIONS = 5000


def metropolis_covariance(machine: Machine, values: Array) -> Array:
    """(k, k): the limit of D·cov(mean of x over D steps), for the chain of section 2.1.

    `values` is (2^n_visible, k): the observables x at each visible state, in `all_states` order.
    With x centred, T the transition matrix over all units and π its equilibrium, the sum of the
    autocovariances over all lags is ⟨x, (2(1 − T)⁻¹ − 1)x⟩_π. The result is NaN if the chain is so
    nearly reducible that the solver fails.
    """
    from scipy.sparse import csr_array

    n = machine.layout.n_units
    if n > MAX_LISTED:
        raise TooLargeError(
            f"The transition matrix of {n} units has 2^{n} rows, and the limit is 2^{MAX_LISTED}."
        )
    energies = state_energies(machine)
    # Without fields, an even observable cannot tell s from −s, and half the states suffice.
    is_even = not machine.layout.has_fields and np.allclose(values, values[::-1], 1e-9, 0)
    states = np.arange(len(energies) >> is_even)
    neighbours = states[:, None] ^ 1 << np.arange(n)
    costs = energies[neighbours] - energies[states, None]
    neighbours = np.where(neighbours < len(states), neighbours, len(energies) - 1 - neighbours)

    weights = np.exp(energies.min() - energies[states])
    weights /= weights.sum()
    x = values[states % len(values)]
    x = (x - weights @ x) * np.sqrt(weights)[:, None]

    # By detailed balance, √π(1 − T)/√π is symmetric. It is scaled here to a unit diagonal.
    scale = np.exp(-costs.clip(min=0)).mean(axis=1) ** -0.5
    hops = np.exp(-np.abs(costs) / 2) / n * scale[:, None] * scale[neighbours]
    matrix = csr_array((hops.ravel(), neighbours.ravel(), np.arange(0, hops.size + 1, n)))
    sources = x * scale[:, None]
    sums = sources.T @ _solve(matrix, sources)
    return sums + sums.T - x.T @ x


def _solve(hops: Array, sources: Array) -> Array:
    """Solve (1 − hops)·u = sources by conjugate gradients, every column at once."""
    solution, residual, direction = np.zeros_like(sources), sources.copy(), sources.copy()
    norms = np.einsum("sk,sk->k", residual, residual)
    goal = _RESIDUAL**2 * norms
    for _ in range(_MAX_ITERATIONS):
        active = norms > goal
        if not active.any():
            return solution
        image = direction - hops @ direction
        step = active * norms / np.where(active, np.einsum("sk,sk->k", direction, image), 1)
        solution += step * direction
        residual -= step * image
        before, norms = norms, np.einsum("sk,sk->k", residual, residual)
        direction *= active * norms / np.where(active, before, 1)
        direction += residual
    return np.full_like(sources, np.nan)
