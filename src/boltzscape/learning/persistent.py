"""Fitting an Ising model of any size by persistent chains.

The gradient is ⟨s s⟩ and ⟨s⟩ under the data less the same under the model. The model's half comes
from Gibbs chains that carry on from step to step. Steps are taken in centred coordinates,

    ½ s·W·s + f·s = ½ (s − μ)·W·(s − μ) + f′·s + constant,   f′ = f + W·μ,

where a change of W leaves the mean input to each spin alone. On sparse data that is what makes
the problem well conditioned.
"""

import numpy as np

from boltzscape.aliases import Array, Seed
from boltzscape.errors import InputError, require_count
from boltzscape.learning.epochs import Trained, Watch, run_epochs
from boltzscape.learning.stochastic import Adam, cosine, require_range
from boltzscape.models.machine import Machine
from boltzscape.sampling.flips import Network, chain_keys, run_chains, sweep_spins

N_EPOCHS = 50  # Stretches of steps, after each of which a `Watch` hears of the run.
_PIECE = 2**14  # Rows multiplied at a time. float32 counts exactly up to 2²⁴.
_IMPUTE_SWEEPS = 3


def train_ising(
    spins: Array,
    fields: bool = True,
    penalty: float = 0.0,
    *,
    n_steps: int = 3000,
    n_chains: int = 500,
    sweeps: int = 4,
    rate: float = 0.01,
    seed: Seed = 0,
    watch: Watch | None = None,
) -> Trained[Machine]:
    """Climb the log-likelihood of (n, n_units) spins: +1, −1, or 0 for a missing cell.

    Each missing cell is a persistent chain under the rest of its row, so the likelihood climbed is
    that of the cells seen.

    Args:
        penalty: Subtracts ½ penalty ‖θ‖² from the summed log-likelihood.
        n_steps: The number of Adam steps, rounded up to a multiple of 50.
        sweeps: Gibbs sweeps of each chain in each step.
        rate: Adam's rate, which falls to zero over the run.
        watch: Progress, a callback and a checkpoint. An epoch is a fiftieth of the steps.

    Raises:
        DivergenceError: If the parameters run away.
    """
    spins = _checked(spins)
    for name, count in {"n_steps": n_steps, "n_chains": n_chains, "sweeps": sweeps}.items():
        require_count(name, count, least=1)
    require_range("penalty", penalty)
    rng, optimiser = np.random.default_rng(seed), Adam(rate)
    (n_rows, n), per_epoch = spins.shape, -(-n_steps // N_EPOCHS)

    mu = spins.sum(axis=0) / (np.count_nonzero(spins, axis=0) + 1) * bool(fields)
    W, centred_field = parameters = [np.zeros((n, n)), np.arctanh(mu)]
    memory = optimiser.start(parameters)
    whole = spins.all(axis=1)
    known, missing = _products(spins[whole]) / n_rows, spins[~whole] == 0
    filled = np.where(missing, _independent(mu, len(missing), rng), spins[~whole])
    chains = _independent(mu, n_chains, rng)

    def snapshot() -> Machine:
        return Machine(np.empty((n, 0)), W, f=centred_field - W @ mu if fields else None)

    def advance(epoch: int, rng: np.random.Generator) -> None:
        for t in range(epoch * per_epoch, (epoch + 1) * per_epoch):
            network = Network.of(snapshot())
            run_chains(network, chains, chain_keys(rng, n_chains), np.ones(sweeps), n, gibbs=True)
            gap = known - _products(chains) / n_chains
            if len(filled):
                batch = rng.choice(len(filled), min(n_chains, len(filled)), replace=False)
                rows = filled[batch]
                sweep_spins(network, rows, np.ones(_IMPUTE_SWEEPS), rng, missing[batch])
                filled[batch] = rows
                gap += _products(rows) * (len(filled) / n_rows / len(batch))
            field_slope = (gap[0, 1:] - penalty / n_rows * network.fields) * bool(fields)
            shift = np.outer(field_slope, mu)
            slope = gap[1:, 1:] - penalty / n_rows * W - (shift + shift.T)
            np.fill_diagonal(slope, 0)
            scale = cosine(t, N_EPOCHS * per_epoch)
            optimiser.step(parameters, [slope, field_slope], memory, t, scale)

    return run_epochs(
        advance,
        snapshot,
        parameters=parameters,
        state=[chains, filled, *memory],
        given=[spins, fields, penalty, per_epoch, n_chains, sweeps, rate],
        n_epochs=N_EPOCHS,
        rng=rng,
        watch=watch,
    )


def _checked(spins: Array) -> Array:
    spins = np.asarray(spins)
    if spins.dtype != np.int8 or spins.ndim != 2 or spins.size == 0 or spins.min() < -1:
        raise InputError("spins must be an int8 table of +1, −1, and 0 where missing, with rows.")
    if spins.max() > 1 or spins.min() == 0:
        raise InputError("spins must hold +1 and −1, with 0 where missing. as_spins converts 0/1.")
    return spins


def _products(spins: Array) -> Array:
    """(1 + n, 1 + n): Σ z zᵀ over the rows, for z = (1, s)."""
    sums = np.zeros((1 + spins.shape[1],) * 2)
    for start in range(0, len(spins), _PIECE):
        piece = spins[start : start + _PIECE]
        z = np.ones((len(piece), len(sums)), np.float32)
        z[:, 1:] = piece
        sums += z.T @ z
    return sums


def _independent(means: Array, n: int, rng: np.random.Generator) -> Array:
    return 2 * (rng.uniform(-1, 1, (n, len(means))) < means).view(np.int8) - 1
