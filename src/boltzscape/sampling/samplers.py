"""Drawing rows from a machine."""

from copy import copy

import numpy as np

from boltzscape.aliases import Array, Seed
from boltzscape.errors import TooLargeError, require_choice, require_count
from boltzscape.limits import MAX_COUNTED_ROWS, require_drawable
from boltzscape.models.machine import Machine
from boltzscape.patterns import Patterns
from boltzscape.sampling.chain import Chain
from boltzscape.sampling.independent import IndependentDraws

METHODS = ("exact", "metropolis", "gibbs")
BURN_IN_SWEEPS = 1000


def sampler(
    machine: Machine, method: str, seed: Seed, burn_in: int | None = None
) -> Chain | IndependentDraws:
    """A source of rows, past its burn-in."""
    require_choice("method", method, METHODS)
    if burn_in is None:
        burn_in = BURN_IN_SWEEPS * (machine.layout.n_units if method == "metropolis" else 1)
    require_count("burn_in", burn_in)
    rng = np.random.default_rng(copy(seed) if isinstance(seed, np.random.SeedSequence) else seed)
    if method == "exact":
        return IndependentDraws(machine, rng)
    chain = Chain(machine, rng, gibbs=method == "gibbs")
    chain.skip(int(burn_in))
    return chain


def sample(
    machine: Machine, n: int, method: str = "exact", seed: Seed = 0, burn_in: int | None = None
) -> Array:
    """(n, n_visible): int8 rows of ±1 drawn from the machine.

    Args:
        method: "exact" gives independent draws, up to 30 enumerated units. "metropolis" gives a row
            for each proposed flip of one random spin, and "gibbs" a row for each sweep through all
            spins. A chain works at any size, but its rows are correlated.
        burn_in: The number of a chain's first rows to discard; by default, 1,000 sweeps' worth.
    """
    require_drawable(n, machine.n_visible)
    return sampler(machine, method, seed, burn_in).rows(int(n), machine.n_visible)


def sample_counts(
    machine: Machine, n: int, method: str = "exact", seed: Seed = 0, burn_in: int | None = None
) -> Patterns:
    """Draw as `sample` does, but keep only the distinct rows and how often each came."""
    require_count("n", n)
    if n > MAX_COUNTED_ROWS:
        raise TooLargeError(f"`n` can be at most {MAX_COUNTED_ROWS:,}, which takes hours to draw.")
    return sampler(machine, method, seed, burn_in).count(int(n), machine.n_visible)
