"""The thesis's learning rule: gradient ascent at a fixed rate (section 2.3 and appendix B).

Every `check_every` steps it tests whether ‖θ(t) − θ(t − lag)‖² is below the tolerance. The first
pass halves the rate, and the second stops.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from boltzscape.aliases import Array
from boltzscape.compiled import kernel
from boltzscape.exact.arrangement import arrangement
from boltzscape.exact.blocks import (
    BLOCK_BITS,
    LEAST_BITS,
    add_moments,
    tabulate,
    weigh_block,
    workspace,
)
from boltzscape.exact.likelihood import Likelihood
from boltzscape.learning.result import CONVERGED, DIVERGED, STEP_LIMIT, Climb
from boltzscape.patterns import state_numbers
from boltzscape.simd import LANES, load, store

RUNAWAY = 1e6  # A parameter past this, or NaN, counts as divergence.
_RUNNING, _CONVERGED, _STEP_LIMIT, _DIVERGED = range(4)
_STATUS = {_CONVERGED: CONVERGED, _STEP_LIMIT: STEP_LIMIT, _DIVERGED: DIVERGED}


class Schedule(NamedTuple):
    """The thesis's settings by default. A tolerance of 0 turns the stopping rule off."""

    rate: float = 0.5
    max_steps: int = 10_000
    tolerance: float = 1e-8
    check_every: int = 50
    lag: int = 13


class _State(NamedTuple):
    theta: Array
    rates: Array  # (p,): 0 for a clamped parameter
    earlier: Array  # θ, `lag` steps before the next test
    counters: Array  # Steps taken, tests passed, status.
    path: Array


@kernel
def _step(state: _State, gradient: Array, schedule: Schedule) -> bool:
    """Take one step, and say whether to go on."""
    theta, step = state.theta, state.counters[0] + 1
    safe = True
    for a in range(len(theta)):
        safe &= abs(theta[a] + state.rates[a] * gradient[a]) < RUNAWAY
    if not safe:
        state.counters[2] = _DIVERGED
        return False

    phase = step % schedule.check_every
    for a in range(len(theta)):
        theta[a] += state.rates[a] * gradient[a]
    for a in range(len(theta) if len(state.path) else 0):
        state.path[step, a] = theta[a]
    for a in range(len(theta) if phase == schedule.check_every - schedule.lag else 0):
        state.earlier[a] = theta[a]
    if phase == 0:
        moved = 0.0
        for a in range(len(theta)):
            moved += (theta[a] - state.earlier[a]) ** 2
        if moved < schedule.tolerance:
            state.counters[1] += 1
            for a in range(len(theta)):
                state.rates[a] /= 2

    state.counters[0] = step
    if state.counters[1] == 2:
        state.counters[2] = _CONVERGED
    elif step == schedule.max_steps:
        state.counters[2] = _STEP_LIMIT
    return state.counters[2] == _RUNNING


@kernel
def _ascend_in_one_block(
    state: _State,
    schedule: Schedule,
    shares: Array,
    flat: Array,
    n: int,
    m: int,
    symmetric: bool,
    coupled: bool,
) -> None:
    """The whole loop, when the visible states fill one block and `shares` is the data's table.

    The gradient is then a single sum, Σ_v (P_data(v) − P_model(v))·⟨φ⟩_v.
    """
    t, gradient = workspace(n, m), np.zeros(len(flat))
    coefficients, moments = np.zeros((1 + n + m, 1 + n)), np.zeros((1 + n + m, 1 + n))
    flat_coefficients, flat_moments = coefficients.ravel(), moments.ravel()
    running = True
    while running:
        for a in range(len(flat)):
            flat_coefficients[flat[a]] = state.theta[a]
        plan = tabulate(t, coefficients, n, m, coupled, symmetric)
        scale = 1 / weigh_block(t, plan, np.int64(0), -np.inf)[1]
        for row in range(plan.n_rows):
            store(t.weight, row, 0, load(shares, row, 0) - scale * load(t.weight, row, 0))
        for k in range(len(flat_moments)):
            flat_moments[k] = 0.0
        add_moments(t, plan, moments)
        for i in range(1 + n):
            moments[i, 0] = moments[0, i]
        for a in range(len(flat)):
            gradient[a] = flat_moments[flat[a]]
        running = _step(state, gradient, schedule)


def _fits_in_one_block(likelihood: Likelihood) -> bool:
    layout = likelihood.layout
    bits = layout.n_visible - (not layout.has_fields)
    return bits <= BLOCK_BITS and "K" not in layout.blocks and bool(likelihood.patterns.spins.all())


def _run_in_one_block(likelihood: Likelihood, state: _State, schedule: Schedule) -> None:
    layout, (spins, counts) = likelihood.layout, likelihood.patterns
    a, symmetric = arrangement(layout, visible_enumerated=True), not layout.has_fields
    if symmetric and a.n > LEAST_BITS:
        spins = spins * spins[:, -1:]  # v and −v are one pattern.
    shares = np.bincount(state_numbers(spins), counts / counts.sum(), 1 << BLOCK_BITS)
    table = shares.reshape(-1, LANES)
    _ascend_in_one_block(state, schedule, table, a.flat, a.n, a.m, symmetric, a.coupled)


def ascend(
    estimator: Likelihood | Callable[[Array], Array],
    start: Array,
    schedule: Schedule = Schedule(),  # noqa: B008 (it is immutable)
    free: Array | None = None,
    record: bool = False,
) -> Climb:
    """Climb a `Likelihood`, or follow any function that estimates the gradient.

    `free` is a (p,) mask of the parameters that may move. If `record`, the path is kept.
    """
    rate, max_steps, tolerance, check_every, lag = schedule
    schedule = Schedule(float(rate), int(max_steps), float(tolerance), int(check_every), int(lag))
    theta = np.array(start, dtype=float)
    rates = np.where(np.ones(len(theta)) if free is None else free, schedule.rate, 0.0)
    path = np.empty(((schedule.max_steps + 1) * record, len(theta)))
    path[:1] = theta
    state = _State(theta, rates, theta.copy(), np.zeros(3, dtype=np.int64), path)

    if isinstance(estimator, Likelihood) and _fits_in_one_block(estimator):
        _run_in_one_block(estimator, state, schedule)
    else:
        gradient = estimator.gradient if isinstance(estimator, Likelihood) else estimator
        while _step(state, gradient(theta), schedule):
            pass
    n_steps, _, status = state.counters.tolist()
    return Climb(
        theta, _STATUS[status], n_steps, n_steps, 0, path[: n_steps + 1] if record else None
    )
