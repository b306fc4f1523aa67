"""Every fit says whether its model reproduces the data, beyond what sampling noise explains."""

import numpy as np
import pytest

import boltzscape as bs

TEACHER = bs.Machine.random(8, 0, 1.5, "ising", fields=True, seed=0)


def holed(rows, rng):
    """Whether a cell is missing depends on the first, which never is."""
    lost = rng.random(rows.shape) < np.where(rows[:, :1] > 0, 0.4, 0.05)
    return np.where(lost & (np.arange(rows.shape[1]) > 0), np.nan, rows)


def test_a_right_model_reproduces_whole_gappy_and_dependent_rows():
    rng = np.random.default_rng(0)
    rows, chain = bs.sample(TEACHER, 1500, seed=0), bs.sample(TEACHER, 30_000, "metropolis", 0)
    for data in (rows, holed(rows, rng), chain):
        fit = bs.fit(data, architecture="ising", penalty=1)
        assert fit.agreement.reproduces
        assert "The model reproduces the data" in fit.explanation


@pytest.mark.parametrize("gaps", [False, True])
def test_bursts_show_in_the_number_of_active_units(gaps):
    rng = np.random.default_rng(0)
    rows = 2 * (rng.random((5000, 10)) < np.where(rng.random((5000, 1)) < 0.04, 0.55, 0.05)) - 1
    fit = bs.fit(holed(rows, rng) if gaps else rows, architecture="ising", penalty=1)
    assert [x.family for x in fit.agreement.misfits if x.missed] == ["active"]
    assert "does not reproduce" in fit.explanation


def test_the_same_misfit_is_noise_in_few_rows_and_a_miss_in_many():
    teacher = bs.Machine(np.empty((6, 0)), f=np.full(6, 0.06))
    few, many = (
        bs.fit(bs.sample(teacher, n, seed=0), architecture="ising", fields=False, penalty=1)
        for n in (200, 50_000)
    )
    assert few.agreement.reproduces
    means = many.agreement.misfits[0]
    assert means.missed
    assert means.size == pytest.approx(0.03, abs=0.003)
    assert means.ratio == pytest.approx(0.06 * 50_000**0.5, rel=0.1)


def test_one_missed_correlation_of_five_standard_errors_is_seen():
    W = np.zeros((5, 5))
    W[0, 1] = W[1, 0] = np.arctanh(0.35)
    fit = bs.fit(bs.sample(bs.Machine(np.empty((5, 0)), W), 300, seed=0), 0)
    assert fit.agreement.misfits[1].missed
