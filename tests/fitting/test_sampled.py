"""Sampled gradients climb the same objective, and a model past the exact limit says so."""

import numpy as np
import pytest

import boltzscape as bs

ROWS = bs.sample(bs.Machine(np.full((6, 1), 0.6), f=np.full(6, -0.4), b=[0.3]), 500, seed=0)


@pytest.mark.parametrize(
    ("method", "architecture", "fields"),
    [
        ("cd", "rbm", True),
        ("pcd", "rbm", False),
        ("tempering", "rbm", True),
        ("pcd", "ising", True),
    ],
)
def test_a_sampled_fit_ends_near_the_exact_one_under_the_same_prior(method, architecture, fields):
    exact, fit = (bs.fit(ROWS, 1, architecture, fields, 60, each) for each in ("exact", method))
    assert fit.machine.layout == exact.machine.layout
    np.testing.assert_allclose(fit.machine.parameters, exact.machine.parameters, atol=0.03)
    assert fit.log_likelihood == pytest.approx(bs.log_prob(fit.machine, ROWS).mean())
    assert architecture == "ising" or np.isnan(fit.standard_errors).all()


def test_an_ising_chain_past_the_exact_limit():
    """An open chain's bonds are independent, so its likelihood is known."""
    rng, n, coupling = np.random.default_rng(0), 34, 0.5
    bonds = np.where(rng.uniform(-1, 1, (3000, n)) < np.tanh(coupling), 1, -1)
    bonds[:, 0] = rng.choice([-1, 1], len(bonds))
    rows = bonds.cumprod(axis=1)
    truth = (
        coupling * bonds[:, 1:].sum(axis=1) - (n - 1) * np.log(2 * np.cosh(coupling)) - np.log(2)
    )
    teacher = bs.Machine(np.empty((n, 0)), coupling * (np.eye(n, k=1) + np.eye(n, k=-1)))
    scored = bs.score(teacher, rows)
    assert "annealed importance sampling" in scored.summary()
    assert abs(scored.mean - truth.mean()) < 4 * scored.normaliser.standard_error
    drawn = bs.sample(teacher, 2000, seed=rng)
    assert (drawn[:, 1:] * drawn[:, :-1]).mean() == pytest.approx(np.tanh(coupling), abs=0.02)

    fit = bs.fit(rows, architecture="ising", method="pcd")
    assert (fit.verdict, fit.normaliser.method) == ("unchecked", "ais")
    assert bs.rms_error(fit.machine, teacher) < 0.04
    assert fit.log_likelihood == pytest.approx(truth.mean(), abs=0.3)
