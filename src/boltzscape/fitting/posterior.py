"""The likelihood times a Gaussian prior, and the climb to its nearest peak."""

import math
from functools import cached_property
from typing import NamedTuple

import numpy as np

from boltzscape.aliases import Array
from boltzscape.exact.likelihood import Likelihood
from boltzscape.fitting.effort import Effort
from boltzscape.fitting.progress import Progress
from boltzscape.learning.lbfgs import lbfgs
from boltzscape.learning.newton import newton
from boltzscape.learning.result import CONVERGED, DIVERGED, STEP_LIMIT
from boltzscape.models.machine import Layout
from boltzscape.patterns import Patterns

NEWTON_SIZE = 60  # Up to this many parameters, Newton's method is the quicker from any start.
POLISH_SIZE = 600  # Up to this many, it finishes what L-BFGS began.
ROUND = 100  # L-BFGS steps between two choices of coordinates.


class Peak(NamedTuple):
    """Where a climb ended. `height` is the summed log-likelihood less ½λ‖θ‖²."""

    theta: Array
    height: float
    status: str


class Sample:
    """Some rows, ready to be fitted by one layout under any prior."""

    def __init__(self, layout: Layout, patterns: Patterns, progress: Progress) -> None:
        self.layout, self.patterns, self.progress = layout, patterns, progress
        self.likelihood = Likelihood(layout, patterns)
        self.n_rows = float(patterns.counts.sum())

    @cached_property
    def means(self) -> Array:
        """(n_visible,): each unit's mean where it is observed, with half a count of each sign."""
        spins, counts = self.patterns
        observed = np.einsum("d,di->i", counts, spins != 0, dtype=float)
        sums = np.einsum("d,di->i", counts, spins, dtype=float)
        return sums / (observed + 1) * self.layout.has_fields

    @cached_property
    def is_closed(self) -> bool:
        """Whether each row's hidden units sum in closed form, which makes a Hessian cheap."""
        return "K" not in self.layout.blocks and bool(self.patterns.spins.all())

    def independent(self) -> Array:
        """(p,): the machine with no couplings that has the units' means."""
        theta = np.zeros(self.layout.n_parameters)
        if self.layout.has_fields:
            theta[self.layout.span("f")] = np.arctanh(self.means)
        return theta

    def shaken(self, theta: Array, size: float, rng: np.random.Generator) -> Array:
        """θ with noise in J, of about `size` in each hidden unit's input, and means kept."""
        layout, theta = self.layout, theta.copy()
        spread = size / math.sqrt((1 - self.means**2).sum())
        noise = rng.normal(0, spread, layout.shape("J")) * np.sqrt(1 - self.means**2)[:, None]
        theta[layout.span("J")] += noise.ravel()
        if "b" in layout.blocks:
            theta[layout.span("b")] -= self.means @ noise
        return theta

    def random_start(self, rng: np.random.Generator) -> Array:
        return self.shaken(self.independent(), 0.5, rng)


class Posterior:
    """L(θ) − ½λ‖θ‖²/n, for the mean log-likelihood L of n rows."""

    def __init__(self, sample: Sample, penalty: float) -> None:
        self.sample, self.penalty, self.decay = sample, penalty, penalty / sample.n_rows

    def value_and_gradient(self, theta: Array) -> tuple[float, Array]:
        self.sample.progress.step()
        value, gradient = self.sample.likelihood.value_and_gradient(theta)
        return value - self.decay * (theta @ theta) / 2, gradient - self.decay * theta

    def hessian(self, theta: Array) -> Array:
        hessian = self.sample.likelihood.hessian(theta)
        hessian[np.diag_indices(len(theta))] -= self.decay
        return hessian

    def height(self, theta: Array) -> float:
        summed = self.sample.n_rows * self.sample.likelihood.value(theta)
        return float(summed - self.penalty * (theta @ theta) / 2)

    def climb(self, start: Array, effort: Effort, rough: bool = False) -> Peak:
        """Climb to the nearest peak; if `rough`, only as near as held-out rows could notice."""
        layout = self.sample.layout
        quick = layout.n_parameters <= (NEWTON_SIZE if layout.n_hidden else POLISH_SIZE)
        if quick and self.sample.is_closed:
            return self._newton(start, min(effort.max_steps, 300), rough)
        peak = self._lbfgs(start, effort, rough)
        if rough or layout.n_parameters > POLISH_SIZE:
            return peak
        return self._newton(peak.theta, effort.max_steps // 50, rough)

    def _newton(self, start: Array, max_steps: int, rough: bool) -> Peak:
        tolerance = 1e-2 / self.sample.n_rows if rough else 1e-9
        theta, status, *_ = newton(self, start, tolerance=tolerance, max_steps=max_steps)
        bounded = status == DIVERGED and self.penalty > 0
        return Peak(theta, self.height(theta), CONVERGED if bounded else status)

    def _lbfgs(self, theta: Array, effort: Effort, rough: bool) -> Peak:
        height = self.height(theta)
        tolerance = (1e-2 if rough else 1e-4) / math.sqrt(self.sample.n_rows)
        share = effort.rough_share if rough else effort.fine_share
        for _ in range(-(-effort.max_steps // ROUND)):
            centred, before = _Centred(self, theta), height
            steps = min(ROUND, effort.max_steps)
            x, status, *_ = lbfgs(centred, 0 * theta, tolerance=tolerance, max_steps=steps)
            theta = centred.theta(x)
            height = self.height(theta)
            if status == CONVERGED or height - before < max(-share * height, 1e-5 * len(theta)):
                return Peak(theta, height, CONVERGED)
        return Peak(theta, height, STEP_LIMIT)


class _Centred:
    """The posterior around `origin`, in coordinates in which its curvatures are nearly equal.

    A coupling multiplies (z_a − μ_a)(z_b − μ_b), so that changing it moves no unit's mean input,
    and each coordinate is scaled by the spread of what it multiplies.
    """

    def __init__(self, posterior: Posterior, origin: Array) -> None:
        self._posterior, self._origin = posterior, origin
        layout, (spins, counts) = posterior.sample.layout, posterior.sample.patterns
        machine, some = layout.machine(origin), slice(None, None, 1 + len(counts) // 2048)
        inputs = spins[some] @ machine.J + machine.block("b")
        hidden = np.average(np.tanh(inputs), axis=0, weights=counts[some]) * layout.has_fields
        means = np.concatenate([[0], posterior.sample.means, 0.99 * hidden])
        self._pairs = one, other = layout.pairs
        self._is_field, self._n_units = one == 0, len(means)
        self._means = means[one], means[other] * ~self._is_field
        prior = posterior.decay * (1 + self._means[0] ** 2 + self._means[1] ** 2)
        self._scales = ((1 - means[one] ** 2) * (1 - means[other] ** 2) + prior) ** -0.5

    def theta(self, x: Array) -> Array:
        (one, other), step = self._pairs, x * self._scales
        shifts = np.bincount(one, step * self._means[1], self._n_units)
        shifts += np.bincount(other, step * self._means[0], self._n_units)
        return self._origin + step - self._is_field * shifts[other]

    def value_and_gradient(self, x: Array) -> tuple[float, Array]:
        value, gradient = self._posterior.value_and_gradient(self.theta(x))
        one, other = self._pairs
        fields = np.bincount(other, gradient * self._is_field, self._n_units)
        gradient -= fields[one] * self._means[1] + fields[other] * self._means[0]
        return value, gradient * self._scales

    def hessian(self, x: Array) -> Array:
        raise NotImplementedError("Only L-BFGS climbs in these coordinates.")
