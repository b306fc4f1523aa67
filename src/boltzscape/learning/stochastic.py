"""Optimisers for noisy gradients. They climb, in place, on a list of arrays, whatever made them.

memory = optimiser.start(parameters)
for t in range(n_steps):
    optimiser.step(parameters, estimate(parameters), memory, t, cosine(t, n_steps))
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from numbers import Real
from typing import TypeAlias

import numpy as np

from boltzscape.aliases import Array
from boltzscape.compiled import kernel
from boltzscape.errors import InputError

# No input to a unit has a use for this size, and float32 still has room to square it.
_LARGEST = 1e6


class DivergenceError(InputError):
    """Training ran away. No model is returned."""


def require_bounded(arrays: Sequence[Array], epoch: int) -> None:
    """Raise `DivergenceError` if a value is huge or NaN. `epoch` counts from 0."""
    if not all(np.abs(array).max(initial=0) < _LARGEST for array in arrays):
        raise DivergenceError(
            f"Training diverged in epoch {epoch + 1}: a parameter passed {_LARGEST:,.0f} or is not "
            "a number. Lower the learning rate, and scale the data of Gaussian units to variance 1."
        )


def require_range(name: str, value: object, below: float = math.inf) -> None:
    if not isinstance(value, Real) or not 0 <= float(value) < below:
        bound = "finite" if below == math.inf else f"below {below:g}"
        raise InputError(f"{name} must be a number, 0 or more and {bound}; got {value!r}.")


@dataclass(frozen=True)
class Momentum:
    """The heavy ball: u ← momentum·u + g, then θ ← θ + rate·u."""

    rate: float = 0.01
    momentum: float = 0.9

    def __post_init__(self) -> None:
        require_range("rate", self.rate)
        require_range("momentum", self.momentum, below=1)

    def start(self, parameters: Sequence[Array]) -> list[Array]:
        """The optimiser's memory before its first step."""
        return [np.zeros_like(array) for array in parameters]

    def step(
        self,
        parameters: Sequence[Array],
        gradients: Sequence[Array],
        memory: Sequence[Array],
        t: int,
        scale: float = 1.0,
    ) -> None:
        """Take step number t, counted from 0, at `scale` times the rate."""
        for theta, gradient, velocity in zip(parameters, gradients, memory, strict=True):
            numbers = np.array([self.rate * scale, self.momentum, _TINY], theta.dtype)
            _momentum(*_flat(theta, gradient, velocity), numbers)


@dataclass(frozen=True)
class Adam:
    """θ ← θ + rate·⟨g⟩ / (√⟨g²⟩ + 10⁻⁸), with running means corrected for their start at zero.

    Attributes:
        momentum: The share of ⟨g⟩ that each step keeps.
        smoothing: The share of ⟨g²⟩ that each step keeps.
        decay: Each step also takes rate·decay·θ from θ. This is no penalty's gradient, since it
            is not divided by √⟨g²⟩.
    """

    rate: float = 0.001
    momentum: float = 0.9
    smoothing: float = 0.999
    decay: float = 0.0

    def __post_init__(self) -> None:
        require_range("rate", self.rate)
        require_range("momentum", self.momentum, below=1)
        require_range("smoothing", self.smoothing, below=1)
        require_range("decay", self.decay)

    def start(self, parameters: Sequence[Array]) -> list[Array]:
        """The optimiser's memory before its first step."""
        return [np.zeros_like(array) for array in parameters for _ in range(2)]

    def step(
        self,
        parameters: Sequence[Array],
        gradients: Sequence[Array],
        memory: Sequence[Array],
        t: int,
        scale: float = 1.0,
    ) -> None:
        """Take step number t, counted from 0, at `scale` times the rate."""
        root = math.sqrt(1 - self.smoothing ** (t + 1))
        rate = self.rate * scale * root / (1 - self.momentum ** (t + 1))
        shrink = self.rate * scale * self.decay
        numbers = [rate, shrink, 1 - self.momentum, 1 - self.smoothing, 1e-8 * root, _TINY]
        for arrays in zip(parameters, gradients, memory[::2], memory[1::2], strict=True):
            _adam(*_flat(*arrays), np.array(numbers, arrays[0].dtype))


Optimiser: TypeAlias = Momentum | Adam


def require_optimiser(value: object) -> None:
    if not isinstance(value, Optimiser):
        raise InputError(f"optimiser must be Momentum(...) or Adam(...); got {value!r}.")


def cosine(t: int, n_steps: int, warm_up: float = 0.02) -> float:
    """The rate's scale at step t: a ramp over the first share of steps, times a falling cosine."""
    ramp = min(1.0, (t + 1) / (warm_up * n_steps + 1))
    return ramp * 0.5 * (1 + math.cos(math.pi * t / n_steps))


def _flat(theta: Array, gradient: Array, *memory: Array) -> list[Array]:
    """Flat views, once it is sure that a kernel's writes will land in the caller's arrays."""
    arrays = [theta, np.asarray(gradient, theta.dtype, order="C"), *memory]
    if not all(a.shape == theta.shape and a.flags.c_contiguous for a in arrays):
        raise InputError("Each parameter must be in C order, with the shape of its gradient.")
    if theta.dtype not in (np.float32, np.float64) or not theta.flags.writeable:
        raise InputError("Each parameter must be a writable array of float32 or float64.")
    return [array.reshape(-1) for array in arrays]


# A memory that has decayed to this is set to zero, before it turns subnormal and slow. The
# kernels take their numbers in an array, so that float32 arithmetic stays in float32.
_TINY = 1e-30


@kernel
def _momentum(theta: Array, gradient: Array, velocity: Array, numbers: Array) -> None:
    rate, momentum, tiny = numbers
    for i in range(len(theta)):
        u = momentum * velocity[i] + gradient[i]
        velocity[i] = u - u if abs(u) < tiny else u
        theta[i] += rate * u


@kernel
def _adam(theta: Array, gradient: Array, mean: Array, square: Array, numbers: Array) -> None:
    rate, shrink, mean_gain, square_gain, floor, tiny = numbers
    for i in range(len(theta)):
        g = gradient[i]
        m = mean[i] + mean_gain * (g - mean[i])
        s = square[i] + square_gain * (g * g - square[i])
        mean[i] = m - m if abs(m) < tiny else m
        square[i] = s - s if s < tiny else s
        theta[i] += rate * m / (np.sqrt(s) + floor) - shrink * theta[i]
