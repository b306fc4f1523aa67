"""Annealed importance sampling (AIS): log Z of a machine of any size, with a standard error.

A chain that crosses a bridge from a base Q to the machine ends at s with a weight w, and
E[w·g(s)] = Z·⟨g⟩ for any function g. So the mean weight is an unbiased estimate of Z.

Plain AIS fails silently where the machine has a heavy mode that no chain reaches: the weights
agree with each other, and are all too low. So scout chains look for modes from far-flung starts,
and a mode that was missed gets a base of its own. With rₘ(s) = Qₘ(s) / Σₖ Qₖ(s), which sum to 1,

    Z = Σₘ E[w·rₘ(s)] over the chains from base m.
"""

from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

import numpy as np

from boltzscape.aliases import Array, Seed
from boltzscape.errors import InputError, require_count
from boltzscape.models.machine import Machine
from boltzscape.patterns import as_spins
from boltzscape.sampling.bridges import (
    Bridge,
    base_for,
    bridge_to,
    draw_base,
    log_base_partition,
    log_base_probs,
)

N_LEGS = 20  # Equal stretches of β, among which the steps are shared out.
FIRST_STEPS, GROWTH = 500, 8
N_SCOUTS, SCOUT_SWEEPS, N_PROBED, PROBE_CHAINS, MAX_BASES = 16, 50, 4, 16, 6
MAX_SPREAD = 1.5  # Past this deviation of log w, the mean rests on weights too rare to be seen.


class LogPartition(NamedTuple):
    """An estimate of log Z.

    Attributes:
        log_z: The log of an unbiased estimate of Z. When it is far off, it is too low.
        standard_error: From the spread of the weights.
        doubt: Why the standard error cannot be trusted, or None if every check passed.
        effective_chains: (Σw)² / Σw².
        n_steps: The number of temperatures that the last chains passed through.
        n_bases: More than 1 if a mode needed a base of its own.
    """

    log_z: float
    standard_error: float
    doubt: str | None
    effective_chains: float
    n_steps: int
    n_bases: int


class _Run(NamedTuple):
    base: Array
    states: Array  # (n_chains, n_units), at β = 1
    gains: Array  # (N_LEGS, n_chains)

    @property
    def log_weights(self) -> Array:
        return self.gains.sum(axis=0) + log_base_partition(self.base)


def ais(
    machine: Machine,
    rows: Any = None,
    *,
    tolerance: float = 0.05,
    n_chains: int = 128,
    max_steps: int = 20_000,
    scouts: bool = True,
    seed: Seed = 0,
    progress: Callable[[Iterable[int]], Iterable[int]] = iter,
) -> LogPartition:
    """Estimate log Z, with ever longer runs until the standard error is within `tolerance`.

    Args:
        rows: Data that the machine describes, coded as for `log_prob`. The base takes their means.
            Without rows it is uniform or, if a short run finds that poor, takes that run's means.
        n_chains: The number of chains from each base.
        max_steps: The most temperatures in one run.
        scouts: Whether to look for missed modes. Without, this is plain AIS.
        progress: Wraps the range of each run's legs, as `tqdm` does.
    """
    require_count("n_chains", n_chains, least=16)
    require_count("max_steps", max_steps, least=N_LEGS)
    if not 0 <= tolerance < np.inf:
        raise InputError(f"tolerance must be finite and not negative; got {tolerance!r}.")
    rng, bridge = np.random.default_rng(seed), bridge_to(machine)
    spins = None if rows is None else as_spins(rows, machine.n_visible)
    bases = [_first_base(machine, bridge, spins, rng)]
    modes = _scout(bridge, bases[0], rng) if scouts else []
    n_steps, shares = min(FIRST_STEPS, max_steps), np.ones(N_LEGS)
    while True:
        steps = _shared_out(n_steps, shares)
        runs = [_run(bridge, base, steps, n_chains, rng, progress) for base in bases]
        while (mode := _missed(bridge, runs, modes, steps, rng)) is not None:
            if len(bases) == MAX_BASES:
                break
            bases.append(mode)
            runs.append(_run(bridge, mode, steps, n_chains, rng, progress))
        log_z, weights = _pooled(runs)
        masses = weights.sum(axis=1)
        variances = [_upper_variance(run.log_weights) for run in runs]
        # Where several modes were missed, more may be, so the first base must do well by itself.
        spread = np.sqrt(max(masses @ variances, variances[0] * (len(bases) > 2)))
        # A sample that lacks the rare large weights has too small a variance, as well as too
        # small a mean. So the error is no less than that of log-normal weights with this spread.
        log_normal = np.sqrt(np.expm1(min(spread, MAX_SPREAD) ** 2) / n_chains)
        error = max(_standard_error(weights), float(log_normal))
        excess = (error / max(tolerance, 1e-9)) ** 2
        if n_steps == max_steps or (excess <= 1 and spread <= MAX_SPREAD and mode is None):
            break
        shares = np.sqrt(steps * (masses @ [run.gains.var(axis=1) for run in runs]))
        n_steps = min(int(n_steps * np.clip(1.5 * excess, 2, GROWTH)), max_steps)

    effective = float(1 / (weights**2).sum())
    doubt = None
    if mode is not None:
        doubt = "The machine has more separate modes than the chains reach, so log Z is too low."
    elif spread > MAX_SPREAD or effective < n_chains / 8:
        doubt = (
            f"After {n_steps:,} temperatures the log weights still spread by {spread:.1f}, and "
            f"{effective:.0f} chains carry the estimate, so log Z may be too low by more than its "
            "standard error."
        )
    return LogPartition(log_z, error, doubt, effective, n_steps, len(bases))


def _first_base(
    machine: Machine, bridge: Bridge, spins: Array | None, rng: np.random.Generator
) -> Array:
    uniform = np.zeros(machine.layout.n_units)
    if not (machine.block("f").any() or machine.block("b").any()):
        return uniform  # s and −s are equally likely, and any other base would favour one.
    if spins is None or not len(spins):
        pilot = _run(bridge, uniform, np.full(N_LEGS, 10), 128, rng)
        if _upper_variance(pilot.log_weights) < 1:
            return uniform  # It serves, and it starves no light mode of chains.
        return base_for(pilot.states.mean(axis=0), margin=0.01)
    visible = spins.sum(axis=0) / np.maximum(np.count_nonzero(spins, axis=0), 1)
    some = spins[rng.integers(len(spins), size=1000)]
    hidden = np.tanh(np.where(some, some, visible) @ machine.J + machine.block("b")).mean(axis=0)
    return base_for(np.concatenate([visible, hidden]), margin=0.002)


def _shared_out(n_steps: int, shares: Array) -> Array:
    """(N_LEGS,): steps for each leg. Half are spread evenly, and half go by `shares`."""
    edges = np.cumsum(shares + shares.mean() + 1e-300)
    return 1 + np.diff(np.round((n_steps - N_LEGS) * edges / edges[-1]), prepend=0).astype(int)


def _run(
    bridge: Bridge,
    base: Array,
    steps: Array,
    n_chains: int,
    rng: np.random.Generator,
    progress: Callable[[Iterable[int]], Iterable[int]] = iter,
) -> _Run:
    states = draw_base(base, n_chains, rng)
    gains = [
        bridge.cross(base, states, np.linspace(leg, leg + 1, steps[leg] + 1) / N_LEGS, rng)
        for leg in progress(range(N_LEGS))
    ]
    return _Run(base, states, np.array(gains))


def _upper_variance(values: Array) -> float:
    """The variance of a normal with the same upper half. A tail of low weights does no harm."""
    return float(2 * np.mean(np.maximum(values - np.median(values), 0) ** 2))


def _log_shares(bases: list[Array], states: Array) -> Array:
    """(n_bases, n_chains): log rₘ(s)."""
    logs = np.array([log_base_probs(base, states) for base in bases])
    return logs - np.logaddexp.reduce(logs)


def _pooled(runs: list[_Run]) -> tuple[float, Array]:
    """log Z, and (n_bases, n_chains) each chain's share of Z."""
    bases = [run.base for run in runs]
    logs = np.array([r.log_weights + _log_shares(bases, r.states)[m] for m, r in enumerate(runs)])
    total = np.logaddexp.reduce(logs.ravel())
    return float(total - np.log(logs.shape[1])), np.exp(logs - total)


def _standard_error(weights: Array) -> float:
    """Of log Z, given `_pooled` weights. Each base is a stratum."""
    return float(np.sqrt(weights.var(axis=1, ddof=1).sum() * weights.shape[1]))


def _scout(bridge: Bridge, base: Array, rng: np.random.Generator) -> list[Array]:
    """Bases on the modes that quenched chains find, likely heavy ones first.

    The chains start from the base and from every magnetisation, then from their mirror images.
    """
    tilts = np.linspace(-1, 1, N_SCOUTS // 2)[:, None]
    tilted = np.where(rng.uniform(-1, 1, (len(tilts), len(base))) < tilts, 1, -1)
    states = np.vstack([draw_base(base, N_SCOUTS // 2, rng), tilted.astype(np.int8)])
    modes: list[Array] = []
    for _ in range(2):
        bridge.cross(base, states, np.ones(1 + SCOUT_SWEEPS), rng)
        sums = np.zeros(states.shape)
        for _ in range(SCOUT_SWEEPS):
            bridge.cross(base, states, np.ones(2), rng)
            sums += states
        modes.extend(base_for(sums / SCOUT_SWEEPS, margin=0.02))
        states = -states

    def lower_bound(mode: Array) -> float:
        draws = draw_base(mode, PROBE_CHAINS, rng)
        return log_base_partition(mode) + bridge.cross(mode, draws, np.arange(2.0), rng).mean()

    return sorted(modes, key=lower_bound, reverse=True)


def _missed(
    bridge: Bridge, runs: list[_Run], modes: list[Array], steps: Array, rng: np.random.Generator
) -> Array | None:
    """A mode where far more chains should have ended than did, by a short run from the mode."""
    log_z, weights = _pooled(runs)
    bases, states = [run.base for run in runs], np.vstack([run.states for run in runs])
    least, n_probed = min(_standard_error(weights) / 2, 0.02), 0  # A lighter mode does no harm.
    for mode in modes:
        inside = np.exp(_log_shares([mode, *bases], states)[0])
        seen = min(weights.ravel() @ inside, inside.mean())
        if seen > 0.2 or any(mode is base for base in bases):
            continue
        probe = _run(bridge, mode, 1 + steps // 8, PROBE_CHAINS, rng)
        logs = probe.log_weights + _log_shares([mode, *bases], probe.states)[0]
        if np.median(logs) - log_z > np.log(2 * seen + least + 1e-9):
            return mode
        if (n_probed := n_probed + 1) == N_PROBED:
            break
    return None
