"""What one would write without this package, as fast as NumPy, JAX and the peers allow."""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
from scipy.special import logsumexp
from threadpoolctl import threadpool_limits

from boltzscape.aliases import Array
from boltzscape.models.machine import Machine
from boltzscape.patterns import all_states

CORES = os.cpu_count() or 1
CHUNK_CELLS = 2**16  # A chunk and its temporaries stay in the cache.


def numpy_log_partition(machine: Machine) -> float:
    """Chunked, overflow-safe and threaded, with an exp per state and unit, a log per state."""
    J, f, b = machine.J, machine.block("f"), machine.block("b")
    if machine.n_visible > machine.n_hidden:
        J, f, b = J.T, b, f
    n_low = min(len(J), int(np.log2(CHUNK_CELLS / len(b))))
    low, high = all_states(n_low), all_states(len(J) - n_low)
    low_inputs, low_energy = np.ascontiguousarray((low @ J[:n_low] + b).T), low @ f[:n_low]

    def part(states: Array) -> list[float]:
        x, sums = np.empty_like(low_inputs), []
        for inputs, energy in zip(states @ J[n_low:], states @ f[n_low:], strict=True):
            np.abs(np.add(low_inputs, inputs[:, None], out=x), out=x)
            log_weight = x.sum(axis=0) + low_energy + energy
            np.exp(np.multiply(x, -2, out=x), out=x)
            log_weight += np.log(np.add(x, 1, out=x).prod(axis=0))
            sums.append(log_weight.max() + np.log(np.exp(log_weight - log_weight.max()).sum()))
        return sums

    with threadpool_limits(1), ThreadPoolExecutor(CORES) as pool:
        return float(logsumexp(np.concatenate(list(pool.map(part, np.array_split(high, CORES))))))


def rbms_log_partition(machine: Machine) -> Callable[[], float]:
    """In double precision, with the states made beforehand and passed in cache-sized chunks."""
    import torch
    from rbms.bernoulli_bernoulli.classes import BBRBM
    from rbms.partition_function.exact import compute_partition_function_rbm

    J, f, b = machine.J, machine.block("f"), machine.block("b")
    in_bits = 4 * J, 2 * f - 2 * J.sum(axis=1), 2 * b - 2 * J.sum(axis=0)
    model, constant = BBRBM(*map(torch.tensor, in_bits)), J.sum() - f.sum() - b.sum()
    states = torch.tensor(all_states(min(J.shape)) > 0, dtype=torch.float64)
    chunks = states.split(4 * CHUNK_CELLS // max(J.shape))
    return lambda: constant + logsumexp([compute_partition_function_rbm(model, c) for c in chunks])


def _jax_rbm(machine: Machine) -> tuple[Any, Callable[..., Any], Callable[..., Any]]:
    """JAX, with an RBM's log weight and log Z as functions of θ. It enumerates the hiddens."""
    import jax
    import jax.numpy as jnp

    jax.config.update("jax_enable_x64", True)
    layout = machine.layout

    def log_weight(s: Any, J: Any, own: Any, other: Any) -> Any:
        size = jnp.abs(s @ J + other)
        return s @ own + (size + jnp.log1p(jnp.exp(-2 * size))).sum(axis=1)

    def blocks(theta: Any) -> tuple[Any, Any, Any]:
        J, f, b = (theta[layout.span(name)] for name in "Jfb")
        return J.reshape(machine.J.shape), f, b

    def log_z(theta: Any, chunks: Any) -> Any:
        J, f, b = blocks(theta)

        def part(states: Any) -> Any:
            return jax.nn.logsumexp(log_weight(states, J.T, b, f))

        return (
            part(chunks)
            if chunks.ndim == 2
            else jax.nn.logsumexp(jax.lax.map(jax.checkpoint(part), chunks))
        )

    return jax, lambda theta, rows: log_weight(rows, *blocks(theta)), log_z


def jax_moments(machine: Machine, n_chunks: int) -> Callable[[], Array]:
    jax, _, log_z = _jax_rbm(machine)
    states = all_states(machine.n_hidden).astype(float)
    states = states.reshape(n_chunks, -1, machine.n_hidden) if n_chunks > 1 else states
    function, arguments = (
        jax.jit(jax.value_and_grad(log_z)),
        jax.device_put((machine.parameters, states)),
    )
    return lambda: np.asarray(function(*arguments)[1])


def jax_hessian(machine: Machine, rows: Array, shares: Array) -> Callable[[], Array]:
    jax, log_weight, log_z = _jax_rbm(machine)
    function = jax.jit(
        jax.hessian(lambda theta, v, p, h: log_weight(theta, v) @ p - log_z(theta, h))
    )
    states = all_states(machine.n_hidden).astype(float)
    arguments = jax.device_put((machine.parameters, rows.astype(float), shares, states))
    return lambda: np.asarray(function(*arguments))


def numpy_ising_fit(rows: Array) -> Array:
    """Newton's method with step halving. The statistics are tabulated once, for BLAS."""
    n = rows.shape[1]
    i, k = np.triu_indices(n, 1)
    states = all_states(n)
    table = np.hstack([states[:, i] * states[:, k], states]).astype(float)
    spins = rows.astype(float)
    target = np.append((spins.T @ spins)[i, k] / len(rows), spins.mean(axis=0))

    def distribution(theta: Array) -> tuple[float, Array]:
        log_weight = table @ theta
        weight = np.exp(log_weight - log_weight.max())
        return theta @ target - log_weight.max() - np.log(weight.sum()), weight / weight.sum()

    theta = np.zeros(len(target))
    value, p = distribution(theta)
    while np.abs(target - (mean := p @ table)).max() > 1e-9:
        covariance = -np.outer(mean, mean)
        for start in range(0, len(p), 4096):
            scaled = table[start : start + 4096] * np.sqrt(p[start : start + 4096, None])
            covariance += scaled.T @ scaled
        step = np.linalg.solve(covariance, target - mean)
        while (trial := distribution(theta + step))[0] < value - 1e-12:
            step /= 2
        theta, (value, p) = theta + step, trial
    return theta


def per_sample_ascent(J: Array, rows: Array, n_steps: int) -> Array:
    """The thesis's method: a tanh for every row and hidden unit at every step."""
    v, data = all_states(len(J)).astype(float), np.ascontiguousarray(rows.T, dtype=float)
    for _ in range(n_steps):
        weight = np.cosh(v @ J).prod(axis=1)
        model = (v.T * (weight / weight.sum())) @ np.tanh(v @ J)
        J = J + 0.5 * (data @ np.tanh(J.T @ data).T / len(rows) - model)
    return J


def dwave_anneal(machine: Machine, temperatures: Array, n_runs: int) -> Callable[[], Array]:
    """The final energies, with the runs split over the cores."""
    import dimod
    from dwave.samplers import SimulatedAnnealingSampler

    model = dimod.BinaryQuadraticModel(-machine.block("f"), -np.triu(machine.block("W")), 0, "SPIN")
    options = {"beta_schedule_type": "custom", "beta_schedule": 1 / temperatures}

    def part(seed: int) -> Array:
        runs = SimulatedAnnealingSampler().sample(
            model, num_reads=n_runs // CORES, seed=seed, **options
        )
        return runs.record.energy

    def energies() -> Array:
        with ThreadPoolExecutor(CORES) as pool:
            return np.concatenate(list(pool.map(part, range(1, 1 + CORES))))

    return energies
