import naive
import numpy as np
import pytest
from scipy.special import softmax

import boltzscape as bs
from boltzscape.exact.states import (
    energy,
    ground_state,
    relaxed_probabilities,
    state_energies,
    state_probabilities,
)
from boltzscape.learning.hopfield import hebbian, recall, recall_path
from boltzscape.sampling.annealing import anneal, minimise
from boltzscape.studies.lecture.annealing import golf_course

ARCHITECTURES = ["rbm", "srbm", "full", "ising"]


def numbers(states):
    return (states < 0) @ 2 ** np.arange(states.shape[1])


@pytest.mark.parametrize("architecture", ARCHITECTURES)
@pytest.mark.parametrize("fields", [False, True])
@pytest.mark.parametrize("shape", [(1, 1), (3, 6), (13, 3)])
def test_energies_and_ground_state_match_enumeration(architecture, fields, shape):
    machine = bs.Machine.random(*shape, 2.0, architecture, fields, seed=0)
    v, h, log_weight = naive.joint(machine)
    states = np.hstack([v, h])
    assert energy(machine, states) == pytest.approx(-log_weight)
    assert np.allclose(state_energies(machine)[numbers(states)], -log_weight)
    assert np.allclose(state_probabilities(machine, 2)[numbers(states)], softmax(log_weight / 2))
    assert ground_state(machine).energy == pytest.approx(-log_weight.max())


@pytest.mark.parametrize("fields", [False, True])
def test_ground_state_over_many_pieces(fields):
    machine = bs.Machine.random(19, 0, 3.0, "ising", fields, seed=4)
    assert ground_state(machine).energy == pytest.approx(state_energies(machine).min())


@pytest.mark.parametrize("method", ["gibbs", "metropolis"])
def test_annealing_ends_in_the_boltzmann_distribution(method):
    machine = bs.Machine.random(3, 2, 2.0, "full", True, seed=0)
    v, h, log_weight = naive.joint(machine)
    schedule = np.append(np.geomspace(5, 1.5, 20), np.full(30, 1.5))
    counts = np.bincount(
        numbers(anneal(machine, schedule, 20_000, method, seed=0).states), minlength=32
    )
    expected = 20_000 * softmax(log_weight / 1.5)
    assert (abs(counts[numbers(np.hstack([v, h]))] - expected) < 5 * np.sqrt(1 + expected)).all()


def test_relaxation_follows_chains_before_equilibrium():
    machine = bs.Machine.random(3, 2, 3.0, "full", True, seed=0)
    counts = np.bincount(numbers(anneal(machine, [3, 0.5], 50_000, seed=0).states), minlength=32)
    expected = 50_000 * relaxed_probabilities(machine, [3, 0.5])
    assert (abs(counts - expected) < 5 * np.sqrt(1 + expected)).all()
    assert abs(expected / 50_000 - state_probabilities(machine, 0.5)).sum() > 0.1


@pytest.mark.parametrize("architecture", ARCHITECTURES)
def test_greedy_descent_ends_in_local_minima(architecture):
    machine = bs.Machine.random(40, 37, 3.0, architecture, True, seed=0)
    states, energies = minimise(machine, 0, 5, seed=0)
    for state, least in zip(states, energies, strict=True):
        assert (energy(machine, state * (1 - 2 * np.eye(len(state)))) > least).all()


@pytest.mark.parametrize("scale", [1e-6, 1, 1e6])
def test_default_schedule_finds_the_ground_state_at_any_scale(scale):
    machine = bs.Machine.random(18, 0, scale, "ising", True, seed=0)
    found = np.isclose(minimise(machine, seed=0).energies / ground_state(machine).energy, 1)
    assert found.mean() > 0.3


def test_golf_course_is_flat_but_for_the_hole():
    v, h, log_weight = naive.joint(golf_course(np.array([1, -1, 1, 1]), 3.0))
    green = log_weight[h[:, 0] < 0]
    assert np.ptp(green) == 0
    assert np.sort(log_weight[h[:, 0] > 0])[-2:] - green[0] == pytest.approx([-97, 3])
    assert v[log_weight.argmax()].tolist() == [1, -1, 1, 1]


def test_hebbian_weights():
    patterns = np.random.default_rng(0).integers(2, size=(3, 7))
    expected = sum(np.outer(2 * x - 1, 2 * x - 1) - np.eye(7) for x in patterns) / 7
    assert np.allclose(hebbian(patterns).W, expected)


def test_recall_mends_and_completes_cues():
    patterns = np.random.default_rng(0).choice([-1.0, 1.0], (5, 200))
    cues = patterns.copy()
    cues[:, :20] *= -1
    cues[:, -40:] = np.nan
    assert (recall(hebbian(patterns), cues) == patterns).all()


@pytest.mark.parametrize("seed", range(10))
def test_every_flip_lowers_the_energy_even_with_ties(seed):
    rng = np.random.default_rng(seed)
    patterns = rng.choice([-1, 1], (10, 21))
    counts = patterns.T @ patterns - 10 * np.eye(21, dtype=int)
    path = recall_path(hebbian(patterns), rng.choice([-1, 1], 21), seed).astype(int)
    assert (abs(np.diff(path, axis=0)).sum(axis=1) == 2).all()
    assert (np.diff((path @ counts * path).sum(axis=1)) > 0).all()
    assert (path[-1] * (counts @ path[-1]) >= 0).all()


def test_flat_landscape_stops_at_once():
    assert len(recall_path(bs.Machine(np.zeros((3, 2))), np.ones(5))) == 1


@pytest.mark.parametrize(
    "call",
    [
        lambda m: anneal(m, [1, 0], seed=0),
        lambda m: anneal(m, "hot", seed=0),
        lambda m: anneal(m, [1], method="exact", seed=0),
        lambda m: minimise(m, -1, seed=0),
        lambda m: minimise(m, starts=0, seed=0),
        lambda m: minimise(m, starts=np.ones((2, 10)), seed=0),
        lambda m: energy(m, np.full(12, np.nan)),
        lambda m: recall_path(m, np.ones((2, 12))),
        lambda m: hebbian(np.ones((0, 4))),
        lambda m: ground_state(bs.Machine.random(40, 0, architecture="ising", seed=0)),
        lambda m: state_probabilities(bs.Machine.random(40, 2, seed=0)),
    ],
)
def test_mistakes_are_refused(call):
    with pytest.raises(bs.InputError):
        call(bs.Machine.random(seed=0))
