"""The classic Boltzmann learning rule, for any architecture, hidden-to-hidden couplings included.

    θ ← decay·θ + rate·(⟨φ⟩₊ − ⟨φ⟩₋),

where φ is the product of spins that θ multiplies. In phase + the visible units are clamped to the
data, and in phase − every unit runs free. With centring, the same step is taken in the
coordinates where each visible spin is measured from its mean. That leaves the rule's fixed points
where they were, and lets it learn sparse patterns many times sooner.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from boltzscape.aliases import Array, Seed
from boltzscape.errors import InputError, require_choice, require_count
from boltzscape.exact.likelihood import Likelihood
from boltzscape.learning.ascent import Schedule, ascend
from boltzscape.learning.learn import Learned, held_mask
from boltzscape.learning.result import DIVERGED
from boltzscape.learning.stochastic import DivergenceError
from boltzscape.models.machine import Layout, Machine
from boltzscape.patterns import as_spins, count_patterns
from boltzscape.sampling.flips import Network
from boltzscape.sampling.phases import METHODS, Settling, require_settling, settled


def two_phase_gradient(
    layout: Layout,
    spins: Array,
    method: str,
    n_runs: int,
    settling: Settling,
    rng: np.random.Generator,
) -> Callable[[Array], Array]:
    """An estimator of ⟨φ⟩₊ − ⟨φ⟩₋ that settles `n_runs` networks in each phase."""
    if method == "exact":
        return Likelihood(layout, count_patterns(spins)).gradient
    clamps = np.zeros((2 * n_runs, layout.n_units), dtype=np.int8)
    signs = np.repeat([1, -1], n_runs)[:, None] / n_runs

    def gradient(theta: Array) -> Array:
        # Every row comes up equally often, as far as the number of runs allows.
        picked = rng.choice(len(spins), min(n_runs, len(spins)), replace=False)
        clamps[:n_runs, : layout.n_visible] = spins[np.resize(picked, n_runs)]
        network = Network.of(layout.machine(theta))
        states = np.array(list(settled(network, clamps, method, settling, rng)))
        z = np.concatenate([np.ones((*states.shape[:2], 1)), states], axis=2)
        return np.tensordot(z * signs, z, ((0, 1), (0, 1)))[*layout.pairs] / len(z)

    return gradient


def _centring(layout: Layout, spins: Array, free: Array) -> Callable[[Array], Array]:
    """The map g → A·Aᵀ·g, where θ = A·θ′ turns centred parameters into plain ones."""
    first, second = layout.pairs
    is_field, size = (first == 0) & free, 1 + layout.n_units
    mu = np.zeros(size)
    mu[1 : 1 + layout.n_visible] = spins.sum(axis=0) / (np.count_nonzero(spins, axis=0) + 1)

    def direction(gradient: Array) -> Array:
        slopes = np.bincount(second, gradient * is_field, size)
        step = (gradient - mu[first] * slopes[second] - mu[second] * slopes[first]) * free
        shift = np.bincount(second, step * mu[first], size)
        shift += np.bincount(first, step * mu[second], size)
        return step - shift[second] * is_field

    return direction


def learn_two_phase(
    start: Machine,
    rows: Any,
    method: str = "annealing",
    *,
    n_steps: int = 2000,
    rate: float | None = None,
    decay: float = 0.9995,
    n_runs: int = 32,
    settling: Settling = Settling(),  # noqa: B008 (it is immutable)
    centred: bool = True,
    clamped: Any = None,
    record: bool = False,
    seed: Seed = 0,
) -> Learned:
    """Take `n_steps` steps of the rule. A NaN cell of `rows` is free in both phases.

    Args:
        method: How the averages are taken: "annealing", "mean_field" or "exact".
        rate: By default 0.1, or 0.03 for mean field, which oscillates sooner.
        decay: The share of each parameter that a step keeps.
        n_runs: The number of networks that settle in each phase of each step.
        centred: Whether to centre the steps. It takes fields to have any effect.
        clamped: A (p,) boolean mask of the parameters to hold at their starting values.
        record: Whether to keep the path.

    Raises:
        DivergenceError: If the parameters run away.
    """
    require_choice("method", method, METHODS)
    require_count("n_steps", n_steps, least=1)
    require_count("n_runs", n_runs, least=1)
    require_settling(settling)
    if rate is None:
        rate = 0.03 if method == "mean_field" else 0.1
    if not (0 < rate < np.inf and 0 < decay <= 1):
        raise InputError(f"rate must be positive, and decay in (0, 1]; got {rate!r} and {decay!r}.")
    theta, spins = start.parameters, as_spins(rows, start.n_visible)
    held = held_mask(start, clamped)
    if not len(spins):
        raise InputError("Learning needs at least one row of data.")

    rng = np.random.default_rng(seed)
    gradient = two_phase_gradient(start.layout, spins, method, n_runs, settling, rng)
    direction = _centring(start.layout, spins, ~held) if centred else np.asarray
    climb = ascend(
        lambda theta: direction(gradient(theta) - (1 - decay) / rate * theta),
        theta,
        Schedule(rate, n_steps, tolerance=0),
        ~held,
        record,
    )
    if climb.status == DIVERGED:
        raise DivergenceError(f"Learning diverged at step {climb.n_steps + 1}. Lower the rate.")
    return Learned(start.with_parameters(climb.theta), climb.status, climb.n_steps, climb.path)
