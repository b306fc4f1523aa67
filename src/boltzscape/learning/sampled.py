"""CD, persistent CD and parallel tempering for the ±1 `Machine`.

The trainer's binary units are 0 or 1, so spins and parameters are converted here, at the edges.
With s = 2v − 1, a machine has J = W/4, f = (a + W·½)/2 and b = (b + ½·W)/2. So one without fields
is a model centred on ½ whose centred biases stay at zero.
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from threadpoolctl import threadpool_limits

from boltzscape.aliases import Array, Seed
from boltzscape.errors import InputError, require_count
from boltzscape.learning.contrastive import Estimator, Phase, contrast, model_phase, start_chains
from boltzscape.learning.epochs import Watch, n_batches, show_progress
from boltzscape.learning.minibatch import Training, start_harmonium, train_harmonium
from boltzscape.learning.stochastic import Adam, require_range
from boltzscape.models.harmonium import Harmonium
from boltzscape.models.machine import Machine
from boltzscape.models.units import GAUSSIAN

_BATCH, _LEAST_STEPS, _LEAST_EPOCHS = 256, 5000, 5


def default_training(n_rows: int, n_visible: int, n_hidden: int, method: str = "pcd") -> Training:
    """The settings that `train_machine` uses unless it is given others.

    The run is short on purpose. Where the likelihood peaks at infinite weights, longer or faster
    training carries them to where Gibbs chains stop mixing, and then CD and PCD lose all they had
    gained. Tempering still mixes there, and so may go faster.
    """
    require_count("n_rows", n_rows, least=1)
    require_count("n_visible", n_visible, least=1)
    require_count("n_hidden", n_hidden, least=1)
    steps, rate = (2, 0.03) if method == "tempering" else (10, 0.02)
    # A unit's input sums more weights in a larger model.
    rate *= min(1, (160 / max(n_visible, n_hidden)) ** 0.5)
    epochs = max(_LEAST_EPOCHS, -(-_LEAST_STEPS // n_batches(n_rows, _BATCH)))
    return Training(epochs, _BATCH, Estimator(method, steps, n_chains=128), Adam(rate, 0.5))


def train_machine(
    spins: ArrayLike,
    n_hidden: int,
    fields: bool = True,
    method: str | Training = "pcd",
    penalty: float = 0.0,
    seed: Seed = 0,
    callback: Callable[[int, Machine], Any] | None = None,
    checkpoint: str | Path | None = None,
    start: Machine | None = None,
    progress: Callable[[Iterable[int]], Iterable[int]] = show_progress,
) -> Machine:
    """Fit an RBM by sampled gradients, at any size.

    Args:
        spins: (n, n_visible) of ±1, with 0 for a missing cell, which Gibbs steps impute.
        method: "cd", "pcd" or "tempering", with `default_training`; or a whole `Training`. Without
            fields there is no freedom to centre, and its `centring` is not used.
        penalty: λ, which subtracts ½λ‖θ‖² from the summed log-likelihood.
        callback: Called after each epoch with the number of epochs done and the machine so far.
        checkpoint: A file that keeps the run's state, from which the same call resumes.
        start: The machine to start from, in place of nearly independent units.
        progress: Wraps the range of epochs. `iter` shows nothing.

    Raises:
        DivergenceError: If the parameters run away.
    """
    require_range("penalty", penalty)
    rows, rng = _bits(spins), np.random.default_rng(seed)
    n_rows, n_visible = rows.shape
    training = (
        method
        if isinstance(method, Training)
        else default_training(n_rows, n_visible, n_hidden, method)
    )
    if start is None:
        model = start_harmonium(rows, n_hidden, scale=n_visible**-0.5, seed=rng)
        start = model.to_machine() if fields else _fields_as_a_unit(model.to_machine())
    elif start.J.shape != (n_visible, n_hidden):
        raise InputError(f"start must be {n_visible}×{n_hidden}; got {start!r}.")
    if not fields:
        training, start = replace(training, centring="middle"), replace(start, f=None, b=None)
    model = Harmonium.from_machine(start)
    model = replace(model, weights=model.weights.astype(np.float32))

    def machine(model: Harmonium) -> Machine:
        whole = model.to_machine()
        return whole if fields else Machine(whole.J)

    watch = Watch(None, checkpoint, progress)
    if callback:
        watch = replace(watch, callback=lambda epoch, model: callback(epoch, machine(model)))
    prior = SpinPrior(float(penalty) / n_rows, bool(fields))
    # BLAS rounds differently on more threads, and chains would make much of the difference.
    with threadpool_limits(1, "blas"):
        return machine(train_harmonium(model, rows, training, rng, watch, prior).model)


def _fields_as_a_unit(machine: Machine) -> Machine:
    """A start without fields, whose first hidden unit gives the spins their means, up to sign.

    Left to themselves on polarised data, all the hidden units take on that job, and stay in it.
    """
    f = machine.block("f")
    means = np.tanh(f)
    J = machine.J - np.outer(means, means @ machine.J) / (1 + means @ means)
    J[:, 0] += f
    return Machine(J)


@dataclass(frozen=True)
class SpinPrior:
    """Adds the gradient of −½ strength ‖θ‖², for the ±1 parameters θ, to one in (W, a′, b′)."""

    strength: float
    fields: bool

    def __call__(self, model: Harmonium, mu: Array, lam: Array, gradients: list[Array]) -> None:
        W, (to_W, to_a, to_b) = model.weights, gradients
        if self.strength:
            # Each of these is `strength` times a block of θ, times its slope in W, a′ or b′.
            f = self.strength / 4 * (model.visible_bias + W.sum(axis=1) / 2)
            b = self.strength / 4 * (model.hidden_bias + W.sum(axis=0) / 2)
            to_W -= self.strength / 16 * W
            to_W -= np.array([f, 0.5 - mu]).T @ np.array([0.5 - lam, b])
            to_a -= f
            to_b -= b
        if not self.fields:
            to_a[...], to_b[...] = 0, 0


def gradient_estimates(
    machine: Machine, spins: ArrayLike, estimator: Estimator | str = "cd", seed: Seed = 0
) -> Iterator[Array]:
    """Yield, without end, (p,) estimates of the mean log-likelihood's gradient at a fixed machine.

    Each is what a training step would see with all the rows as its minibatch. CD's estimates are
    independent. Persistent chains start from the data and run on from one estimate to the next,
    so their bias dies away.
    """
    sampler = estimator if isinstance(estimator, Estimator) else Estimator(estimator)
    model, rng = Harmonium.from_machine(machine), np.random.default_rng(seed)
    rows = model.visible.rows(_bits(spins), machine.n_visible, float)
    data, means = Phase(rows, model.layers.hidden_means(rows)), rows.mean(axis=0)
    chains = start_chains(model, rows, sampler, rng)
    middles = np.full(machine.n_visible, 0.5), np.full(machine.n_hidden, 0.5)

    def estimates() -> Iterator[Array]:
        while True:
            W, a, b = contrast(
                data, model_phase(model, data, chains, sampler, means, rng), *middles
            )
            blocks = {"J": 4 * W.ravel(), "f": 2 * a, "b": 2 * b}
            yield np.concatenate([blocks[name] for name in machine.layout.blocks])

    return estimates()


def _bits(spins: ArrayLike) -> Array:
    """float32 rows of 0 and 1, with NaN where a cell is missing."""
    rows = GAUSSIAN.rows(spins, missing=True)
    if not ((rows == 1) | (rows == -1) | (rows == 0)).all():
        raise InputError("spins must be +1 or −1, or 0 for a missing cell.")
    missing = rows == 0
    if missing.any() and rows.min() >= 0:
        raise InputError(
            "spins hold only 0 and 1, but here 0 means a missing cell. Pass 2 * rows - 1."
        )
    bits = (rows > 0).astype(np.float32)
    bits[missing] = np.nan
    return bits
