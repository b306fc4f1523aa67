"""The optimisers, the sampled gradients and the trainer of two-layer models."""

from dataclasses import replace
from itertools import islice, product

import naive
import numpy as np
import pytest
from scipy.optimize import approx_fprime, minimize
from scipy.special import logsumexp

from boltzscape.errors import InputError
from boltzscape.learning.estimators.contrastive import METHODS, Estimator
from boltzscape.learning.loop import DivergenceError
from boltzscape.learning.minibatch import Training, start_harmonium, train_harmonium
from boltzscape.learning.optimisers.stochastic import Adam, Momentum
from boltzscape.learning.sampled import gradient_estimates, train_machine
from boltzscape.models.harmonium import Harmonium
from boltzscape.models.machine import Machine
from boltzscape.models.units import BINARY, GAUSSIAN, Units


def all_spins(n):
    return np.array(list(product([-1, 1], repeat=n)), np.int8)


def log_likelihood(machine, spins):
    def log_weight(s):
        inputs = s @ machine.J + machine.block("b")
        return s @ machine.block("f") + np.logaddexp(inputs, -inputs).sum(axis=1)

    return log_weight(spins).mean() - logsumexp(log_weight(all_spins(machine.n_visible)))


def teacher_rows(n, fields=True):
    teacher = Machine.random(5, 2, g=2.5, fields=fields, seed=3)
    states = all_spins(5)
    p = np.exp([log_likelihood(teacher, s[None]) for s in states])
    return teacher, states[np.random.default_rng(0).choice(32, n, p=p)]


def quick(method, steps=1000, n_rows=256):
    epochs = steps // -(-n_rows // 256)
    return Training(epochs, 256, Estimator(method, 3, 128, 4), Adam(0.05, 0.5))


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_optimisers_follow_their_formulas(dtype):
    gradients = np.random.default_rng(0).normal(size=(6, 3, 7))
    ball, adam, u, m, s = np.zeros((5, 3, 7))
    for t, g in enumerate(gradients, 1):
        u, m, s = 0.8 * u + g, 0.8 * m + 0.2 * g, 0.9 * s + 0.1 * g**2
        ball += 0.05 * u
        adam += 0.05 * m / (1 - 0.8**t) / (np.sqrt(s / (1 - 0.9**t)) + 1e-8) - 0.015 * adam
    for optimiser, expected in [(Momentum(0.1, 0.8), ball), (Adam(0.1, 0.8, 0.9, 0.3), adam)]:
        parameters = [np.zeros((3, 7), dtype), np.zeros(7, dtype)]
        memory = optimiser.start(parameters)
        for t, g in enumerate(gradients):
            optimiser.step(parameters, [np.asfortranarray(g), g[0]], memory, t, scale=0.5)
        np.testing.assert_allclose(parameters[0], expected, atol=20 * np.finfo(dtype).eps)
        np.testing.assert_array_equal(parameters[1], parameters[0][0])
        with pytest.raises(InputError, match="C order"):
            optimiser.step([np.zeros((7, 3)).T], [g], optimiser.start([g]), 0)


@pytest.mark.parametrize("fields", [False, True])
def test_only_short_contrastive_divergence_is_biased(fields):
    machine = Machine.random(5, 2, g=2, fields=fields, seed=1)
    spins = teacher_rows(200)[1]
    exact = approx_fprime(
        machine.parameters, lambda theta: log_likelihood(machine.with_parameters(theta), spins)
    )

    def bias(estimator, n):
        estimates = list(islice(gradient_estimates(machine, spins, estimator, seed=0), 20, 20 + n))
        return np.abs(np.mean(estimates, axis=0) - exact).max()

    # Each mean is of 40,000 or more states, so its noise is near 0.005.
    assert bias("cd", 200) > 0.03
    assert bias(Estimator("cd", 30), 200) < 0.02
    assert bias(Estimator("pcd", 2, 500, jumps=False), 200) < 0.02
    assert bias(Estimator("pcd", 1, 500), 200) < 0.02
    assert bias(Estimator("tempering", 1, 500, 4), 200) < 0.02


@pytest.mark.parametrize(("method", "fields"), [*product(METHODS, [True]), ("pcd", False)])
def test_training_reaches_the_penalised_optimum(method, fields):
    spins = teacher_rows(256)[1]
    machine = train_machine(spins, 2, fields, method, penalty=8)
    assert machine.layout.blocks == ("Jfb" if fields else "J")

    def loss(theta):
        trial = machine.with_parameters(theta)
        return -naive.log_prior(trial, spins, 8) / 256 - log_likelihood(trial, spins)

    assert loss(machine.parameters) - minimize(loss, machine.parameters).fun < 0.004


@pytest.mark.parametrize("method", METHODS)
def test_the_defaults_learn_bars_and_stripes(method):
    bits = all_spins(3)
    spins = np.vstack([np.repeat(bits, 3, axis=1), np.tile(bits, 3)])
    # Independent pixels score −99.8, and the best published CD-1 −60.8.
    assert 16 * log_likelihood(train_machine(spins, 4, method=method), spins) > -58


def test_without_fields_sparse_cells_still_show_their_assemblies():
    rng = np.random.default_rng(0)
    active = np.repeat(rng.random((2048, 2)) < 0.1, 6, axis=1)
    spins = np.where(rng.random((2048, 12)) < np.where(active, 0.7, 0.01), 1, -1)
    p = (spins > 0).mean(axis=0)
    independent = np.sum(p * np.log(p) + (1 - p) * np.log(1 - p))
    machine = train_machine(spins, 6, fields=False)
    # Symmetry under a flip of all the spins costs log 2.
    assert log_likelihood(machine, spins) + np.log(2) > independent + 0.8


def test_missing_cells_are_summed_out():
    teacher, spins = teacher_rows(2048)
    holed = spins * (np.random.default_rng(1).random(spins.shape) > 0.35)
    machine = train_machine(holed, 2)
    assert log_likelihood(machine, spins) > log_likelihood(teacher, spins) - 0.02


def test_the_seed_fixes_the_machine_and_the_callback_sees_every_epoch():
    spins, seen = teacher_rows(50)[1], []
    machine = train_machine(spins, 2, callback=lambda *args: seen.append(args))
    assert [epoch for epoch, _ in seen] == list(range(1, 51))
    assert machine == train_machine((spins + 1) // 2, 2)
    assert log_likelihood(machine, spins) >= max(log_likelihood(x, spins) for _, x in seen) - 1e-6


def test_centred_training_does_not_care_which_state_is_called_one():
    rows = (teacher_rows(256)[1] + 1) / 2
    plan = replace(quick("pcd", 600), optimiser=Momentum(0.1, 0.5))
    start = start_harmonium(rows, 2, scale=0.3, seed=0)
    mirror = Harmonium(
        -start.weights, -start.visible_bias, start.hidden_bias + start.weights.sum(axis=0)
    )
    plain, flipped = train_harmonium(start, rows, plan), train_harmonium(mirror, 1 - rows, plan)
    assert np.abs(plain.model.weights).max() > 2
    np.testing.assert_allclose(plain.model.weights, -flipped.model.weights, atol=0.15)


@pytest.mark.parametrize(
    ("visible", "hidden"), [(GAUSSIAN, BINARY), (BINARY, GAUSSIAN), (Units("rate", 4), BINARY)]
)
def test_each_type_of_unit_learns_its_teachers_moments(visible, hidden):
    W = np.array([[1.2], [-1.0], [0.8]])
    teacher = Harmonium(W, -W[:, 0] / 2, [-0.5 * (visible.copies > 1)], visible, hidden)
    rows = teacher.sample(4096, steps=50, seed=0)
    plan = Training(40, 256, Estimator("pcd", 2, 256), Adam(0.05))
    model = train_harmonium(
        start_harmonium(rows, 1, visible, hidden, 0.1, seed=0), rows, plan
    ).model
    drawn = model.sample(8000, steps=50, seed=0)
    np.testing.assert_allclose(drawn.mean(axis=0), rows.mean(axis=0), atol=0.07)
    np.testing.assert_allclose(np.corrcoef(drawn.T), np.corrcoef(rows.T), atol=0.06)


def test_weight_decay_shrinks_the_weights():
    rows = (teacher_rows(256)[1] + 1) / 2
    start, plan = start_harmonium(rows, 2, scale=0.3, seed=0), quick("cd", 200)
    free, held = (
        np.abs(train_harmonium(start, rows, replace(plan, weight_decay=decay)).model.weights).max()
        for decay in (0, 1)
    )
    assert held < 0.05 < 2 < free


def test_a_run_that_diverges_stops_and_says_so():
    rows = np.random.default_rng(0).normal(0, 5, (200, 6))
    start = start_harmonium(rows, 3, GAUSSIAN, GAUSSIAN, seed=0)
    with pytest.raises(DivergenceError, match=r"diverged in epoch \d+.*learning rate"):
        train_harmonium(start, rows, Training(50, 20, optimiser=Momentum(1.0)))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: train_machine([[2, -1]], 1), "all ±1"),
        (lambda: train_machine([[1, -1]], 0), "n_hidden"),
        (lambda: train_machine([[1, -1]], 1, method="exact"), "cd, pcd, tempering"),
        (lambda: train_machine([[1, -1]], 1, penalty=-1), "penalty"),
        (lambda: train_machine([[1, -1]], 1, start=Machine.random(seed=0)), "start must be 2×1"),
        (lambda: Estimator("pcd", mean_field=True), "mean_field"),
        (lambda: Training(estimator="cd"), "Estimator"),
        (lambda: Adam(momentum=1), "below 1"),
    ],
)
def test_mistakes_are_named(call, message):
    with pytest.raises(InputError, match=message):
        call()


def test_persistent_chains_keep_the_shares_of_distant_gaussian_clusters():
    rng = np.random.default_rng(0)
    rows = rng.normal(size=(2000, 6)) + np.where(rng.random((2000, 1)) < 0.2, 3, -3)
    start = start_harmonium(rows, 2, GAUSSIAN, seed=0)
    model = train_harmonium(start, rows, Training(60, optimiser=Adam(0.05))).model
    assert (model.sample(4000, seed=0).mean(axis=1) > 0).mean() == pytest.approx(0.2, abs=0.12)
