"""The prior invents no network, and does not care which of a unit's states is called yes."""

import numpy as np
import pytest

import boltzscape as bs


def couplings(fit):
    return fit.machine.parameters[: fit.machine.layout.n_couplings]


def test_rare_independent_units_get_no_couplings_and_their_fields_are_covered():
    fit = bs.fit(np.random.default_rng(0).random((2000, 20)) < 0.02, architecture="ising")
    assert np.abs(couplings(fit)).max() < 1e-4
    assert (np.abs(fit.machine.f - np.arctanh(-0.96)) < 1.96 * fit.standard_errors[-20:]).all()
    assert fit.penalty > 3**4
    assert "no couplings" in fit.summary()


@pytest.mark.parametrize("share", [0.02, 0.5, 0.9])
@pytest.mark.parametrize("architecture", ["rbm", "srbm", "full", "ising"])
def test_independent_units_get_no_couplings_in_any_architecture(architecture, share):
    sets = [np.random.default_rng(seed).random((600, 7)) < share for seed in range(3)]
    largest = [np.abs(couplings(bs.fit(rows, 1, architecture, n_starts=2))).max() for rows in sets]
    assert np.median(largest) < 1e-4
    assert max(largest) < 0.3


@pytest.mark.parametrize(
    ("architecture", "method"), [("rbm", "cd"), ("rbm", "pcd"), ("ising", "pcd")]
)
def test_nor_by_sampled_gradients(architecture, method):
    rows = np.random.default_rng(0).random((1000, 12)) < 0.03
    assert not couplings(bs.fit(rows, 2, architecture, method=method)).any()


@pytest.mark.parametrize("seed", range(4))
def test_very_rare_independent_units_get_no_hidden_unit(seed):
    assert not bs.fit(np.random.default_rng(seed).random((200, 10)) < 0.005).n_hidden


@pytest.mark.parametrize("penalty", [1, 30])
def test_a_given_penalty_leaves_the_means_alone(penalty):
    rows = np.random.default_rng(1).random((2000, 10)) < 0.03
    machine = bs.fit(rows, architecture="ising", penalty=penalty).machine
    np.testing.assert_allclose(bs.model_moments(machine)[-10:], 2 * rows.mean(0) - 1, atol=1e-4)
    assert 10 <= (machine.parameters[:45] > 0).sum() <= 30


def test_third_order_and_classic_trainers_share_that_prior():
    rows = np.random.default_rng(1).random((2000, 6)) < 0.02
    start = bs.Machine.random(6, 0, 0.0, "ising", fields=True)
    learned = bs.learn(start, rows, penalty=300).machine
    triples = bs.learn_third_order(bs.ThirdOrder.extending(start), rows, penalty=300).model
    classic = bs.learn_two_phase(start, rows, "exact", decay=0.985).machine
    for machine in (learned, triples.pairwise, classic):
        assert abs(machine.parameters[:15].mean()) < 0.01


@pytest.mark.parametrize(
    ("architecture", "method", "penalty"),
    [*((x, "exact", "auto") for x in ("rbm", "srbm", "full", "ising")), ("rbm", "pcd", 3)],
)
def test_swapping_a_units_yes_and_no_only_flips_signs(architecture, method, penalty):
    teacher = bs.Machine(np.full((6, 1), 0.6), f=np.linspace(-1.5, 0.5, 6), b=[0.2])
    rows, signs = bs.sample(teacher, 400, seed=0), np.array([-1, 1, 1, 1, 1, 1])
    one, other = (
        bs.fit(x, 1, architecture, True, penalty, method, n_starts=2) for x in (rows, rows * signs)
    )
    np.testing.assert_array_equal(np.abs(one.machine.parameters), np.abs(other.machine.parameters))
    np.testing.assert_array_equal(one.standard_errors, other.standard_errors)
    np.testing.assert_allclose(bs.log_prob(one, rows), bs.log_prob(other, rows * signs))
    assert (one.verdict, one.penalty) == (other.verdict, other.penalty)
