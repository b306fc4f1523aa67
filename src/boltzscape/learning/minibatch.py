"""The minibatch trainer for two-layer models: an estimator crossed with a stochastic optimiser."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from boltzscape.aliases import Array, Seed
from boltzscape.errors import InputError, require_choice, require_count
from boltzscape.learning.contrastive import Estimator, Phase, contrast, model_phase, start_chains
from boltzscape.learning.epochs import (
    Trained,
    Watch,
    minibatches,
    n_batches,
    or_default,
    run_epochs,
)
from boltzscape.learning.stochastic import (
    Adam,
    Optimiser,
    cosine,
    require_bounded,
    require_optimiser,
    require_range,
)
from boltzscape.models.harmonium import Harmonium
from boltzscape.models.units import BINARY, Units, require_units
from boltzscape.sampling.gibbs import gibbs

# Given the model and the offsets μ and λ, changes the gradient in (W, a′, b′) in place. A
# checkpoint knows it by its repr.
Prior: TypeAlias = Callable[[Harmonium, Array, Array, list[Array]], None]

# The share of the way to a minibatch's hidden means that λ moves in each step.
_SLIDE = 0.02
# Gibbs steps that refresh a row's missing cells each time that it comes up.
_IMPUTE_STEPS = 3


@dataclass(frozen=True)
class Training:
    """The settings of a run.

    Attributes:
        schedule: "cosine" lowers the rate to zero over the run; "constant" does not.
        centring: The offsets: "means" (the data's, and running hidden means), "none", or "middle"
            (each unit's mean at zero input).
        weight_decay: Subtracts ½ weight_decay ‖W‖² from the mean log-likelihood.
    """

    epochs: int = 10
    batch_size: int = 100
    estimator: Estimator = field(default_factory=Estimator)
    optimiser: Optimiser = field(default_factory=lambda: Adam(0.003))
    schedule: str = "cosine"
    centring: str = "means"
    weight_decay: float = 0.0

    def __post_init__(self) -> None:
        require_count("epochs", self.epochs)
        require_count("batch_size", self.batch_size, least=1)
        if not isinstance(self.estimator, Estimator):
            raise InputError(f'estimator must be like Estimator("cd"); got {self.estimator!r}.')
        require_optimiser(self.optimiser)
        require_choice("schedule", self.schedule, ("cosine", "constant"))
        require_choice("centring", self.centring, ("means", "middle", "none"))
        require_range("weight_decay", self.weight_decay)


def start_harmonium(
    rows: ArrayLike,
    n_hidden: int,
    visible: Units = BINARY,
    hidden: Units = BINARY,
    scale: float = 0.01,
    seed: Seed = 0,
) -> Harmonium:
    """A float32 model near independent units with the rows' means, and weights of size `scale`."""
    require_count("n_hidden", n_hidden, least=1)
    require_units("visible", visible)
    require_units("hidden", hidden)
    require_range("scale", scale)
    rows = visible.rows(rows, missing=True)
    mu, lam = column_means(rows, visible), _middle(hidden, n_hidden, rows.dtype)
    size = scale / (visible.copies * hidden.copies) ** 0.5
    W = np.random.default_rng(seed).normal(0, size, (len(mu), n_hidden)).astype(np.float32)
    a = visible.input_for(mu, margin=min(1e-3, 0.5 / len(rows)))
    return Harmonium(W, a - W @ lam, -mu @ W, visible, hidden)


def column_means(rows: Array, units: Units) -> Array:
    """Each column's mean over the cells that are not NaN; its middle if there are none."""
    means = rows.mean(axis=0, dtype=float).astype(rows.dtype)
    for column in np.flatnonzero(np.isnan(means)):
        seen = rows[~np.isnan(rows[:, column]), column]
        means[column] = seen.mean(dtype=float) if len(seen) else _middle(units, 1, rows.dtype)[0]
    return means


def _middle(units: Units, n: int, dtype: np.dtype) -> Array:
    return units.activate(np.zeros(n, dtype))


def train_harmonium(
    start: Harmonium,
    rows: ArrayLike,
    training: Training | None = None,
    seed: Seed = 0,
    watch: Watch | None = None,
    prior: Prior | None = None,
) -> Trained[Harmonium]:
    """Climb the log-likelihood of (n, n_visible) rows, in the float type of `start`.

    NaN marks a missing cell. Each such cell is a persistent chain under the rest of its row, so
    the likelihood climbed is that of the cells seen.

    Raises:
        DivergenceError: If the parameters run away.
    """
    settings = or_default("training", training, Training)
    estimator, optimiser = settings.estimator, settings.optimiser
    rng = np.random.default_rng(seed)
    given = rows = start.visible.rows(rows, start.n_visible, start.weights.dtype, missing=True)
    means = column_means(rows, start.visible)
    missing = np.isnan(rows) if np.isnan(rows.min()) else None
    if missing is not None:
        rows = np.where(missing, means, rows)

    model = replace(start)  # A private copy, whose arrays change in place.
    W, a, b = parameters = [model.weights, model.visible_bias, model.hidden_bias]
    for array in parameters:
        array.flags.writeable = True
    mu, lam = _offsets(model, means, settings.centring)
    centred = [W, a + W @ lam, b + mu @ W]
    memory = optimiser.start(centred)
    chains = start_chains(model, rows, estimator, rng)
    per_epoch = n_batches(len(rows), settings.batch_size)
    buffer = np.empty_like(W)

    def clamped(batch: Array, rng: np.random.Generator) -> Phase:
        visible = rows[batch]
        if missing is not None:
            hidden = model.hidden.draw(model.layers.hidden_means(visible), rng)
            visible = gibbs(model.layers, hidden, _IMPUTE_STEPS, rng, clamp=given[batch]).visible
            rows[batch] = visible
        return Phase(visible, model.layers.hidden_means(visible))

    def advance(epoch: int, rng: np.random.Generator) -> None:
        batches = minibatches(len(rows), settings.batch_size, rng)
        for t, batch in enumerate(batches, epoch * per_epoch):
            data = clamped(batch, rng)
            samples = model_phase(model, data, chains, estimator, means, rng)
            if settings.centring == "means":
                lam[...] += _SLIDE * (data.hidden.mean(axis=0) - lam)
                centred[1][...] = a + W @ lam
            gradients = contrast(data, samples, mu, lam, buffer)
            if settings.weight_decay:
                gradients[0] -= settings.weight_decay * W
            if prior:
                prior(model, mu, lam, gradients)
            scale = cosine(t, settings.epochs * per_epoch) if settings.schedule == "cosine" else 1
            optimiser.step(centred, gradients, memory, t, scale)
            a[...], b[...] = centred[1] - W @ lam, centred[2] - mu @ W
            require_bounded([a, b], epoch)

    return run_epochs(
        advance,
        lambda: replace(model),
        parameters=parameters,
        state=[*centred[1:], lam, chains, *memory, *([] if missing is None else [rows])],
        given=[given, settings, start.visible, start.hidden, prior],
        n_epochs=settings.epochs,
        rng=rng,
        watch=watch,
    )


def _offsets(model: Harmonium, means: Array, centring: str) -> tuple[Array, Array]:
    if centring == "means":
        return means, model.layers.hidden_means(means[None])[0]
    if centring == "middle":
        return (
            _middle(model.visible, model.n_visible, means.dtype),
            _middle(model.hidden, model.n_hidden, means.dtype),
        )
    return np.zeros_like(means), np.zeros_like(model.hidden_bias)
