"""What every optimiser takes and returns."""

from typing import NamedTuple, Protocol

from boltzscape.aliases import Array

CONVERGED, STEP_LIMIT, DIVERGED = "converged", "step_limit", "diverged"


class Objective(Protocol):
    """A function to maximise, such as a `Likelihood`."""

    def value_and_gradient(self, theta: Array) -> tuple[float, Array]: ...

    def hessian(self, theta: Array) -> Array: ...


class Climb(NamedTuple):
    """Where an optimiser stopped, and what it cost."""

    theta: Array
    status: str
    n_steps: int
    n_gradients: int
    n_hessians: int = 0
    path: Array | None = None  # (n_steps + 1, p), if it was asked for
