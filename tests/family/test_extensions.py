import itertools
from math import comb

import naive
import numpy as np
import pytest
from scipy.special import logsumexp
from scipy.stats import norm

import boltzscape as bs
from boltzscape.io.models import load_model, save_model
from boltzscape.learning.third_order import learn_third_order
from boltzscape.models.harmonium import Harmonium, harmonium_log_partition, harmonium_log_prob
from boltzscape.models.third_order import ThirdOrder, ThirdOrderLikelihood
from boltzscape.models.units import BINARY, GAUSSIAN, Units
from boltzscape.patterns import as_spins, count_patterns
from boltzscape.sampling.gibbs import gibbs
from boltzscape.studies.lecture.contrastive import bars_and_stripes, exact_contrast

ROWS = np.array([[1, 1, -1, 1], [np.nan] * 4, [1, np.nan, -1, -1], [1, 1, -1, 1], [-1, 1, 1, 1]])
UNITS = [BINARY, GAUSSIAN, Units("rate", 3)]


def third_order(n_hidden=2, size=0.4):
    model = ThirdOrder.extending(bs.Machine.random(4, n_hidden, 1.0, "full", True, seed=0))
    return model.with_parameters(np.random.default_rng(0).normal(0, size, len(model.parameters)))


def plain_log_prob(model, rows):
    v, h, logs = naive.joint(model.pairwise)
    for triple, weight in zip(model.triples, model.weights, strict=True):
        logs = logs + weight * np.hstack([v, h])[:, triple].prod(axis=1)
    return np.array([logsumexp(logs[naive.agrees(v, row)]) for row in rows]) - logsumexp(logs)


@pytest.mark.parametrize("n_hidden", [0, 2])
@pytest.mark.parametrize("size", [0.4, 300])
def test_third_order_likelihood(n_hidden, size):
    model = third_order(n_hidden, size)
    assert model.log_prob(ROWS) == pytest.approx(plain_log_prob(model, ROWS), abs=1e-9)


def test_third_order_gradient_by_finite_differences():
    model = third_order()
    theta, likelihood = (
        model.parameters,
        ThirdOrderLikelihood(model, count_patterns(as_spins(ROWS))),
    )

    def value(theta):
        return plain_log_prob(model.with_parameters(theta), ROWS).mean()

    slopes = [(value(theta + d) - value(theta - d)) / 2e-5 for d in 1e-5 * np.eye(len(theta))]
    found, gradient = likelihood.value_and_gradient(theta)
    assert found == pytest.approx(value(theta)) and gradient == pytest.approx(slopes, abs=1e-7)


def test_third_order_draws():
    model, states = third_order(), naive.states(4)
    counts = (model.sample(40_000, seed=0)[:, None] == states).all(axis=2).sum(axis=0)
    expected = 40_000 * np.exp(plain_log_prob(model, states))
    assert (abs(counts - expected) < 5 * np.sqrt(1 + expected)).all()


def test_parity_needs_the_triple():
    even = np.tile([[0, 0, 0], [0, 1, 1], [1, 0, 1], [1, 1, 0]], (100, 1))
    pairwise = bs.Machine.random(3, 0, 1.0, "ising", True, seed=0)
    for start, p in [
        (ThirdOrder.extending(pairwise), 1 / 4),
        (ThirdOrder(pairwise, [], []), 1 / 8),
    ]:
        model, status = learn_third_order(start, even)
        assert status == "converged"
        assert np.exp(model.log_prob(even)) == pytest.approx(p, abs=0.002)


@pytest.mark.parametrize("model", [third_order(), ThirdOrder(bs.Machine.random(seed=0), [], [])])
def test_third_order_saves_and_loads(model, tmp_path):
    save_model(tmp_path / "model", model)
    assert load_model(tmp_path / "model") == model != model.with_parameters(model.parameters + 1)


@pytest.mark.parametrize(
    ("triples", "weights"),
    [
        ([[0, 1, 1]], [1]),
        ([[0, 1, 12]], [1]),
        ([[0, 1, 2.5]], [1]),
        ([[0, 1]], [1]),
        ([[0, 1, 2]], [np.nan]),
        ([[0, 1, 2]], [1, 2]),
        ([[0, 1, 2], [2, 1, 0]], [1, 2]),
    ],
)
def test_bad_triples_are_refused(triples, weights):
    with pytest.raises(bs.InputError):
        ThirdOrder(bs.Machine.random(seed=0), triples, weights)


def quadrature(units, n):
    """A layer's states, and their measures; a Gaussian layer is laid on a grid."""
    if units.kind == "gaussian":
        values = np.arange(-9, 9, 0.6)
        measure = 0.6 * norm.pdf(values)
    else:
        values = np.arange(units.copies + 1)
        measure = np.array([comb(units.copies, k) for k in values])
    picks = np.array(list(itertools.product(range(len(values)), repeat=n)))
    return values[picks], measure[picks].prod(axis=1)


@pytest.mark.parametrize(("visible", "hidden"), list(itertools.product(UNITS, repeat=2)))
@pytest.mark.parametrize("shape", [(2, 1), (1, 2)])
def test_harmonium_likelihood_by_quadrature(visible, hidden, shape):
    rng = np.random.default_rng(0)
    W, a, b = (rng.uniform(-0.4, 0.4, size) for size in (shape, *shape))
    model = Harmonium(W, a, b, visible, hidden)
    (v, m_v), (h, m_h) = quadrature(visible, shape[0]), quadrature(hidden, shape[1])
    masses = m_v * (np.exp(v @ W @ h.T + (v @ a)[:, None] + h @ b) @ m_h)
    cell = 0.6 ** shape[0] if visible == GAUSSIAN else 1
    assert harmonium_log_partition(model) == pytest.approx(np.log(masses.sum()), abs=1e-8)
    assert np.allclose(cell * np.exp(harmonium_log_prob(model, v)), masses / masses.sum())


def test_sums_that_cannot_be_done_are_refused():
    with pytest.raises(bs.TooLargeError):
        harmonium_log_partition(Harmonium(np.zeros((2, 25)), np.zeros(2), np.zeros(25), GAUSSIAN))
    with pytest.raises(bs.TooLargeError):
        ThirdOrder.extending(bs.Machine.random(1000, 2, seed=0))
    with pytest.raises(bs.InputError, match="infinite"):
        harmonium_log_partition(Harmonium(np.ones((2, 2)), [0, 0], [0, 0], GAUSSIAN, GAUSSIAN))


def test_bars_and_stripes_has_the_published_bound():
    _, counts = np.unique(bars_and_stripes(3), axis=0, return_counts=True)
    assert counts @ np.log(counts / 16) == pytest.approx(-41.59, abs=0.005)


def test_exact_contrast_is_the_mean_of_cd_and_tends_to_the_gradient():
    machine, rng = bs.Machine.random(4, 2, 2.0, fields=True, seed=0), np.random.default_rng(0)
    model, rows = Harmonium.from_machine(machine), bars_and_stripes(2)
    many = np.tile(rows, (20_000, 1))
    v, _, h, _ = gibbs(model.layers, BINARY.draw(model.encode(many), rng), 2, rng)
    sampled = (many.T @ model.encode(many) - v.T @ h) / len(many)
    assert exact_contrast(model, rows, 2) == pytest.approx(sampled, abs=0.005)
    J, f, b = np.split(naive.gradient_and_hessian(machine, 2 * rows - 1)[0], [8, 12])
    assert exact_contrast(model, rows, 2**40) == pytest.approx(
        (J.reshape(4, 2) + f[:, None] + b) / 4
    )
