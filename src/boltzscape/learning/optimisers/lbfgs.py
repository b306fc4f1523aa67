"""SciPy's L-BFGS, as it is and in coordinates that suit real data."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from boltzscape.aliases import Array
from boltzscape.learning.centring import Centring
from boltzscape.learning.objective import Objective
from boltzscape.learning.optimisers.newton import SATURATED, runs_away
from boltzscape.learning.run import CONVERGED, DIVERGED, STEP_LIMIT, Optimiser, Run

ROUND = 100  # Steps between two choices of coordinates.


def _climb(
    function: Callable[[Array], tuple[float, Array]],
    start: Array,
    to_theta: Callable[[Array], Array],
    run: Run,
    n_steps: int,
    tolerance: float,
) -> float:
    """Advance the run along `to_theta(x)`, as x climbs the function. Returns its last value."""
    from scipy.optimize import minimize

    def downhill(x: Array) -> tuple[float, Array]:
        value, gradient = function(x)
        return -value, -gradient if run.free is None else -gradient * run.free

    trail = run.trail
    result = minimize(
        downhill,
        start,
        jac=True,
        method="L-BFGS-B",
        callback=None if trail is None else lambda x: trail.append(to_theta(x)),
        options={
            "gtol": tolerance,
            "ftol": 0,
            "maxiter": n_steps,
            "maxfun": 20 * n_steps,
            "maxcor": 20,
        },
    )
    run.theta[:], run.status = to_theta(result.x), STEP_LIMIT if result.status == 1 else CONVERGED
    run.n_steps += result.nit
    run.n_gradients += result.nfev
    return -float(result.fun)


@dataclass(frozen=True)
class LBFGS(Optimiser):
    """Climbs until no gradient component passes `tolerance`, or rounding hides every rise.

    Without a prior, it has "diverged" if the objective levels off only as some parameter grows.
    """

    tolerance: float = 1e-7

    def advance(self, objective: Objective, run: Run, n_steps: int) -> None:
        theta = run.theta
        _climb(objective.value_and_gradient, theta.copy(), np.copy, run, n_steps, self.tolerance)
        moving = np.arange(len(theta)) if run.free is None else np.flatnonzero(run.free)
        suspect = run.status == CONVERGED and np.abs(theta[moving]).max(initial=0) >= SATURATED
        if suspect and not objective.prior and objective.estimator.has_hessian:
            hessian = objective.hessian(theta)[np.ix_(moving, moving)]
            if runs_away(theta[moving], hessian, self.tolerance):
                run.status = DIVERGED


@dataclass(frozen=True)
class CentredLBFGS(Optimiser):
    """In coordinates whose curvatures are nearly equal: centred, and scaled by the units' spreads.

    It also stops when a round of 100 steps gains less than the share `stall` of the objective.
    """

    tolerance: float = 1e-7
    stall: float = 0.0

    def advance(self, objective: Objective, run: Run, n_steps: int) -> None:
        end, value = run.n_steps + n_steps, -np.inf
        least = 1e-5 * len(run.theta) / objective.estimator.n_rows
        while run.status == STEP_LIMIT and run.n_steps < end:
            frame, before = Frame(objective, run.theta.copy(), run.free), value
            steps, origin = min(ROUND, end - run.n_steps), np.zeros(len(run.theta))
            value = _climb(
                frame.value_and_gradient, origin, frame.theta, run, steps, self.tolerance
            )
            if value - before < max(-self.stall * value, least):
                run.status = CONVERGED


class Frame:
    """The objective around `origin`, as a function of centred and scaled steps x."""

    def __init__(self, objective: Objective, origin: Array, free: Array | None = None) -> None:
        self._objective, self._origin = objective, origin
        estimator, layout = objective.estimator, objective.estimator.layout
        means = estimator.means(origin) * layout.has_fields
        means[layout.n_visible :] *= 0.99  # A saturated hidden unit must still be able to move.
        self._centring = Centring.of(layout, means, free)
        curvatures = np.append(1, 1 - means**2)[layout.pairs].prod(axis=0)
        if objective.prior:
            curvatures += objective.prior.precisions / estimator.n_rows
        self._scales = curvatures**-0.5

    def theta(self, x: Array) -> Array:
        step = x * self._scales
        if self._centring:
            self._centring.shift(step, -1)
        return self._origin + step

    def value_and_gradient(self, x: Array) -> tuple[float, Array]:
        value, gradient = self._objective.value_and_gradient(self.theta(x))
        if self._centring:
            self._centring.shift_slope(gradient, -1)
        return value, gradient * self._scales
