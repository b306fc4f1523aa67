"""A run that is stopped and started again ends where an unbroken one does."""

import subprocess
import sys

import numpy as np
import pytest

from boltzscape.deep.autoencoder import Autoencoder
from boltzscape.deep.stack import pretrain
from boltzscape.deep.tuning import Tuning
from boltzscape.errors import InputError
from boltzscape.io.models import load_model
from boltzscape.learning.estimators.contrastive import METHODS, Estimator
from boltzscape.learning.loop import Watch
from boltzscape.learning.minibatch import Training, start_harmonium, train_harmonium

ROWS = np.random.default_rng(0).integers(2, size=(40, 6)).astype(float)


def stopped_and_resumed(run, path, stop):
    """The result of `run(watch)` after a first try that ends in its `stop`th callback."""
    calls = []

    def callback(epoch, model):
        calls.append(epoch)
        if len(calls) == stop:
            raise KeyboardInterrupt
        return epoch**2

    with pytest.raises(KeyboardInterrupt):
        run(Watch(callback, path, seconds=0))
    return run(Watch(callback, path, seconds=0)), calls


@pytest.mark.parametrize("method", METHODS)
def test_an_rbm_resumes_with_its_chains_and_imputed_cells(tmp_path, method):
    rows = np.where(np.eye(40, 6), np.nan, ROWS)
    plan = Training(5, 16, Estimator(method, n_chains=7, n_rungs=3))

    def run(watch):
        return train_harmonium(start_harmonium(rows, 3, seed=0), rows, plan, watch=watch)

    resumed, calls = stopped_and_resumed(run, tmp_path / "state", stop=3)
    assert calls == [1, 2, 3, 3, 4, 5]
    assert resumed.history.tolist() == [1, 4, 9, 16, 25]
    assert resumed.model.to_machine() == run(None).model.to_machine()


def test_a_stack_resumes_in_its_second_layer(tmp_path):
    def run(watch):
        return pretrain(ROWS, [5, 4, 2], training=Training(3, 16), watch=watch)

    resumed, calls = stopped_and_resumed(run, tmp_path / "state", stop=5)
    assert calls == [1, 2, 3, 1, 2, 2, 3, 1, 2, 3]
    np.testing.assert_array_equal(resumed.encode(ROWS), run(None).encode(ROWS))


SCRIPT = """
import os, sys
import numpy as np
from boltzscape.deep.autoencoder import Autoencoder
from boltzscape.deep.tuning import Tuning
from boltzscape.learning.loop import Watch

rows = np.random.default_rng(0).integers(2, size=(40, 6))
watch = Watch(lambda epoch, model: epoch == 4 and os._exit(9), sys.argv[1], seconds=0)
Autoencoder.random([6, 4, 2], seed=0).fine_tune(rows, Tuning(6, 16, dropout=0.2), watch=watch)
"""


def test_fine_tuning_resumes_after_its_process_dies(tmp_path):
    path, epochs = tmp_path / "state", []
    assert subprocess.run([sys.executable, "-c", SCRIPT, path], check=False).returncode == 9
    start, plan = Autoencoder.random([6, 4, 2], seed=0), Tuning(6, 16, dropout=0.2)
    resumed = start.fine_tune(ROWS, plan, watch=Watch(lambda k, _: epochs.append(k), path)).model
    assert epochs == [4, 5, 6]
    unbroken = start.fine_tune(ROWS, plan).model
    np.testing.assert_array_equal(resumed.reconstruct(ROWS), unbroken.reconstruct(ROWS))


def test_another_runs_file_is_neither_used_nor_overwritten(tmp_path):
    path, start = tmp_path / "state", Autoencoder.random([6, 2], seed=0)
    watch = Watch(checkpoint=path)
    start.fine_tune(ROWS, Tuning(2), watch=watch)
    content = path.read_bytes()
    for model, rows, plan, seed in [
        (start, 1 - ROWS, Tuning(2), 0),
        (start, ROWS, Tuning(3), 0),
        (start, ROWS, Tuning(2), 1),
        (Autoencoder.random([6, 2], seed=1), ROWS, Tuning(2), 0),
    ]:
        with pytest.raises(InputError, match="not a checkpoint of this run"):
            model.fine_tune(rows, plan, seed, watch)
    assert path.read_bytes() == content
    with pytest.raises(InputError, match="not a saved model"):
        load_model(path)
    path.write_bytes(content[:100])
    with pytest.raises(InputError, match=r"damaged.*Delete it"):
        start.fine_tune(ROWS, Tuning(2), watch=watch)
