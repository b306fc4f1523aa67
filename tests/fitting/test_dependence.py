"""Correlated and sorted rows are noticed, and independent ones are left in peace."""

import numpy as np
import pandas as pd
import pytest

import boltzscape as bs
from boltzscape.fitting.dependence import divide
from boltzscape.fitting.serial import measure

TEACHER = bs.Machine.random(8, 2, 1.5, fields=True, seed=3)
ROWS = bs.sample(TEACHER, 600, seed=0)


def kind(spins):
    spins = np.asarray(spins, np.int8)
    try:
        blocks = divide(spins, "auto", None, np.random.default_rng(0))
    except bs.AmbiguousRowsError:
        return "asked"
    return blocks.dependence.kind


@pytest.mark.parametrize("n", [5000, 200_000])
def test_the_time_of_a_two_state_chain_is_found(n):
    """A spin that flips with chance q has τ = (1 − q)/q."""
    spins = np.cumprod(np.where(np.random.default_rng(0).random((n, 1)) < 0.1, -1, 1), axis=0)
    assert measure(spins.astype(float), np.transpose).time == pytest.approx(9, rel=0.3)


@pytest.mark.parametrize("shape", [(20, 5, 0.5), (200, 10, 0.5), (300, 30, 0.02), (9000, 4, 0.002)])
def test_independent_rows_are_not_questioned(shape):
    rng, (n, n_units, share) = np.random.default_rng(1), shape
    kinds = [kind(np.where(rng.random((n, n_units)) < share, 1, -1)) for _ in range(30)]
    assert "asked" not in kinds
    assert kinds.count("independent") >= 29


def test_where_the_gaps_lie_is_not_dependence():
    spins = bs.sample(bs.Machine(TEACHER.J, f=np.full(8, -0.5)), 20_000, seed=0)
    spins[:8000, :3] = spins[15_000:, 5] = 0
    assert kind(spins) == "independent"
    assert kind(np.repeat(spins, 3, axis=0)) == "series"


def hidden_order(rows):
    """Sorted by a product of two units, with each unit's own sign left random."""
    rows = rows * np.random.default_rng(0).choice([-1, 1], (len(rows), 1))
    return rows[np.argsort(rows[:, 0] * rows[:, 1], kind="stable")]


def interleaved(rows):
    """Each of 20 subjects answers 30 times, much as before, and the sheet is in order of time."""
    return np.where(
        np.random.default_rng(0).random(rows.shape) < 0.5, np.tile(rows[:20], (30, 1)), rows
    )


@pytest.mark.parametrize(
    "arrange",
    [
        lambda rows: rows[np.lexsort(rows.T)],
        lambda rows: rows[np.argsort(rows[:, 5], kind="stable")],
        lambda rows: np.vstack([rows, rows]),
        hidden_order,
        interleaved,
    ],
)
def test_an_order_that_measuring_cannot_explain_gets_a_question(arrange):
    assert kind(arrange(ROWS)) == "asked"


def test_a_weak_step_in_a_long_table_gets_a_question():
    shares = np.where(np.arange(30_000) < 4500, 0.65, 0.5)[:, None]
    assert kind(np.where(np.random.default_rng(0).random((30_000, 8)) < shares, 1, -1)) == "asked"


def test_interleaved_chains_are_a_series():
    chains = [bs.sample(TEACHER, 10_000, "metropolis", seed) for seed in range(8)]
    assert kind(np.stack(chains, axis=1).reshape(-1, 8)) == "series"


def test_each_answer_to_the_question_is_followed():
    rows = ROWS[np.lexsort(ROWS.T)]
    with pytest.raises(bs.AmbiguousRowsError, match=r"(?s)independent.*group.*series"):
        bs.fit(rows, 1)
    told = bs.fit(rows, 1, penalty=1, dependence="independent")
    np.testing.assert_allclose(
        told.standard_errors, bs.fit(ROWS, 1, penalty=1).standard_errors, 0.25
    )
    assert "as you said" in told.summary()
    assert np.isnan(bs.fit(rows, 1, dependence="series").standard_errors).all()


def test_repeating_each_row_adds_no_certainty():
    settings = {"architecture": "ising", "penalty": 0}
    once = bs.fit(ROWS, **settings).standard_errors
    table = pd.DataFrame(np.repeat(ROWS, 9, axis=0)).add_prefix("q")
    series = bs.fit(table, **settings)
    table = table.assign(person=np.repeat(np.arange(600), 9)).sample(frac=1, random_state=0)
    grouped = bs.fit(table, groups="person", **settings)
    for fit, expected in [(series, "series"), (grouped, "grouped")]:
        assert fit.dependence.kind == expected
        assert np.median(fit.standard_errors / once) == pytest.approx(1, abs=0.1)


def test_trials_are_kept_whole_in_any_axis_order():
    trials = bs.sample(TEACHER, 1200, seed=0).reshape(30, 40, 8)
    one = bs.fit(trials, 1, trial_axis=0, unit_axis=2)
    other = bs.fit(trials.transpose(1, 2, 0), 1, trial_axis=2, unit_axis=1)
    assert (one.dependence.kind, one.dependence.n_blocks) == ("grouped", 30)
    np.testing.assert_array_equal(one.standard_errors, other.standard_errors)
    assert "stimulus" in one.summary()


@pytest.mark.parametrize("sizes", [[300, 300], [67] * 8 + [64], [556] + [4] * 11])
def test_too_few_groups_for_an_error_bar_are_a_question(sizes):
    groups, settings = np.repeat(range(len(sizes)), sizes), {"architecture": "ising"}
    with pytest.raises(bs.AmbiguousRowsError, match=f"There are {len(sizes)} groups"):
        bs.fit(ROWS, groups=groups, **settings)
    kinds = bs.fit(ROWS, groups=groups, dependence="independent", **settings)
    clusters = bs.fit(ROWS, groups=groups, dependence="grouped", **settings)
    assert np.isfinite(kinds.standard_errors).all()
    assert np.isnan(clusters.standard_errors).all()
    assert np.isnan(bs.score(kinds, ROWS, groups=groups).standard_error)
