import naive
import numpy as np
import pytest

import boltzscape as bs
from boltzscape.analysis.fisher import row_statistics, visible_distribution
from boltzscape.analysis.matching import relabelled
from boltzscape.analysis.measures import weight_divergence
from boltzscape.analysis.surface import likelihood_slice, spectrum, sphere
from boltzscape.exact.likelihood import Likelihood
from boltzscape.patterns import count_patterns


@pytest.mark.parametrize("seed", range(10))
def test_matching_equals_exhaustive_search(seed):
    one, other = (bs.Machine.random(5, 1 + seed % 4, seed=seed + k) for k in (0, 100))
    assert bs.rms_error(one, other) == pytest.approx(naive.rms_error(one.J, other.J))


def test_relabelling_keeps_the_distribution_and_matching_undoes_it():
    machine = bs.Machine.random(4, 3, 2, "full", fields=True, seed=0)
    other = relabelled(machine, np.array([2, 0, 1]), np.array([-1, 1, -1]))
    rows = naive.states(4)
    np.testing.assert_allclose(naive.log_prob(other, rows), naive.log_prob(machine, rows))
    assert other != machine
    assert bs.match(other, machine) == machine


def test_ising_error_is_over_pairs():
    one, other = (bs.Machine(np.empty((2, 0)), [[0, w], [w, 0]]) for w in (1, 4))
    assert bs.rms_error(one, other) == 3


@pytest.mark.parametrize("architecture", ["rbm", "srbm", "full", "ising"])
def test_fisher_information_is_minus_the_expected_hessian(architecture):
    machine = bs.Machine.random(5, 2, 2, architecture, fields=True, seed=0)
    hessian = Likelihood(machine.layout, visible_distribution(machine)).hessian(machine.parameters)
    np.testing.assert_allclose(bs.fisher_information(machine), -hessian, atol=1e-12)


def test_row_statistics_give_each_rows_score():
    machine, spins = bs.Machine.random(3, 2, fields=True, seed=0), np.int8([[1, 0, -1], [1, 1, -1]])
    for part in (spins, spins[1:]):
        expected = [naive.gradient_and_hessian(machine, [np.where(r, r, np.nan)])[0] for r in part]
        scores = row_statistics(machine, part) - bs.model_moments(machine)
        np.testing.assert_allclose(scores, expected, atol=1e-12)


def test_surface_probes():
    machine = bs.Machine.random(3, 1, seed=0)
    rows, theta = bs.sample(machine, 20, seed=0), machine.parameters
    likelihood = Likelihood(machine.layout, count_patterns(rows))
    values = likelihood_slice(
        likelihood, theta, (0, 2), np.array([0.1, 0.2, 0.3]), np.array([1, 2])
    )
    expected = naive.log_prob(machine.with_parameters([0.3, theta[1], 1]), rows).mean()
    assert values[0, 2] == pytest.approx(expected)
    eigenvalues = np.linalg.eigvalsh(naive.gradient_and_hessian(machine, rows)[1])
    np.testing.assert_allclose(spectrum(likelihood, theta), eigenvalues)
    points = sphere(theta, 2.5, 10, np.random.default_rng(0))
    np.testing.assert_allclose(np.linalg.norm(points - theta, axis=1), 2.5)


def test_information_criteria():
    assert bs.information_criteria(-2.0, 3, 10) == pytest.approx((46, 50, 40 + 3 * np.log(10)))
    assert bs.information_criteria(-2.0, 9, 10).aicc == np.inf


def test_weight_divergence():
    assert weight_divergence(np.random.default_rng(0).normal(0, 2, 100_000), 2) < 1e-3
    assert weight_divergence(np.full(3, 9.0), 1, 2) == pytest.approx(np.log(4 * 4 / 7) / 2)
