"""Coverage and model choice, on a few replicates. benchmarks/calibration.py runs many more."""

import runpy
from pathlib import Path

import numpy as np
import pytest

import boltzscape as bs

STUDY = runpy.run_path(str(Path(__file__).parents[2] / "benchmarks/calibration.py"))
Case, ISING = STUDY["Case"], STUDY["ISING"]


@pytest.mark.parametrize(
    "case",
    [
        Case("bursts", 2000, g=1, active=0.1, **ISING),
        Case("bursts", 3000, n_hidden=1, active=0.1, n_visible=8),
        Case("independent", 2000, g=1, active=0.05, **ISING),
        Case("independent", 1000, g=0.3, edges=3, **ISING),
        Case("independent", 2000, "srbm", 1, n_visible=8),
    ],
    ids=lambda case: " ".join(case.cells()),
)
def test_intervals_cover_without_being_wide_whether_or_not_the_model_is_right(case):
    """So few teachers can show only a coverage that is two standard errors short of 92%."""
    couplings, fields, every, width, *_ = STUDY["coverage"](case, 16, 0)
    for mean, error in (map(float, cell.split("±")) for cell in (couplings, fields, every)):
        assert mean + 2 * error > 92
    assert float(width) < 1.6


def test_the_weak_edges_of_a_sparse_network_are_covered():
    couplings = STUDY["coverage"](Case("independent", 300, g=0.15, edges=3, **ISING), 50, 0)[0]
    assert float(couplings.split()[0]) > 88  # Two standard errors short of 92%.


def covered(teacher, fit, errors):
    misses = np.abs(bs.match(teacher, fit.machine).parameters - fit.machine.parameters)
    return (misses <= 1.96 * errors)[np.isfinite(errors)]


def teachers(count, *size, **settings):
    return [bs.Machine.random(*size, fields=True, seed=100 + k, **settings) for k in range(count)]


@pytest.mark.parametrize("architecture", ["rbm", "ising"])
def test_intervals_cover_at_200_rows(architecture):
    hits = []
    for seed, teacher in enumerate(teachers(25, 8, 2, 2.0, architecture=architecture)):
        fit = bs.fit(bs.sample(teacher, 200, seed=seed), teacher.n_hidden, architecture)
        hits += list(covered(teacher, fit, fit.standard_errors))
    assert 0.90 <= np.mean(hits) <= 0.98


def test_intervals_cover_on_metropolis_rows_where_textbook_ones_do_not():
    hits, textbook = [], []
    for seed, teacher in enumerate(teachers(12, 8, 2, 1.5)):
        rows = bs.sample(teacher, 50_000, "metropolis", seed)
        fit = bs.fit(rows, 2)
        assert fit.dependence.kind == "series"
        hits += list(covered(teacher, fit, fit.standard_errors))
        naive = bs.fit(rows, 2, penalty=fit.penalty, dependence="independent", n_starts=2)
        textbook += list(covered(teacher, naive, naive.standard_errors))
    assert 0.90 <= np.mean(hits) <= 0.98
    assert np.mean(textbook) < 0.7


@pytest.mark.parametrize(("method", "n_rows"), [("exact", 5000), ("metropolis", 100_000)])
def test_the_number_of_hidden_units_is_found(method, n_rows):
    right = [
        bs.fit(bs.sample(teacher, n_rows, method, seed)).n_hidden == n_hidden
        for n_hidden in (1, 2)
        for seed, teacher in enumerate(teachers(4, 8, n_hidden, 1.8))
    ]
    assert np.mean(right) >= 0.85


def test_a_short_sheet_sorted_by_a_minority_is_questioned_and_then_fitted_right():
    right = []
    for seed in range(14):
        rng = np.random.default_rng(seed)
        group = np.where(np.arange(300) < 45, 1, -1)[:, None]
        rows = rng.random((300, 8)) < 0.5 + 0.27 * group * rng.choice([-1, 1], 8)
        with pytest.raises(bs.AmbiguousRowsError):
            bs.fit(rows)
        right.append(bs.fit(rows, dependence="independent").n_hidden == 1)
    assert np.mean(right) >= 0.85
