"""The optimisers by name, for `learn`, `fit`, the command line and the workflow."""

import inspect
from collections.abc import Callable
from typing import Any

from boltzscape.errors import require_choice
from boltzscape.learning.optimisers.ascent import Ascent
from boltzscape.learning.optimisers.lbfgs import LBFGS
from boltzscape.learning.optimisers.newton import Newton
from boltzscape.learning.optimisers.stochastic import adam
from boltzscape.learning.run import Optimiser

OPTIMISERS: dict[str, Callable[..., Optimiser]] = {
    "ascent": Ascent,
    "newton": Newton,
    "lbfgs": LBFGS,
    "adam": adam,
}


def optimiser_named(name: str, **settings: Any) -> Optimiser:
    """With those of the settings that it has, and that are not None."""
    require_choice("optimiser", name, OPTIMISERS)
    own = inspect.signature(OPTIMISERS[name]).parameters
    return OPTIMISERS[name](**{k: v for k, v in settings.items() if k in own and v is not None})
