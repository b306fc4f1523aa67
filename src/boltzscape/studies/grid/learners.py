"""The fits that an experiment makes to each data set: its students, starts and learners."""

import inspect
from collections.abc import Iterator, Mapping
from itertools import product
from typing import Any

from boltzscape.studies.grid.axes import Attempt, Source

EXACT, MONTE_CARLO = "exact", "monte_carlo"
USUAL = "default"  # The optimiser that suits a sampled estimator.
CHAIN_LENGTH = 10_000  # For the estimator monte_carlo, if the experiment gives no length.


def _takes_sweeps(estimator: str) -> bool:
    from boltzscape.learning.estimators.methods import ESTIMATORS  # It takes a second to load.

    return "sweeps" in inspect.signature(ESTIMATORS[estimator]).parameters


def _learners(settings: Mapping[str, Any]) -> Iterator[tuple[str, int, str, int]]:
    """Each optimiser, Monte Carlo chain length, estimator and number of sweeps that go together."""
    lengths, estimators = settings["monte_carlo_samples"], settings["estimators"]
    for estimator in estimators:
        if estimator == EXACT:
            for optimiser in settings["optimisers"]:
                own = optimiser == "ascent" and MONTE_CARLO not in estimators
                for n in lengths if own else [0]:
                    yield optimiser, n, MONTE_CARLO if n else EXACT, 0
        elif estimator == MONTE_CARLO:
            for n in [n for n in lengths if n] or [CHAIN_LENGTH]:
                yield "ascent", n, estimator, 0
        else:
            all_sweeps = settings["sweeps"] if _takes_sweeps(estimator) else [0]
            for optimiser, sweeps in product(settings["sampled_optimisers"], all_sweeps):
                yield optimiser, 0, estimator, sweeps


def attempts(settings: Mapping[str, Any], source: Source) -> Iterator[Attempt]:
    students = dict.fromkeys(
        (architecture, 0 if architecture == "ising" else n_hidden)
        for architecture in settings["student_architectures"] or [source.architecture]
        for n_hidden in settings["student_hidden"] or [source.n_hidden]
    )
    starts = [
        (start, noise, restart)
        for start in settings["starts"]
        for noise in (settings["noise"] if start in ("noisy", "scattered") else [0.0])
        for restart in range(1 if start == "teacher" else settings["restarts"])
    ]
    clamps = range(settings["clamp_values"]) or [-1]
    for student, start, clamp, learner, penalty in product(
        students, starts, clamps, _learners(settings), settings["penalty"]
    ):
        yield Attempt._make((*student, *start, clamp, *learner, penalty))
