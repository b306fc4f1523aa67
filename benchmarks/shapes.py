"""The public functions on shapes that nothing was tuned to, with 10,000 rows."""

import sys
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from timing import best_time, shown

import boltzscape as bs

N_ROWS = 10_000
# Visible units, hidden units, g, architecture, and the share of missing cells.
SHAPES = {
    "odd: RBM 37×13": (37, 13, 3, "rbm", 0),
    "tall: RBM 1000×3": (1000, 3, 3, "rbm", 0),
    "wide: RBM 7×333": (7, 333, 3, "rbm", 0),
    "large weights: RBM 37×13, g = 1000": (37, 13, 1000, "rbm", 0),
    "5% missing: RBM 37×13": (37, 13, 3, "rbm", 0.05),
    "ten times the units: RBM 370×12": (370, 12, 3, "rbm", 0),
    "sRBM 17×5": (17, 5, 2, "srbm", 0),
    "full 13×6": (13, 6, 2, "full", 0),
    "Ising 23": (23, 0, 2, "ising", 0),
}
FUNCTIONS: dict[str, Callable[..., Any]] = {
    "log_partition": lambda machine, rows: bs.log_partition(machine),
    "log_prob": bs.log_prob,
    "gradient": bs.gradient,
    "hessian": bs.hessian,
    "hidden_activations": bs.hidden_activations,
    "sample": lambda machine, rows: bs.sample(machine, N_ROWS, seed=0),
    "sample (Gibbs)": lambda machine, rows: bs.sample(machine, N_ROWS, "gibbs", seed=0),
}
HEADER = ["with fields", *(f"`{name}`" for name in FUNCTIONS)]


def rows() -> Iterator[list[str]]:
    for label, (n_visible, n_hidden, g, architecture, missing) in SHAPES.items():
        machine = bs.Machine.random(n_visible, n_hidden, g, architecture, fields=True, seed=0)
        rng = np.random.default_rng(0)
        data = rng.choice(
            [-1, 1, np.nan], (N_ROWS, n_visible), p=[(1 - missing) / 2] * 2 + [missing]
        )
        times = [
            best_time(lambda f=f, m=machine, d=data: f(m, d), 0.05)[0] for f in FUNCTIONS.values()
        ]
        print(label, *map(shown, times), sep="  ", file=sys.stderr)
        yield [label, *map(shown, times)]
