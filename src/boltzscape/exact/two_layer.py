"""Exact likelihoods of small two-layer models with Gaussian or rate-coded units.

The discrete layer with fewer states is enumerated, and the other is summed or integrated in closed
form. Two Gaussian layers make one normal distribution.
"""

from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from boltzscape.aliases import Array
from boltzscape.errors import InputError, TooLargeError
from boltzscape.exact.partition import log_partition
from boltzscape.models.harmonium import Harmonium
from boltzscape.models.units import BINARY, Units

MAX_STATE_BITS = 24
_CELLS = 2**16  # Inputs held at a time.


def harmonium_log_partition(model: Harmonium) -> float:
    """log Z, as `Harmonium` defines it.

    Raises:
        TooLargeError: If neither layer has 2²⁴ states or fewer (2³⁰ if both are binary).
        InputError: If Z is infinite, as it can be with two Gaussian layers.
    """
    model = replace(model, weights=model.weights.astype(float))
    W, a, b = model.weights, model.visible_bias, model.hidden_bias
    if model.visible == model.hidden == BINARY:
        return log_partition(model.to_machine()) + float(W.sum() / 4 + (a.sum() + b.sum()) / 2)
    if _state_bits(model.hidden, len(b)) < _state_bits(model.visible, len(a)):
        model = transposed(model)
    if model.visible.kind == "gaussian":
        return _normal_log_partition(W, a, b)

    if (bits := _state_bits(model.visible, model.n_visible)) > MAX_STATE_BITS:
        raise TooLargeError(
            f"An exact sum over this model would enumerate 2^{bits:.3g} states, and the limit is "
            f"2^{MAX_STATE_BITS}. Use fewer units or copies in one layer that is not Gaussian."
        )
    shape = (1 + model.visible.copies,) * model.n_visible
    n_states, size, log_z = int(np.prod(shape)), 1 + _CELLS // sum(W.shape), -np.inf
    for first in range(0, n_states, size):
        states = np.unravel_index(np.arange(first, min(first + size, n_states)), shape)
        log_z = np.logaddexp.reduce(model.log_weight(np.transpose(states)), initial=log_z)
    return float(log_z)


def harmonium_log_prob(model: Harmonium, rows: ArrayLike) -> Array:
    """(n,): the exact log P(v) of each row; a log density if the visible units are Gaussian."""
    log_z = harmonium_log_partition(model)
    return model.log_weight(rows) - log_z


def transposed(model: Harmonium) -> Harmonium:
    """The same distribution, with the layers' roles exchanged."""
    biases = model.hidden_bias, model.visible_bias
    return Harmonium(model.weights.T, *biases, model.hidden, model.visible)


def _state_bits(units: Units, n: int) -> float:
    return np.inf if units.kind == "gaussian" else n * np.log2(1 + units.copies)


def _normal_log_partition(W: Array, a: Array, b: Array) -> float:
    """With h integrated out, v has precision Λ = 1 − W·Wᵀ and the linear term c = a + W·b."""
    precisions, axes = np.linalg.eigh(np.eye(len(W)) - W @ W.T)
    if precisions[0] <= 0:
        raise InputError(
            "Z is infinite: two Gaussian layers need every singular value of the weights below 1."
        )
    c = (a + W @ b) @ axes
    return float((b @ b + (c**2 / precisions - np.log(precisions)).sum()) / 2)
