"""SciPy's L-BFGS, as an optimiser of this package."""

import numpy as np

from boltzscape.aliases import Array
from boltzscape.learning.result import CONVERGED, STEP_LIMIT, Climb, Objective

TOLERANCE = 1e-7


def lbfgs(
    objective: Objective,
    start: Array,
    free: Array | None = None,
    tolerance: float = TOLERANCE,
    max_steps: int = 10_000,
    record: bool = False,
) -> Climb:
    """Climb until no gradient component passes `tolerance`, or rounding error hides every rise."""
    from scipy.optimize import minimize

    start = np.array(start, dtype=float)
    mask = np.ones(len(start)) if free is None else np.asarray(free, dtype=float)
    path = [start]

    def downhill(theta: Array) -> tuple[float, Array]:
        value, gradient = objective.value_and_gradient(theta)
        return -value, -gradient * mask

    result = minimize(
        downhill,
        start,
        jac=True,
        method="L-BFGS-B",
        callback=path.append if record else None,
        options={
            "gtol": tolerance,
            "ftol": 0,
            "maxiter": max_steps,
            "maxfun": 20 * max_steps,
            "maxcor": 20,
        },
    )
    status = STEP_LIMIT if result.status == 1 else CONVERGED
    return Climb(result.x, status, result.nit, result.nfev, 0, np.array(path) if record else None)
