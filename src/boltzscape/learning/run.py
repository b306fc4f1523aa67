"""A run in progress, and what an optimiser must do to it."""

from dataclasses import dataclass, field

import numpy as np

from boltzscape.aliases import Array
from boltzscape.learning.objective import Objective

CONVERGED, STEP_LIMIT, DIVERGED = "converged", "step_limit", "diverged"
RUNAWAY = 1e6  # No input to a unit has a use for this size, and float32 can still square it.


@dataclass(eq=False)
class Run:
    """Where a climb stands, and what it has cost.

    Attributes:
        theta: (p,) the parameters, which change in place.
        free: (p,) a mask of the parameters that may move; None if all may.
        memory: The arrays that the optimiser's `start` made. A checkpoint keeps them.
        status: "step_limit", unless the optimiser ends the run as "converged" or "diverged".
        trail: θ at the start and after each step, if the path is recorded.
        history: (n_epochs,) what the callback returned; NaN where it gave no number.
    """

    theta: Array
    max_steps: int
    free: Array | None = None
    memory: list[Array] = field(default_factory=list)
    status: str = STEP_LIMIT
    n_steps: int = 0
    n_gradients: int = 0
    n_hessians: int = 0
    trail: list[Array] | None = None
    history: Array = field(default_factory=lambda: np.empty(0))

    @property
    def path(self) -> Array | None:
        """(n_steps + 1, p), if it was recorded."""
        return None if self.trail is None else np.array(self.trail)

    def step_to(self, theta: Array) -> None:
        """Count a step that ends at `theta`, which may be the run's own array."""
        if theta is not self.theta:
            np.copyto(self.theta, theta, where=True if self.free is None else self.free)
        self.n_steps += 1
        if self.trail is not None:
            self.trail.append(self.theta.copy())


class Optimiser:
    """A frozen dataclass of settings, which knows how to take steps."""

    def start(self, theta: Array) -> list[Array]:
        """The memory that it needs from one call of `advance` to the next."""
        return []

    def advance(self, objective: Objective, run: Run, n_steps: int) -> None:
        """Take `n_steps` steps uphill, or fewer if that settles the run's status."""
        raise NotImplementedError
