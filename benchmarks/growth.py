"""The higher-level functions at a usual size, and at ten times that size."""

import sys
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
from timing import best_time, shown

import boltzscape as bs
from boltzscape.aliases import Array

HEADER = ["work", "n", "time", "at 10 n", "growth"]
TEACHER = bs.Machine.random(23, 3, g=4, fields=True, seed=0)


def _rows(n: int, missing: float = 0.0) -> Array:
    rows = bs.sample(TEACHER, n, seed=0).astype(float)
    rows[np.random.default_rng(0).random(rows.shape) < missing] = np.nan
    return rows


def _spins(n_rows: int, n_units: int) -> Array:
    return np.random.default_rng(0).choice([-1, 1], (n_rows, n_units))


def _glass(n: int) -> Any:
    return bs.Machine.random(n, architecture="ising", g=0.5 * np.sqrt(n / 2), fields=True, seed=0)


# For each kind of work: the usual n, and a function from n to the call.
WORK: dict[str, tuple[int, Callable[[int], Callable[[], Any]]]] = {
    "`fit`, 23×3, n rows": (3000, lambda n: partial(bs.fit, _rows(n), 3)),
    "`fit`, the same with 5% missing": (1000, lambda n: partial(bs.fit, _rows(n, 0.05), 3)),
    '`fit`, `n_hidden="auto"`': (1000, lambda n: partial(bs.fit, _rows(n))),
    "`fit`, Ising of 17 units": (
        3000,
        lambda n: partial(bs.fit, _rows(n)[:, :17], architecture="ising"),
    ),
    "`compare`, 13 units": (1000, lambda n: partial(bs.compare, _rows(n)[:, :13])),
    "`score`": (30_000, lambda n: partial(bs.score, TEACHER, _rows(n))),
    "`learn`, Newton": (30_000, lambda n: partial(bs.learn, TEACHER, _rows(n))),
    "`conditional_probabilities`, 30% free": (
        3000,
        lambda n: partial(bs.conditional_probabilities, TEACHER, _rows(n, 0.3)),
    ),
    "`sample_counts`, Metropolis": (
        10**6,
        lambda n: partial(bs.sample_counts, TEACHER, n, "metropolis"),
    ),
    "`rms_error`, 300×n": (
        30,
        lambda n: partial(bs.rms_error, *(bs.Machine.random(300, n, seed=k) for k in (0, 1))),
    ),
    "`fisher_information`, n×3": (
        21,
        lambda n: partial(bs.fisher_information, bs.Machine.random(n, 3, seed=0)),
    ),
    "`invert_ising`, n units": (70, lambda n: partial(bs.invert_ising, _spins(5000, n))),
    "`minimise`, n spins": (70, lambda n: partial(bs.minimise, _glass(n), 100)),
    "`ais`, n spins": (35, lambda n: partial(bs.ais, _glass(n))),
    "`hebbian` and `recall`, n units": (
        300,
        lambda n: lambda: bs.recall(bs.hebbian(_spins(20, n)), _spins(20, n)),
    ),
    "`pretrain`, n×100×30": (70, lambda n: partial(bs.pretrain, _spins(2000, n) > 0, [100, 30])),
}


def rows() -> Iterator[list[str]]:
    for label, (n, prepare) in WORK.items():
        usual, large = (best_time(prepare(size), 0.05)[0] for size in (n, 10 * n))
        row = [label, f"{n:,}", shown(usual), shown(large), f"{large / usual:.1f}×"]
        print(*row, sep="  ", file=sys.stderr)
        yield row
