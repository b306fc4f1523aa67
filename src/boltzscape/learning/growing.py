"""Monte Carlo learning whose sample size grows near the peak, as section 2.6 proposes."""

from typing import NamedTuple

import numpy as np

from boltzscape.aliases import Array
from boltzscape.exact.likelihood import Likelihood
from boltzscape.learning.estimators.monte_carlo import MonteCarlo
from boltzscape.learning.loop import train
from boltzscape.learning.objective import Objective
from boltzscape.learning.optimisers.ascent import Ascent


class Growth(NamedTuple):
    """A plan for `ascend_growing`. A factor of 1 keeps the sample size fixed."""

    first: int  # The first steps' chain length.
    factor: int
    window: int  # Steps between tests.
    rate: float
    burn_in: int
    budget: int  # The most Metropolis proposals to spend, burn-in included.
    max_steps: int


def is_wandering(path: Array) -> bool:
    """Whether a path ends nearer its start than a random walk with the same steps is expected to.

    A climb's steps are positively correlated. About a peak they tend to undo each other.
    """
    return bool(np.square(path[-1] - path[0]).sum() < np.square(np.diff(path, axis=0)).sum())


def ascend_growing(
    likelihood: Likelihood, start: Array, plan: Growth, rng: np.random.Generator
) -> tuple[Array, Array]:
    """Ascend at a fixed rate, and lengthen the chain after each window of steps that only wanders.

    Returns the (n_steps + 1, p) path, and the (n_steps + 1,) proposals spent to reach each point.
    """
    path, costs, n_samples = [np.array(start, dtype=float)], [0], plan.first
    while True:
        cost = n_samples + plan.burn_in
        n_steps = min(
            plan.window, (plan.budget - sum(costs)) // cost, plan.max_steps + 1 - len(path)
        )
        if n_steps < 1:
            break
        objective = Objective(MonteCarlo(likelihood, n_samples, rng, plan.burn_in))
        stretch = train(objective, path[-1], Ascent(plan.rate, 0), n_steps, record=True).path
        if stretch is None or len(stretch) <= n_steps:  # It diverged.
            break
        path.extend(stretch[1:])
        costs += [cost] * n_steps
        n_samples *= plan.factor if is_wandering(stretch) else 1
    return np.array(path), np.cumsum(costs)
