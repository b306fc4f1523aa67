"""Fisher modes, the Metropolis chain's covariance and response functions, against plain twins."""

import itertools
import math
import random

import naive
import numpy as np
import pytest
from scipy.linalg import expm
from scipy.special import softmax

from boltzscape.analysis.autocorrelation import metropolis_covariance
from boltzscape.analysis.matching import rms_error
from boltzscape.analysis.precision import fisher_modes
from boltzscape.analysis.thermodynamics import glass_susceptibility, specific_heat
from boltzscape.analysis.weak_coupling import effective_couplings, rotation_basis, subspace_overlap
from boltzscape.errors import TooLargeError
from boltzscape.exact.likelihood import Likelihood
from boltzscape.learning.learn import climb
from boltzscape.models.machine import Layout, Machine
from boltzscape.patterns import all_states, state_numbers
from boltzscape.sampling.samplers import sample_counts

KINDS = [("rbm", False), ("rbm", True), ("srbm", False), ("full", True)]
PRIME = 2**61 - 1


def naive_fisher(machine):
    v = naive.states(machine.n_visible)
    scores = np.array([naive.gradient_and_hessian(machine, [row])[0] for row in v])
    return scores.T @ (scores * np.exp(naive.log_prob(machine, v))[:, None])


def exact_rank(n_visible, n_hidden, architecture):
    """The rank of ∂ log P(v)/∂θ at a random point, in whole numbers modulo a prime.

    With t = exp(2J), tanh(v·Jⱼ) is rational in t, so there is no rounding and no threshold.
    """
    rng = random.Random(0)
    t = [[rng.randrange(2, PRIME) for _ in range(n_visible)] for _ in range(n_hidden)]
    rows = []
    for v in itertools.product([1, -1], repeat=n_visible):
        xs = [math.prod(pow(a, s, PRIME) for a, s in zip(unit, v, strict=True)) for unit in t]
        row = [1, *(s * (x - 1) * pow(x + 1, -1, PRIME) % PRIME for x in xs for s in v)]
        rows.append(
            row + [a * b for a, b in itertools.combinations(v, 2)] * (architecture != "rbm")
        )
    rank = 0
    while rows := [row for row in rows if any(row)]:
        pivot, rank = rows.pop(), rank + 1
        k = next(k for k, a in enumerate(pivot) if a)
        rows = [
            [(a * pivot[k] - b * row[k]) % PRIME for a, b in zip(row, pivot, strict=True)]
            for row in rows
        ]
    return rank - 1  # The column of ones stands for log Z.


@pytest.mark.parametrize(("architecture", "fields"), KINDS)
def test_modes_rebuild_the_fisher_information(architecture, fields):
    machine = Machine.random(4, 2, 2, architecture, fields, seed=0)
    _, eigenvalues, axes, _ = fisher_modes(machine)
    assert np.allclose(axes * eigenvalues @ axes.T, naive_fisher(machine), atol=1e-12)
    assert (np.diff(eigenvalues) >= 0).all()


@pytest.mark.parametrize("architecture", ["rbm", "srbm"])
def test_rank_matches_exact_arithmetic(architecture):
    for n_visible, n_hidden in itertools.product(range(2, 8), range(1, 9)):
        layout = Layout.of(n_visible, n_hidden, architecture)
        machine = layout.machine(np.random.default_rng(1).normal(0, 0.5, layout.n_parameters))
        assert fisher_modes(machine).rank == exact_rank(n_visible, n_hidden, architecture)


def test_cramer_rao_error_of_each_block():
    machine = Machine.random(5, 1, 2, fields=True, seed=0)
    variances = np.linalg.inv(naive_fisher(machine)).diagonal() / 100
    for block in "Jfb":
        expected = variances[machine.layout.span(block)].mean() ** 0.5
        assert fisher_modes(machine).error(100, block=block) == pytest.approx(expected)


@pytest.mark.parametrize("even", [False, True])
@pytest.mark.parametrize(("architecture", "fields"), KINDS)
def test_chain_covariance_is_the_sum_over_lags(architecture, fields, even):
    machine = Machine.random(4, 2, 2, architecture, fields, seed=0)
    values = np.random.default_rng(0).normal(size=(16, 3))
    values = values + even * values[::-1]
    v, h, log_weight = naive.joint(machine)
    states, p = np.hstack([v, h]), softmax(log_weight)
    adjacent = (states[:, None] != states).sum(axis=2) == 1
    T = adjacent * np.minimum(1, p / p[:, None]) / 6
    T += np.diag(1 - T.sum(axis=1))
    x = values[state_numbers(v)]
    x = later = x - p @ x
    expected = x.T @ (x * p[:, None])
    for _ in range(20_000):
        later = T @ later
        expected += 2 * x.T @ (later * p[:, None])
    assert np.allclose(metropolis_covariance(machine, values), expected, rtol=1e-6)


def test_a_product_of_k_free_spins_has_correlation_time_n_over_k_less_one():
    products = all_states(5).cumprod(axis=1).astype(float)
    found = metropolis_covariance(Machine(np.zeros((5, 3))), products)
    assert np.allclose(found, np.diag(8 / np.arange(1, 6) - 1))


@pytest.mark.parametrize("method", ["exact", "metropolis"])
def test_predicted_error_is_the_error_of_fits(method):
    teacher, squares = Machine([[0.5], [-0.7], [0.4], [0.9]]), []
    for seed in range(200):
        likelihood = Likelihood(teacher.layout, sample_counts(teacher, 30_000, method, seed))
        fit = teacher.with_parameters(climb(likelihood, teacher.parameters).theta)
        squares.append(rms_error(fit, teacher) ** 2)
    predicted = fisher_modes(teacher).error(30_000, method) ** 2
    assert np.mean(squares) == pytest.approx(predicted, abs=4 * np.std(squares) / np.sqrt(200))


def test_sizes_past_the_limits_are_refused():
    with pytest.raises(TooLargeError, match="at most 16"):
        fisher_modes(Machine.random(17, 1, seed=0))
    with pytest.raises(TooLargeError, match="transition matrix"):
        metropolis_covariance(Machine.random(4, 13, seed=0), np.ones((16, 1)))


@pytest.mark.parametrize(("architecture", "fields"), KINDS)
def test_response_functions(architecture, fields):
    machine = Machine.random(4, 3, 2, architecture, fields, seed=0)
    _, h, log_weight = naive.joint(machine)
    variance = naive.mean_and_covariance(log_weight[:, None], log_weight)[1].item()
    assert specific_heat(machine) == pytest.approx(variance / 7)
    covariance = naive.mean_and_covariance(h, log_weight)[1]
    assert glass_susceptibility(machine) == pytest.approx((covariance**2).sum() / 3)


def test_rotation_basis_spans_small_rotations_and_no_stretch():
    rng = np.random.default_rng(0)
    J, A = rng.normal(size=(7, 4)), rng.normal(size=(4, 4))
    basis = rotation_basis(J)
    for step, expected in [(J @ expm(1e-7 * (A - A.T)) - J, 1), (J, 0)]:
        axis = step.reshape(-1, 1) / np.linalg.norm(step)
        assert subspace_overlap(axis, basis) == pytest.approx(expected, abs=1e-9)
    assert np.allclose(basis.T @ basis, np.eye(6))


def test_effective_couplings():
    ising = Machine.random(5, 0, 2, "ising", fields=True, seed=0)
    assert effective_couplings(ising) == pytest.approx(ising.parameters[:10])
    weak = Machine.random(5, 2, 0.01, seed=0)
    expected = (weak.J @ weak.J.T)[np.triu_indices(5, 1)]
    assert effective_couplings(weak) == pytest.approx(expected, rel=1e-3)
