"""Bridges from independent spins to a machine, for annealed importance sampling.

A *base* is a field for every unit, Q(s) ∝ exp(base·s). The bridge is P_β ∝ Q^(1−β) P^β. A chain
that crosses it gains log P*_β′(s) − log P*_β(s) at each step from β to β′, where the star marks
an unnormalised weight, and then takes one Gibbs sweep at β′. States are (n_chains, n_units) int8.
"""

from itertools import pairwise
from typing import TypeAlias

import numpy as np

from boltzscape.aliases import Array
from boltzscape.models.harmonium import Harmonium
from boltzscape.models.machine import Machine
from boltzscape.models.units import BINARY
from boltzscape.sampling.flips import Network, chain_keys, run_chains


def base_for(means: Array, margin: float) -> Array:
    """The base with these means, shrunk by `margin` so that no state is ruled out."""
    return np.arctanh((1 - margin) * means)


def draw_base(base: Array, n: int, rng: np.random.Generator) -> Array:
    return 2 * (rng.uniform(-1, 1, (n, len(base))) < np.tanh(base)).view(np.int8) - 1


def log_base_partition(base: Array) -> float:
    return float(np.logaddexp(base, -base).sum())


def log_base_probs(base: Array, states: Array) -> Array:
    return states @ base - log_base_partition(base)


class SpinBridge:
    """For any machine, by single-spin Gibbs sweeps."""

    def __init__(self, machine: Machine) -> None:
        self._network = Network.of(machine)

    def cross(self, base: Array, states: Array, betas: Array, rng: np.random.Generator) -> Array:
        """Advance `states` in place from betas[0] to betas[-1]. Returns each chain's gain."""
        network, gain, keys = self._network, np.zeros(len(states)), chain_keys(rng, len(states))
        for step, (before, beta) in enumerate(pairwise(betas)):
            if beta != before:
                spins = states.astype(float)
                gain -= (beta - before) * (network.energies(spins) + spins @ base)
            tilted = network._replace(fields=network.fields + (1 / beta - 1) * base)
            n = len(base)
            run_chains(tilted, states, keys, np.array([beta]), n, gibbs=True, first_move=step * n)
        return gain


class LayerBridge:
    """For an RBM: whole layers at a time in float32, with the hidden one summed out of the gain."""

    def __init__(self, machine: Machine) -> None:
        model = Harmonium.from_machine(machine)
        self._model = Harmonium(
            model.weights.astype(np.float32), model.visible_bias, model.hidden_bias
        )
        self._all_down = machine.J.sum() - machine.block("f").sum() - machine.block("b").sum()

    def cross(self, base: Array, states: Array, betas: Array, rng: np.random.Generator) -> Array:
        """Advance `states` in place from betas[0] to betas[-1]. Returns each chain's gain."""
        model, n = self._model, self._model.n_visible
        a, b = np.split(2 * base.astype(np.float32), [n])
        v = (states[:, :n] > 0).astype(np.float32)
        gain = np.full(len(v), (betas[-1] - betas[0]) * (self._all_down + base.sum()))
        for before, beta in pairwise(betas.tolist()):
            excess = model.layers.hidden_inputs(v) - b
            inputs = beta * excess + b
            if beta != before:
                rise = BINARY.cumulant(inputs) - BINARY.cumulant(before * excess + b)
                gain += rise.sum(axis=1) + (beta - before) * (v @ (model.visible_bias - a))
            h = BINARY.draw(BINARY.activate(inputs), rng)
            inputs = model.layers.visible_inputs(h)
            inputs *= beta
            inputs += (1 - beta) * a
            v = BINARY.draw(BINARY.activate(inputs), rng)
        states[:, :n], states[:, n:] = 2 * v - 1, 2 * h - 1
        return gain


Bridge: TypeAlias = SpinBridge | LayerBridge


def bridge_to(machine: Machine) -> Bridge:
    return LayerBridge(machine) if machine.architecture == "rbm" else SpinBridge(machine)
