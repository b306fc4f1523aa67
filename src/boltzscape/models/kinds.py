"""The kinds of unit. A unit with input x takes the state s with probability m(s) exp(s x − A(x)).

    kind        states      m(s)                A(x)             mean A′(x)
    binary      0, 1        1                   log(1 + eˣ)      σ(x)
    rate        0, …, N     C(N, s)             N log(1 + eˣ)    N σ(x)
    spin        −1, 1       1                   log 2 cosh x     tanh x
    gaussian    any real    exp(−s²/2) / √2π    x²/2             x

A rate-coded unit counts how many of N binary copies with shared weights are on. `Units` documents
what each method must do.
"""

from collections.abc import Callable
from typing import Protocol

import numpy as np

from boltzscape.aliases import Array
from boltzscape.bits import draw_bits


class Kind(Protocol):
    bounds: tuple[float, float]
    states: Array | None  # None if they cannot be listed.

    def activate(self, inputs: Array) -> Array: ...
    def draw(self, means: Array, rng: np.random.Generator) -> Array: ...
    def variance(self, means: Array) -> Array: ...
    def cumulant(self, inputs: Array) -> Array: ...
    def log_measure(self, states: Array) -> Array: ...
    def input_for(self, means: Array, margin: float) -> Array: ...


def _softplus(x: Array) -> Array:
    """log(1 + eˣ). Past 30 the tail is below 10⁻¹³. NumPy's logaddexp is ten times slower."""
    return np.maximum(x, 0) + np.log(1 + np.exp(-np.minimum(np.abs(x), 30)))


class Binomial(Kind):
    def __init__(self, copies: int) -> None:
        self.copies, self.bounds, self.states = copies, (0, copies), np.arange(1 + copies)

    def activate(self, inputs: Array) -> Array:
        # σ(x) = ½ + ½ tanh(x/2) cannot overflow, and yields no slow subnormal numbers.
        inputs *= 0.5
        np.tanh(inputs, out=inputs)
        inputs += 1
        inputs *= 0.5 * self.copies
        return inputs

    def draw(self, means: Array, rng: np.random.Generator) -> Array:
        if self.copies > 1:
            return rng.binomial(self.copies, means / self.copies).astype(means.dtype)
        return draw_bits(means, rng)

    def variance(self, means: Array) -> Array:
        return means * (1 - (means if self.copies == 1 else means / self.copies))

    def cumulant(self, inputs: Array) -> Array:
        return self.copies * _softplus(inputs)

    def log_measure(self, states: Array) -> Array:
        from scipy.special import gammaln

        return gammaln(self.copies + 1) - gammaln(states + 1) - gammaln(self.copies - states + 1)

    def input_for(self, means: Array, margin: float) -> Array:
        share = np.clip(means / self.copies, margin, 1 - margin)
        return np.log(share / (1 - share))


class Spin(Kind):
    bounds, states = (-1, 1), np.array([-1, 1])

    def activate(self, inputs: Array) -> Array:
        return np.tanh(inputs, out=inputs)

    def draw(self, means: Array, rng: np.random.Generator) -> Array:
        return 2 * draw_bits(0.5 + 0.5 * means, rng) - 1

    def variance(self, means: Array) -> Array:
        return 1 - means**2

    def cumulant(self, inputs: Array) -> Array:
        return _softplus(2 * inputs) - inputs

    def log_measure(self, states: Array) -> Array:
        return np.zeros_like(states)

    def input_for(self, means: Array, margin: float) -> Array:
        return np.arctanh(np.clip(means, 2 * margin - 1, 1 - 2 * margin))


class Gaussian(Kind):
    bounds, states = (-np.inf, np.inf), None

    def activate(self, inputs: Array) -> Array:
        return inputs

    def draw(self, means: Array, rng: np.random.Generator) -> Array:
        return means + rng.standard_normal(means.shape, dtype=means.dtype)

    def variance(self, means: Array) -> Array:
        return np.ones_like(means)

    def cumulant(self, inputs: Array) -> Array:
        return 0.5 * inputs**2

    def log_measure(self, states: Array) -> Array:
        return -0.5 * (states**2 + np.log(2 * np.pi))

    def input_for(self, means: Array, margin: float) -> Array:
        return means.copy()


# By name, given the number of copies. Saved models keep these names.
KINDS: dict[str, Callable[[int], Kind]] = {
    "binary": Binomial,
    "gaussian": lambda _: Gaussian(),
    "rate": Binomial,
    "spin": lambda _: Spin(),
}
