"""Learning from a given start: a gradient estimator crossed with an optimiser."""

from typing import Any, NamedTuple

import numpy as np

from boltzscape.aliases import Array, Seed
from boltzscape.errors import InputError, require_choice, require_count
from boltzscape.exact.likelihood import Likelihood
from boltzscape.learning.ascent import Schedule, ascend
from boltzscape.learning.lbfgs import TOLERANCE, lbfgs
from boltzscape.learning.monte_carlo import monte_carlo_gradient
from boltzscape.learning.newton import SATURATED, newton, runs_away
from boltzscape.learning.result import CONVERGED, DIVERGED, Climb
from boltzscape.limits import MAX_HESSIAN
from boltzscape.models.machine import Machine
from boltzscape.patterns import as_spins, count_patterns

OPTIMISERS = ("ascent", "newton", "lbfgs")


class Learned(NamedTuple):
    """The result of `learn`.

    Attributes:
        machine: Where learning stopped.
        status: "converged", "step_limit" or "diverged".
        n_steps: The number of steps taken.
        path: (n_steps + 1, p) parameter vectors, if they were recorded.
    """

    machine: Machine
    status: str
    n_steps: int
    path: Array | None


def climb(
    likelihood: Likelihood,
    start: Array,
    optimiser: str,
    schedule: Schedule,
    free: Array | None = None,
    record: bool = False,
) -> Climb:
    """Climb with exact averages. Newton and L-BFGS take only the step limit from `schedule`."""
    if optimiser == "ascent":
        return ascend(likelihood, start, schedule, free, record)
    if optimiser == "newton":
        return newton(likelihood, start, free, max_steps=schedule.max_steps, record=record)
    result = lbfgs(likelihood, start, free, max_steps=schedule.max_steps, record=record)
    moving = np.arange(len(start)) if free is None else np.flatnonzero(free)
    saturated = np.abs(result.theta[moving]).max(initial=0) >= SATURATED
    if result.status == CONVERGED and saturated and len(start) <= MAX_HESSIAN:
        hessian = likelihood.hessian(result.theta)[np.ix_(moving, moving)]
        if runs_away(result.theta[moving], hessian, TOLERANCE):
            return result._replace(status=DIVERGED)
    return result


def held_mask(machine: Machine, clamped: Any) -> Array:
    """(p,): a user's mask of the parameters to hold; none if it is None."""
    p = len(machine.parameters)
    mask = np.zeros(p, dtype=bool) if clamped is None else np.asarray(clamped)
    if mask.shape != (p,) or mask.dtype != bool:
        raise InputError(f"clamped must be a mask of {p} booleans, in parameter order.")
    return mask


def learn(
    start: Machine,
    rows: Any,
    optimiser: str = "newton",
    *,
    clamped: Any = None,
    rate: float = 0.5,
    max_steps: int = 10_000,
    monte_carlo_samples: int | None = None,
    record: bool = False,
    seed: Seed = 0,
) -> Learned:
    """Climb the likelihood of `rows` from one start, with no prior. `fit` does more for real data.

    Args:
        optimiser: "newton" (trust region), "lbfgs", or the thesis's fixed-rate "ascent".
        clamped: A (p,) boolean mask of the parameters to hold at their starting values.
        rate: The rate of "ascent".
        monte_carlo_samples: If given, "ascent" takes the model's averages from a Metropolis chain
            of this length at each step, and runs for `max_steps`.
        record: Whether to keep the path.
    """
    require_choice("optimiser", optimiser, OPTIMISERS)
    require_count("max_steps", max_steps, least=1)
    if not 0 < rate < np.inf:
        raise InputError(f"rate must be positive; got {rate!r}.")
    theta, mask = start.parameters, held_mask(start, clamped)
    likelihood = Likelihood(start.layout, count_patterns(as_spins(rows, start.n_visible)))
    if monte_carlo_samples is None:
        result = climb(likelihood, theta, optimiser, Schedule(rate, max_steps), ~mask, record)
    else:
        require_count("monte_carlo_samples", monte_carlo_samples, least=1)
        if optimiser != "ascent":
            raise InputError('Monte Carlo averages need optimiser="ascent".')
        estimator = monte_carlo_gradient(
            likelihood, monte_carlo_samples, np.random.default_rng(seed)
        )
        result = ascend(estimator, theta, Schedule(rate, max_steps, tolerance=0), ~mask, record)
    return Learned(start.with_parameters(result.theta), result.status, result.n_steps, result.path)
