"""What every model answers, and that whatever draws is fresh unless it is given a seed."""

import naive
import numpy as np
import pytest

import boltzscape as bs

MACHINE = bs.Machine.random(4, 2, 2.0, fields=True, seed=0)
HARMONIUM = bs.Harmonium.from_machine(MACHINE)
SPINS = bs.Harmonium(MACHINE.J, MACHINE.f, MACHINE.b, bs.Units("spin"), bs.Units("spin"))
MODELS = [MACHINE, HARMONIUM, SPINS, bs.ThirdOrder.extending(MACHINE)]


@pytest.mark.parametrize("model", MODELS, ids=repr)
def test_four_forms_of_one_distribution_agree(model):
    rows, states = bs.sample(model, 20_000, seed=0), naive.states(4)
    expected = naive.log_prob(MACHINE, np.where(rows > 0, 1, -1)[:50])
    np.testing.assert_allclose(bs.log_prob(model, rows[:50]), expected)
    counts = ((rows > 0)[:, None] == (states > 0)).all(axis=2).sum(axis=0)
    means = len(rows) * np.exp(naive.log_prob(MACHINE, states))
    assert (np.abs(counts - means) < 4.5 * np.sqrt(means)).all()
    gap = np.where(np.arange(4) == 1, np.nan, rows[:5])
    np.testing.assert_allclose(bs.log_prob(model, gap), bs.log_prob(MACHINE, gap))


@pytest.mark.parametrize(
    "draw",
    [
        *(lambda model=model, **seed: bs.sample(model, 50, **seed) for model in MODELS),
        lambda **seed: bs.Machine.random(**seed).J,
        lambda **seed: bs.sample_counts(MACHINE, 5000, **seed).counts,
        lambda **seed: bs.anneal(MACHINE, [1], **seed).states,
        lambda **seed: bs.start_harmonium(np.eye(3), 2, **seed).weights,
        lambda **seed: bs.Stack((HARMONIUM,)).sample(50, 1, **seed),
        lambda **seed: bs.Autoencoder.random([3, 2], **seed).encoder[0].weights,
        lambda **seed: bs.Classifier.random([3, 2], **seed).layers[0].weights,
    ],
)
def test_draws_are_fresh_unless_seeded(draw):
    assert not np.array_equal(draw(), draw())
    assert np.array_equal(draw(seed=3), draw(seed=3))


def test_a_fit_is_repeatable():
    rows = bs.sample(MACHINE, 300, seed=0)
    one, other = bs.fit(rows, 1), bs.fit(rows, 1)
    assert one.machine == other.machine
    np.testing.assert_array_equal(one.standard_errors, other.standard_errors)
