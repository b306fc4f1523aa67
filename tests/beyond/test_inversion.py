"""The closed-form inversions, against enumeration and their defining equations."""

import itertools

import naive
import numpy as np
import pytest
from scipy.special import softmax

from boltzscape.errors import InputError
from boltzscape.learning.inversion import METHODS, invert_ising, invert_moments
from boltzscape.models.machine import Machine
from boltzscape.sampling.samplers import sample


def ising(n, size, field_size=0.4, seed=0):
    rng = np.random.default_rng(seed)
    W = np.triu(rng.normal(0, size, (n, n)), 1)
    return Machine(np.zeros((n, 0)), W + W.T, f=rng.normal(0, field_size, n))


def moments(machine):
    v, _, log_weight = naive.joint(machine)
    return naive.mean_and_covariance(v, log_weight)


@pytest.mark.parametrize("method", ["independent_pair", "sessak_monasson"])
def test_pair_methods_are_exact_for_two_spins(method):
    teacher = ising(2, 2.0, 0.8)
    found = invert_moments(*moments(teacher), method)
    assert found.parameters == pytest.approx(teacher.parameters, abs=1e-10)


@pytest.mark.parametrize(
    ("method", "order"),
    [("mean_field", 2), ("independent_pair", 2), ("tap", 3), ("sessak_monasson", 4)],
)
def test_errors_vanish_at_the_expected_order(method, order):
    errors = []
    for size in (0.004, 0.002):
        teacher = ising(5, size)
        found = invert_moments(*moments(teacher), method)
        errors.append([np.linalg.norm(found.block(k) - teacher.block(k)) for k in "Wf"])
    assert np.log2(np.divide(*errors)) == pytest.approx([order, order], abs=0.1)


def test_tap_solves_its_equations():
    m, C = moments(ising(5, 0.2))
    found, inverse = invert_moments(m, C, "tap"), np.linalg.inv(C)
    W = found.W
    for i, j in itertools.combinations(range(5), 2):
        assert inverse[i, j] == pytest.approx(-W[i, j] - 2 * W[i, j] ** 2 * m[i] * m[j])
    for i in range(5):
        cavity = sum(W[i, j] * m[j] - m[i] * W[i, j] ** 2 * (1 - m[j] ** 2) for j in range(5))
        assert np.tanh(found.f[i] + cavity) == pytest.approx(m[i])


def test_tap_takes_the_vertex_where_it_has_no_root():
    m, C = moments(Machine(np.zeros((2, 0)), [[0, -1], [-1, 0]], f=[2, 2]))
    assert 8 * m[0] * m[1] * np.linalg.inv(C)[0, 1] > 1
    assert invert_moments(m, C, "tap").W[0, 1] == pytest.approx(-1 / (4 * m[0] * m[1]))


def test_tap_is_mean_field_without_magnetisation():
    m, C = moments(ising(5, 0.4, field_size=0))
    expected = -np.linalg.inv(C) * (1 - np.eye(5))
    for method in ("tap", "mean_field"):
        assert np.allclose(invert_moments(m, C, method).W, expected)


def test_independent_pairs_match_each_marginal():
    teacher = ising(4, 0.5)
    v, _, log_weight = naive.joint(teacher)
    found = invert_moments(*moments(teacher), "independent_pair")
    for i, j in itertools.combinations(range(4), 2):
        expected = sum(
            a * b * np.log(softmax(log_weight)[(v[:, i] == a) & (v[:, j] == b)].sum()) / 4
            for a, b in naive.states(2)
        )
        assert found.W[i, j] == pytest.approx(expected)


def test_sessak_monasson_is_minus_the_gradient_of_its_entropy():
    n, pairs = 4, list(itertools.combinations(range(4), 2))

    def entropy(x):
        m, M = x[-n:], np.eye(n)
        singles = [-sum(p * np.log(p) for p in ((1 + mi) / 2, (1 - mi) / 2)) for mi in m]
        total = sum(singles)
        for (i, j), product in zip(pairs, x, strict=False):
            p = [(1 + a * m[i] + b * m[j] + a * b * product) / 4 for a, b in naive.states(2)]
            M[i, j] = M[j, i] = (product - m[i] * m[j]) / np.sqrt((1 - m[i] ** 2) * (1 - m[j] ** 2))
            total += -np.dot(p, np.log(p)) - singles[i] - singles[j] - np.log(1 - M[i, j] ** 2) / 2
        return total + np.log(np.linalg.det(M)) / 2

    m, C = moments(ising(n, 0.4))
    x = np.array([*(C[i, j] + m[i] * m[j] for i, j in pairs), *m])
    slopes = [(entropy(x - step) - entropy(x + step)) / 2e-6 for step in 1e-6 * np.eye(len(x))]
    assert invert_moments(m, C, "sessak_monasson").parameters == pytest.approx(slopes, abs=1e-7)


@pytest.mark.parametrize("method", METHODS)
def test_rows_give_their_moments_in_any_coding(method):
    rows = sample(ising(5, 0.2), 10_000, seed=0)
    expected = invert_moments(rows.mean(axis=0), np.cov(rows.T, bias=True), method)
    for coded in (rows, rows > 0, (rows + 1) / 2):
        assert invert_ising(coded, method, 0).parameters == pytest.approx(expected.parameters)
    padded = np.vstack([rows, naive.states(5)])
    assert np.allclose(invert_ising(rows, method, 32).W, invert_ising(padded, method, 0).W)


@pytest.mark.parametrize("method", METHODS)
def test_degenerate_columns_are_finite_by_default_and_named_without_a_pseudocount(method):
    rows = sample(ising(3, 0.2), 500, seed=0)
    for extra, cause in [(np.ones(500), "Unit 3 .* constant"), (rows[:, 0], "[03] .*from 0")]:
        data = np.column_stack([rows, extra])
        assert np.isfinite(invert_ising(data, method).parameters).all()
        with pytest.raises(InputError, match=cause):
            invert_ising(data, method, pseudocount=0)


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: invert_ising([[1, 0], [0, 1]], "bethe"), "`method` must be one of"),
        (lambda: invert_ising([[1, np.nan], [0, 1]]), "missing cells"),
        (lambda: invert_ising(np.zeros((0, 3))), "at least one row"),
        (lambda: invert_ising([[1, 0]], pseudocount=-1), "pseudocount"),
        (lambda: invert_moments([0, 0], np.eye(3)), "shape"),
        (lambda: invert_moments([0.5, 0.5], np.eye(2) / 4), "Code the spins as ±1"),
        (lambda: invert_moments([0, np.nan], np.eye(2)), "finite"),
    ],
)
def test_mistakes_are_named(call, cause):
    with pytest.raises(InputError, match=cause):
        call()
