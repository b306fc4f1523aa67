"""A stack of RBMs, each trained on the hidden means of the one below: a deep belief network."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from boltzscape.aliases import Array, Seed
from boltzscape.deep.network import (
    Layer,
    Layers,
    chained,
    checked_input,
    describe,
    forward,
    require_sizes,
)
from boltzscape.errors import InputError
from boltzscape.learning.estimators.contrastive import Estimator
from boltzscape.learning.loop import Watch, or_default
from boltzscape.learning.minibatch import Training, start_harmonium, train_harmonium
from boltzscape.models.harmonium import Harmonium
from boltzscape.models.units import BINARY, Units, require_units

PRETRAINING = Training(estimator=Estimator("cd", mean_field=True))


@dataclass(frozen=True, eq=False, repr=False)
class Stack:
    """RBMs from the data upwards. Each one's hidden units are the next one's visible units."""

    layers: tuple[Harmonium, ...]

    def __post_init__(self) -> None:
        object.__setattr__(self, "layers", chained("layers", self.layers, Harmonium))
        if any(below.hidden != above.visible for below, above in pairwise(self.layers)):
            raise InputError("Each RBM's hidden units must be of the type that the next one reads.")

    def upward(self) -> Layers:
        """The network that takes data to the top layer's means."""
        return tuple(Layer(rbm.weights, rbm.hidden_bias, rbm.hidden) for rbm in self.layers)

    def downward(self) -> Layers:
        """The network that takes the top layer back to data, with the weights transposed."""
        return tuple(
            Layer(rbm.weights.T, rbm.visible_bias, rbm.visible) for rbm in reversed(self.layers)
        )

    def encode(self, rows: ArrayLike) -> Array:
        """(n, n_top): the top layer's means, with means passed up from layer to layer."""
        layers = self.upward()
        return forward(layers, checked_input(layers, self.layers[0].visible, rows))

    def sample(self, n: int, steps: int = 1000, seed: Seed = None, means: bool = False) -> Array:
        """(n, n_visible) draws: `steps` Gibbs steps in the top RBM, then one pass down.

        With `means`, the data layer's means are returned, which shows images without speckle.
        """
        rng = np.random.default_rng(seed)
        top = self.layers[-1]
        states = top.hidden.draw(top.encode(top.sample(n, steps, rng)), rng)
        for rbm in reversed(self.layers):
            expected = rbm.layers.visible_means(states)
            states = rbm.visible.draw(expected, rng)
        return expected if means else states

    def __repr__(self) -> str:
        return f"<Stack {describe(self.layers)}>"


def pretrain(
    rows: ArrayLike,
    sizes: Sequence[int],
    visible: Units = BINARY,
    top: Units = BINARY,
    training: Training | list[Training] | tuple[Training, ...] = PRETRAINING,
    seed: Seed = 0,
    watch: Watch | None = None,
) -> Stack:
    """Train RBMs greedily, from the bottom up, in float32.

    Args:
        rows: (n, n_visible) data; from 0 to 1 for binary units, of variance near 1 for Gaussian.
        sizes: The hidden layers' widths. Their units are binary, but for the `top` layer.
        training: The settings for all the RBMs, or a list with one entry for each.
        watch: Its callback is given the RBM in training. RBM k, from 1, keeps its checkpoint
            beside the path named, with ".k" added.
    """
    require_sizes(sizes, least=1)
    require_units("visible", visible)
    require_units("top", top)
    plans = list(training) if isinstance(training, list | tuple) else [training] * len(sizes)
    if len(plans) != len(sizes):
        raise InputError(f"{len(sizes)} layers need {len(sizes)} Trainings; got {len(plans)}.")
    watch, rng = or_default("watch", watch, Watch), np.random.default_rng(seed)
    data = visible.rows(rows)
    layers: list[Harmonium] = []
    for k, (size, plan) in enumerate(zip(sizes, plans, strict=True), 1):
        if layers:
            data, visible = Stack((layers[-1],)).encode(data), BINARY
        start = start_harmonium(data, size, visible, top if k == len(sizes) else BINARY, seed=rng)
        checkpoint = watch.checkpoint and f"{Path(watch.checkpoint)}.{k}"
        trained = train_harmonium(start, data, plan, rng, replace(watch, checkpoint=checkpoint))
        layers.append(trained.model)
    return Stack(tuple(layers))
