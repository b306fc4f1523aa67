import os
from pathlib import Path

import naive
import numpy as np
import pytest

import boltzscape as bs
from boltzscape.learning.loop import Watch
from boltzscape.learning.sampled import train_ising
from boltzscape.sampling.ais import ais


def sparse_rows(n):
    W = bs.Machine.random(5, 0, 1.0, "ising", seed=0).W
    return bs.sample(bs.Machine(np.empty((5, 0)), W, f=np.full(5, -0.6)), n, seed=0)


@pytest.mark.parametrize("fields", [True, False])
@pytest.mark.parametrize(("missing", "penalty"), [(0, 0), (0, 60), (0.3, 5)])
def test_ends_where_the_exact_penalised_gradient_vanishes(fields, missing, penalty):
    spins = sparse_rows(300)
    spins[np.random.default_rng(0).random(spins.shape) < missing] = 0
    machine = train_ising(spins, fields, penalty, n_steps=1000).model
    assert (machine.f is not None) == fields
    rows = np.where(spins, spins, np.nan)
    gradient, _ = naive.gradient_and_hessian(machine, rows)
    assert np.abs(gradient + naive.prior_slope(machine, rows, penalty) / 300).max() < 0.012


def test_constant_and_unseen_columns_stay_finite():
    spins = sparse_rows(200)
    spins[:, 0], spins[:, 1] = -1, 0
    machine = train_ising(spins, n_steps=200).model
    assert (bs.sample(machine, 1000, seed=0)[:, 0] == -1).mean() > 0.99


def test_resumes_after_an_interruption(tmp_path):
    spins, path = sparse_rows(100), tmp_path / "run"
    spins[::3, 2] = 0

    def interrupt(epoch, _):
        if epoch == 20:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        train_ising(spins, n_steps=50, watch=Watch(interrupt, path, seconds=0))
    resumed = train_ising(spins, n_steps=50, watch=Watch(lambda epoch, _: epoch, path))
    assert resumed.model == train_ising(spins, n_steps=50).model
    assert np.nanmin(resumed.history) == 20


@pytest.mark.parametrize("spins", [2 * np.eye(3), np.ones((0, 3), np.int8), np.ones(3, np.int8)])
def test_other_codings_are_refused(spins):
    with pytest.raises(bs.InputError, match="row"):
        train_ising(spins)


@pytest.mark.skipif("BOLTZSCAPE_DATA" not in os.environ, reason="BOLTZSCAPE_DATA is not set")
def test_all_retinal_cells():
    from scipy.io import loadmat

    spikes = loadmat(Path(os.environ["BOLTZSCAPE_DATA"]) / "retina.mat")["bint"].transpose(0, 2, 1)
    train, test = (
        2 * part.reshape(-1, 160).astype(np.int8) - 1 for part in np.split(spikes, [240])
    )
    machine = train_ising(train, penalty=1.0, n_steps=500).model
    found = ais(machine, train)
    log_masses = ((test @ machine.W / 2 + machine.f) * test).sum(axis=1)
    assert found.doubt is None
    assert -18.7 < log_masses.mean() - found.log_z < -18  # Independent cells give −23.03.
