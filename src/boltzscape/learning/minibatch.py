"""Training a two-layer model with any kinds of unit, on minibatches."""

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike

from boltzscape.aliases import Array, Seed
from boltzscape.errors import InputError, require_choice, require_count, require_number
from boltzscape.learning.batches import n_batches
from boltzscape.learning.estimators.contrastive import (
    Contrastive,
    Estimator,
    column_means,
    flattened,
)
from boltzscape.learning.loop import Trained, Watch, or_default, train, trained
from boltzscape.learning.objective import Objective
from boltzscape.learning.optimisers.stochastic import Adam, Rule, Stochastic, require_rule
from boltzscape.learning.prior import Prior
from boltzscape.models.harmonium import Harmonium
from boltzscape.models.units import BINARY, Units, require_units
from boltzscape.sampling.gibbs import Bipartite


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
    optimiser: Rule = field(default_factory=lambda: Adam(0.003))
    schedule: str = "cosine"
    centring: str = "means"
    weight_decay: float = 0.0

    def __post_init__(self) -> None:
        require_count("epochs", self.epochs)
        require_count("batch_size", self.batch_size, least=1)
        if not isinstance(self.estimator, Estimator):
            raise InputError(f'estimator must be like Estimator("cd"); got {self.estimator!r}.')
        require_rule(self.optimiser)
        require_choice("schedule", self.schedule, ("cosine", "constant"))
        require_choice("centring", self.centring, ("means", "middle", "none"))
        require_number("weight_decay", self.weight_decay)

    def n_steps(self, n_rows: int) -> int:
        return self.epochs * n_batches(n_rows, self.batch_size)

    def stepping(self, model: Bipartite) -> Stochastic:
        """The optimiser that these settings describe."""
        layers = zip((model.visible, model.hidden), model.weights.shape, strict=True)
        middles = np.concatenate([_middle(*layer, model.weights.dtype) for layer in layers])
        offsets = middles if self.centring == "middle" else None
        falling = self.schedule == "cosine"
        return Stochastic(self.optimiser, falling, self.centring != "none", offsets)


def start_harmonium(
    rows: ArrayLike,
    n_hidden: int,
    visible: Units = BINARY,
    hidden: Units = BINARY,
    scale: float = 0.01,
    seed: Seed = None,
) -> Harmonium:
    """A float32 model near independent units with the rows' means, and weights of size `scale`."""
    require_count("n_hidden", n_hidden, least=1)
    require_units("visible", visible)
    require_units("hidden", hidden)
    require_number("scale", scale)
    rows = visible.rows(rows, missing=True)
    mu, lam = column_means(rows, visible), _middle(hidden, n_hidden, rows.dtype)
    size = scale / (visible.copies * hidden.copies) ** 0.5
    W = np.random.default_rng(seed).normal(0, size, (len(mu), n_hidden)).astype(np.float32)
    a = visible.input_for(mu, margin=min(1e-3, 0.5 / len(rows)))
    return Harmonium(W, a - W @ lam, -mu @ W, visible, hidden)


def _middle(units: Units, n: int, dtype: np.dtype) -> Array:
    return units.activate(np.zeros(n, dtype))


def train_harmonium(
    start: Harmonium,
    rows: ArrayLike,
    training: Training | None = None,
    seed: Seed = 0,
    watch: Watch | None = None,
) -> Trained[Harmonium]:
    """Climb the log-likelihood of (n, n_visible) rows, in the float type of `start`.

    NaN marks a missing cell. Each such cell is a persistent chain under the rest of its row, so
    the likelihood climbed is that of the cells seen.

    Raises:
        DivergenceError: If the parameters run away.
    """
    settings = or_default("training", training, Training)
    layers, rng = start.layers, np.random.default_rng(seed)
    rows = start.visible.rows(rows, start.n_visible, start.weights.dtype, missing=True)
    estimator = Contrastive(layers, rows, settings.estimator, settings.batch_size, rng)
    theta, prior = flattened(layers), None
    if settings.weight_decay:
        is_weight = np.arange(len(theta)) < start.weights.size
        prior = Prior(is_weight.astype(theta.dtype) * (settings.weight_decay * len(rows)))

    def model(theta: Array) -> Harmonium:
        return Harmonium(*estimator.layers(theta))

    run = train(
        Objective(estimator, prior),
        theta,
        settings.stepping(layers),
        settings.n_steps(len(rows)),
        n_epochs=settings.epochs,
        watch=or_default("watch", watch, Watch),
        model=model,
        given=[rows, settings, start.visible, start.hidden],
    )
    return trained(run, model)
