"""Gaussian units, rate-coded units and third-order connections, scored exactly."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from boltzscape.aliases import Array
from boltzscape.learning.estimators.contrastive import Estimator
from boltzscape.learning.loop import Watch
from boltzscape.learning.minibatch import Training, start_harmonium, train_harmonium
from boltzscape.learning.optimisers.stochastic import Adam
from boltzscape.learning.third_order import learn_third_order
from boltzscape.models.harmonium import Harmonium, harmonium_log_prob, transposed
from boltzscape.models.machine import Machine
from boltzscape.models.third_order import ThirdOrder
from boltzscape.models.units import Units
from boltzscape.patterns import all_states
from boltzscape.studies.task import Row, Task

_SHOWN, _GRID = 600, 80


def _teacher(case: Mapping[str, Any], rng: np.random.Generator) -> Harmonium:
    """Normal weights, with biases that leave no input when the other layer is at its middle."""
    visible, hidden = (Units(**case[layer]) for layer in ("visible", "hidden"))
    W = rng.normal(0, case["scale"], case["shape"])
    mu, lam = visible.activate(np.zeros(len(W))), hidden.activate(np.zeros(len(W.T)))
    return Harmonium(W, -W @ lam, -mu @ W, visible, hidden)


def _all_states(units: Units, n: int) -> Array:
    return np.indices((1 + units.copies,) * n).reshape(n, -1).T.astype(float)


def _exact_draws(model: Harmonium, n: int, rng: np.random.Generator) -> Array:
    """Draw a discrete layer from its table of probabilities, then the visible units if need be."""
    if model.visible.kind != "gaussian":
        states = _all_states(model.visible, model.n_visible)
        return rng.choice(states, n, p=np.exp(harmonium_log_prob(model, states)))
    return model.visible.draw(model.decode(_exact_draws(transposed(model), n, rng)), rng)


def teachers(task: Task) -> pd.DataFrame:
    """A row for each student, trained on exact draws from a teacher of the same kind.

    Columns:
        independent, teacher, curve: The exact mean log-likelihood of held-out rows: for units with
            no weights, for the teacher, and for the student after each epoch.
        rows, grid, teacher_density, student_density: With two visible units, and for the first
            replicate: some held-out rows, the values along either axis, and P(v) on that square.
    """
    s = task.settings
    runs = [(name, replicate) for name in s["cases"] for replicate in range(s["replicates"])]
    return pd.DataFrame([_student(task, *run) for run in task.progress(runs)])


def _student(task: Task, name: str, replicate: int) -> Row:
    s, rng = task.settings, task.rng(name, replicate)
    teacher = _teacher(s["cases"][name], rng)
    train, test = (_exact_draws(teacher, s["n_samples"], rng) for _ in range(2))

    def score(_: int, model: Harmonium) -> float:
        return harmonium_log_prob(model, test).mean()

    shape = teacher.n_hidden, teacher.visible, teacher.hidden
    plan = Training(s["epochs"], 100, Estimator(s["method"]), Adam(s["rate"]))
    start = start_harmonium(train, *shape, scale=0.1, seed=rng)
    student, curve = train_harmonium(start, train, plan, rng, Watch(score, progress=iter))
    row = {
        "case": name,
        "replicate": replicate,
        "independent": score(0, start_harmonium(train, *shape, scale=0)),
        "teacher": score(0, teacher),
        "curve": curve,
    }
    if replicate or teacher.n_visible != 2:
        return row
    grid = np.arange(1.0 + teacher.visible.copies)
    if teacher.visible.kind == "gaussian":
        grid = np.linspace(-1, 1, _GRID) * np.abs(test).max()
    square = np.stack(np.meshgrid(grid, grid), axis=2).reshape(-1, 2)
    return row | {
        "rows": test[:_SHOWN].ravel(),
        "grid": grid,
        "teacher_density": np.exp(harmonium_log_prob(teacher, square)),
        "student_density": np.exp(harmonium_log_prob(student, square)),
    }


def parity(task: Task) -> pd.DataFrame:
    """A row for each model and each state of three bits: its probability after exact learning."""
    s, states = task.settings, all_states(3)
    even = (states > 0).sum(axis=1) % 2 == 0
    start = Machine.random(3, 0, 0.1, "ising", fields=True, seed=task.rng("start"))
    starts = {
        "pairwise": ThirdOrder(start, np.empty((0, 3)), np.empty(0)),
        "third_order": ThirdOrder.extending(start),
    }
    tables = []
    for name, model in starts.items():
        learned = learn_third_order(model, np.tile(states[even], (s["copies"], 1)), s["penalty"])
        columns = {
            "model": name,
            "state": ["".join(map(str, bits)) for bits in (states > 0).astype(int)],
            "data": even / even.sum(),
            "probability": np.exp(learned.model.log_prob(states)),
        }
        tables.append(pd.DataFrame(columns))
    return pd.concat(tables, ignore_index=True)
