import naive
import numpy as np
import pytest
from scipy.special import logsumexp
from scipy.stats import binom

import boltzscape as bs
from boltzscape import compiled
from boltzscape.sampling.ais import ais
from boltzscape.sampling.bridges import bridge_to, draw_base, log_base_partition


def ferromagnet(n, coupling, field):
    ups = np.arange(n + 1)
    total = 2 * ups - n
    logs = binom.logpmf(ups, n, 0.5) + coupling / n * (total**2 - n) / 2 + field * total
    machine = bs.Machine(np.empty((n, 0)), coupling / n * (1 - np.eye(n)), f=np.full(n, field))
    return machine, logsumexp(logs) + n * np.log(2)


@pytest.mark.parametrize("architecture", ["rbm", "srbm", "full", "ising"])
@pytest.mark.parametrize("fields", [False, True])
@pytest.mark.parametrize("with_rows", [False, True])
def test_estimate_is_within_its_error(architecture, fields, with_rows):
    machine = bs.Machine.random(7, 4, 3.0, architecture, fields)
    rows = bs.sample(machine, 50).astype(float)
    rows[:, 0] = rows[3] = np.nan
    found = ais(machine, rows if with_rows else None)
    assert found.doubt is None and 0 < found.standard_error <= 0.05
    assert abs(found.log_z - naive.log_partition(machine)) < 4 * found.standard_error


@pytest.mark.parametrize("architecture", ["rbm", "full"])
def test_weights_are_unbiased_however_short_the_bridge(architecture):
    machine, rng = bs.Machine.random(3, 2, 1.5, architecture, True), np.random.default_rng(0)
    base = rng.normal(0, 0.5, 5)
    gains = bridge_to(machine).cross(
        base, draw_base(base, 200_000, rng), np.array([0, 0.4, 1]), rng
    )
    ratios = np.exp(gains + log_base_partition(base) - naive.log_partition(machine))
    assert abs(ratios.mean() - 1) < 4 * ratios.std() / len(ratios) ** 0.5 < 0.03


def test_errors_have_the_reported_size():
    machine = bs.Machine.random(8, 0, 4.0, "ising", True)
    runs = [ais(machine, max_steps=60, scouts=False, seed=seed) for seed in range(100)]
    z = [(run.log_z - naive.log_partition(machine)) / run.standard_error for run in runs]
    assert abs(np.mean(z)) < 0.4 and 0.75 < np.std(z) < 1.3


@pytest.mark.parametrize("field", [0.0, 0.001, 0.05])
def test_finds_a_mode_that_the_rows_lack(field):
    machine, exact = ferromagnet(80, 2.0, field)
    found = ais(machine, -np.ones(80))
    assert found.doubt is None
    assert abs(found.log_z - exact) < 4 * found.standard_error
    if field:
        assert ais(machine, -np.ones(80), scouts=False).log_z < exact - 0.6


def test_doubts_a_run_that_is_too_short():
    found = ais(bs.Machine.random(60, 0, 60.0, "ising"), max_steps=20)
    assert "too low" in found.doubt


def test_independent_spins_have_no_error():
    found = ais(bs.Machine(np.zeros((40, 35))))
    assert found.log_z == pytest.approx(75 * np.log(2)) and found.doubt is None


def test_threads_do_not_change_the_result(monkeypatch):
    machine, results = bs.Machine.random(70, 0, 3.0, "ising", True), []
    for count in (1, 2):
        monkeypatch.setattr(compiled, "thread_count", lambda count=count: count)
        results.append(ais(machine, n_chains=1000, max_steps=20))
    assert results[0] == results[1]


@pytest.mark.parametrize(
    "bad", [{"n_chains": 2}, {"max_steps": 3}, {"tolerance": -1}, {"rows": np.ones((2, 3))}]
)
def test_bad_settings_are_refused(bad):
    with pytest.raises(bs.InputError, match=next(iter(bad))):
        ais(bs.Machine.random(), **bad)
