"""Response functions at unit temperature. Scaling a machine's parameters by β cools it to 1/β."""

import numpy as np

from boltzscape.analysis.fisher import visible_distribution
from boltzscape.exact.partition import model_moments
from boltzscape.models.machine import Machine

_STEP = 1e-4


def specific_heat(machine: Machine) -> float:
    """var(E)/N over all N units. It is −d⟨E⟩/dβ, a central difference of exact mean energies."""
    theta = machine.parameters
    colder, warmer = (
        model_moments(machine.with_parameters(beta * theta)) for beta in (1 + _STEP, 1 - _STEP)
    )
    return float(theta @ (colder - warmer) / (2 * _STEP) / machine.layout.n_units)


def glass_susceptibility(machine: Machine) -> float:
    """Σⱼₖ cov(hⱼ, hₖ)²/Nh, the spin-glass susceptibility of up to 16 hidden units."""
    swapped = Machine(machine.J.T, machine.K, machine.W, machine.b, machine.f)
    spins, probabilities = visible_distribution(swapped)
    centred = spins - probabilities @ spins
    return float(np.square(centred.T @ (centred * probabilities[:, None])).sum() / machine.n_hidden)


def critical_strength(n_visible: int, n_hidden: int) -> float:
    """(No·Nh)^¼: the g at which a large RBM with the thesis's weights turns into a spin glass.

    With weights of variance σ² = g²/(No·Nh), each step from one hidden unit to another by way of a
    visible one adds a factor x = σ⁴·No·Nh to the susceptibility. The series sums to 1/(1 − x).
    """
    return float((n_visible * n_hidden) ** 0.25)
