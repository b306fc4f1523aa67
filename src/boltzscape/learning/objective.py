"""What training climbs: the mean log-likelihood, as some estimator gives it, and a prior."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NoReturn

import numpy as np

from boltzscape.aliases import Array
from boltzscape.errors import InputError
from boltzscape.learning.prior import Prior
from boltzscape.models.machine import Layout


class GradientEstimator:
    """The mean log-likelihood of some data under a model, as a function of the parameter vector.

    Every estimator gives the gradient, in an array that the caller may change and must not keep.
    Only the exact ones give the value and the Hessian too.

    Attributes:
        n_rows: How many rows the data has.
        state: The arrays that estimates change in place, such as chains. A checkpoint keeps them.
        rng: The generator that they draw from, which it keeps too.
        settings: Whatever else tells this estimator from another, for a checkpoint.
    """

    layout: Layout
    n_rows: float
    state: Sequence[Array] = ()
    rng: np.random.Generator | None = None
    settings: object = None
    has_hessian = False

    def gradient(self, theta: Array) -> Array:
        return self.value_and_gradient(theta)[1]

    def means(self, theta: Array) -> Array:
        """(n_units,): roughly each unit's mean with the data clamped, to centre steps on."""
        return np.zeros(self.layout.n_units)

    def value_and_gradient(self, theta: Array) -> tuple[float, Array]:
        _refuse("the likelihood's value")

    def hessian(self, theta: Array) -> Array:
        _refuse("the Hessian")


def _refuse(what: str) -> NoReturn:
    raise InputError(
        f"This optimiser needs {what}, which this method does not give. Use "
        '`optimiser="adam"` or `optimiser="ascent"`.'
    )


@dataclass(frozen=True)
class Objective:
    """L(θ) + log P(θ)/n, for the mean log-likelihood L of n rows and the prior P."""

    estimator: GradientEstimator
    prior: Prior | None = None

    def gradient(self, theta: Array) -> Array:
        gradient = self.estimator.gradient(theta)
        if self.prior:
            gradient += self.prior.value_and_gradient(theta)[1] / self.estimator.n_rows
        return gradient

    def value_and_gradient(self, theta: Array) -> tuple[float, Array]:
        value, gradient = self.estimator.value_and_gradient(theta)
        if not self.prior:
            return value, gradient
        (log_prior, slope), n = self.prior.value_and_gradient(theta), self.estimator.n_rows
        return value + log_prior / n, gradient + slope / n

    def hessian(self, theta: Array) -> Array:
        hessian = self.estimator.hessian(theta)
        if self.prior:
            hessian -= self.prior.curvature / self.estimator.n_rows
        return hessian

    def log_prior(self, theta: Array) -> float:
        return self.prior.value_and_gradient(theta)[0] if self.prior else 0.0
