"""Fine-tuning a network by backpropagation on minibatches."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace

import numpy as np

from boltzscape.aliases import Array, Seed
from boltzscape.deep.network import Layers, Residual, backpropagate
from boltzscape.deep.shifts import Shifts
from boltzscape.errors import InputError, require_count
from boltzscape.learning.epochs import (
    Model,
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


@dataclass(frozen=True)
class Tuning:
    """The settings of fine-tuning. The rate falls to zero along a cosine.

    Attributes:
        dropout: The chance that a hidden unit is silenced for one row in one step.
        input_dropout: The same for an input.
        shifts: For images: moves each one afresh whenever it comes up.
    """

    epochs: int = 30
    batch_size: int = 100
    optimiser: Optimiser = field(default_factory=Adam)
    dropout: float = 0.0
    input_dropout: float = 0.0
    shifts: Shifts | None = None

    def __post_init__(self) -> None:
        require_count("epochs", self.epochs)
        require_count("batch_size", self.batch_size, least=1)
        require_optimiser(self.optimiser)
        require_range("dropout", self.dropout, below=1)
        require_range("input_dropout", self.input_dropout, below=1)
        if not isinstance(self.shifts, Shifts | None):
            raise InputError(f"shifts must be like Shifts(28, 0.5); got {self.shifts!r}.")


def dropout_mask(
    shape: tuple[int, int], chance: float, like: Array, rng: np.random.Generator
) -> Array:
    """Factors of mean 1, each 0 with the given chance (rounded down to a multiple of 2⁻¹⁶)."""
    size, threshold = shape[0] * shape[1], int(chance * 2**16)
    draws = rng.integers(2**64, size=-(-size // 4), dtype=np.uint64).view(np.uint16)
    kept = (draws[:size] >= threshold).reshape(shape)
    return kept * like.dtype.type(1 / (1 - threshold / 2**16))


def tune_layers(
    start: Layers,
    rows: Array,
    targets: Array | None,
    residual: Residual,
    build: Callable[[Layers], Model],
    tuning: Tuning | None,
    seed: Seed,
    watch: Watch | None,
) -> Trained[Model]:
    """Climb the log-likelihood of the targets, or else of the rows. Returns `build(layers)`."""
    settings = or_default("tuning", tuning, Tuning)
    layers = tuple(replace(layer) for layer in start)  # Private copies, changed in place.
    parameters = [array for layer in layers for array in (layer.weights, layer.bias)]
    for array in parameters:
        array.flags.writeable = True
    gradients = [np.empty_like(array) for array in parameters]
    memory = settings.optimiser.start(parameters)
    per_epoch = n_batches(len(rows), settings.batch_size)
    # Linear units carry a code with no redundancy, so dropout spares them.
    chances = [settings.input_dropout]
    chances += [settings.dropout * (layer.units.kind != "gaussian") for layer in layers[:-1]]

    def advance(epoch: int, rng: np.random.Generator) -> None:
        batches = minibatches(len(rows), settings.batch_size, rng)
        for t, batch in enumerate(batches, epoch * per_epoch):
            masks = [
                dropout_mask((len(batch), len(layer.weights)), chance, rows, rng)
                if chance
                else None
                for layer, chance in zip(layers, chances, strict=True)
            ]
            x = settings.shifts(rows[batch], rng) if settings.shifts else rows[batch]
            backpropagate(
                layers, x, x if targets is None else targets[batch], residual, gradients, masks
            )
            scale = cosine(t, settings.epochs * per_epoch)
            settings.optimiser.step(parameters, gradients, memory, t, scale)
            require_bounded(parameters[-1:], epoch)

    return run_epochs(
        advance,
        lambda: build(tuple(replace(layer) for layer in layers)),
        parameters=parameters,
        state=memory,
        given=[rows, targets, settings, [layer.units for layer in layers]],
        n_epochs=settings.epochs,
        rng=np.random.default_rng(seed),
        watch=watch,
    )
