"""`fit` on five public data sets, with its default settings but for the model's size.

Each study gives one row. Test rows are used only for the final score and the final checks.
"""

from typing import Any

import numpy as np
import pandas as pd

from boltzscape.aliases import Array
from boltzscape.errors import InputError
from boltzscape.fitting.checks import Checks
from boltzscape.fitting.fit import fit
from boltzscape.fitting.score import score
from boltzscape.io.options import ReadOptions
from boltzscape.io.samples import load_samples
from boltzscape.patterns import count_patterns
from boltzscape.studies.task import Task

MOST_PAIRS = 20_000  # Past this many, a table keeps the correlations of a random set of pairs.


def nltcs(task: Task) -> pd.DataFrame:
    return _study(task, _spins(task, "nltcs.train.data"), _spins(task, "nltcs.test.data"))


def mushrooms(task: Task) -> pd.DataFrame:
    return _study(task, _spins(task, "mushrooms.train.data"), _spins(task, "mushrooms.test.data"))


def mnist(task: Task) -> pd.DataFrame:
    pixels = {"unit_axis": (1, 2), "threshold": 127.5}
    train, test = (_spins(task, "mnist.npz", variable=x, **pixels) for x in ("x_train", "x_test"))
    return _study(task, train, test)


def retina(task: Task) -> pd.DataFrame:
    """The first repeats of the movie to train on, and the others to test."""
    reading = ReadOptions.of({"variable": "bint", "unit_axis": 1, "trial_axis": 0})
    samples = load_samples(task.files["retina.mat"], reading)
    repeats: Any = samples.groups
    first = repeats < task.settings["train_repeats"]
    if first.all():
        raise InputError("train_repeats must leave some of the retina's repeats to test on.")
    return _study(
        task, samples.spins[first], samples.spins[~first], repeats[first], repeats[~first]
    )


def supreme_court(task: Task) -> pd.DataFrame:
    """Scored on the votes that it was fitted to, as the published value is."""
    votes = _spins(task, "scotus.dat")
    return _study(task, votes, votes)


def _spins(task: Task, file: str, **options: Any) -> Array:
    return load_samples(task.files[file], ReadOptions.of(options)).spins


def _study(
    task: Task, train: Array, test: Array, groups: Any = None, test_groups: Any = None
) -> pd.DataFrame:
    settings, kept = task.settings, slice(task.settings["max_rows"])
    train, groups = train[kept], None if groups is None else groups[kept]
    model = {name: settings[name] for name in ("n_hidden", "architecture", "penalty")}
    fitted = fit(train, seed=task.rng("fit"), groups=groups, progress=False, **model)
    baseline = fit(train, 0, seed=task.rng("baseline"), groups=groups, progress=False)
    tested = score(fitted, test, groups=test_groups, progress=False)
    machine = fitted.machine
    data, drawn, *_ = Checks.of(machine, count_patterns(test), task.rng("draws"))
    pairs = task.rng("pairs").permutation(len(data.correlations))[:MOST_PAIRS]
    row = {
        "architecture": fitted.architecture,
        "n_visible": machine.n_visible,
        "n_hidden": machine.n_hidden,
        "n_train": len(train),
        "n_test": len(test),
        "penalty": fitted.penalty,
        "dependence": fitted.dependence.kind,
        "verdict": fitted.verdict,
        "explanation": fitted.explanation,
        "train_log_likelihood": fitted.log_likelihood,
        "test_log_likelihood": tested.mean,
        "test_standard_error": tested.standard_error,
        "independent_log_likelihood": score(baseline, test, progress=False).mean,
        "couplings": np.ravel(machine.J if machine.n_hidden else machine.block("W")),
        "data_correlations": data.correlations[pairs],
        "model_correlations": drawn.correlations[pairs],
        "data_active": data.active,
        "model_active": drawn.active,
    }
    return pd.DataFrame([row])
