"""Exact learning of a third-order machine."""

from typing import Any, NamedTuple

from boltzscape.errors import InputError, require_count
from boltzscape.learning.lbfgs import lbfgs
from boltzscape.learning.stochastic import require_range
from boltzscape.models.third_order import ThirdOrder, ThirdOrderLikelihood
from boltzscape.patterns import as_spins, count_patterns


class LearnedThirdOrder(NamedTuple):
    model: ThirdOrder
    status: str  # "converged" or "step_limit"


def learn_third_order(
    start: ThirdOrder, rows: Any, penalty: float = 1.0, max_steps: int = 10_000
) -> LearnedThirdOrder:
    """Climb the summed log-likelihood of `rows`, less ½ penalty ‖θ‖², by L-BFGS.

    The penalty keeps the maximum finite when some states never occur. Hidden units need a start
    that is not zero, such as `ThirdOrder.extending(Machine.random(...))`.
    """
    require_range("penalty", penalty)
    require_count("max_steps", max_steps, least=1)
    spins = as_spins(rows, start.n_visible)
    if not len(spins):
        raise InputError("Learning needs at least one row of data.")
    objective: Any = ThirdOrderLikelihood(start, count_patterns(spins), penalty / len(spins))
    climb = lbfgs(objective, start.parameters, max_steps=max_steps)
    return LearnedThirdOrder(start.with_parameters(climb.theta), climb.status)
