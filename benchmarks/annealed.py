"""Measure how often the error of `ais` covers the exact log Z, and how right annealed draws are.

    python benchmarks/annealed.py [--replicates 10] [--seed 0] [--only PATTERN]

Each replicate makes a new machine whose Z is known, and estimates it with its rows and without.
Machines fitted to real data need BOLTZSCAPE_DATA. The output is Markdown, for docs/family-large.md.
"""

import argparse
import os
import re
import time
from functools import partial
from itertools import product
from pathlib import Path

import numpy as np
from scipy.special import logsumexp
from scipy.stats import binom

import boltzscape as bs
from boltzscape.sampling.resampled import AnnealedDraws

DATA = Path(os.environ.get("BOLTZSCAPE_DATA", ""))
N_ROWS, N_DRAWS = 2000, 5000


def known(machine, rng, rows=None):
    """The machine, its rows, its exact log Z, and exact draws."""
    draws = bs.sample(machine, 20 * N_DRAWS, seed=rng)
    return machine, draws[:N_ROWS] if rows is None else rows, bs.log_partition(machine), draws


def fitted(rows, n_hidden, rng, fields=True):
    rows = rng.permutation(rows)[:N_ROWS]
    start = bs.Machine.random(rows.shape[1], n_hidden, fields=fields, seed=rng)
    return known(bs.learn(start, rows, "lbfgs", max_steps=150).machine, rng, rows)


def prototypes(count, n_visible, n_hidden, fields, rng):
    patterns = rng.choice([-1, 1], (count, n_visible))
    rows = patterns[rng.choice(count, N_ROWS, p=rng.dirichlet(np.full(count, 3)))]
    return fitted(np.where(rng.random(rows.shape) < 0.07, -rows, rows), n_hidden, rng, fields)


def mushrooms(rng):
    return fitted(np.loadtxt(DATA / "mushrooms.train.data", delimiter=","), 12, rng)


def retina(rng):
    from scipy.io import loadmat

    spikes = loadmat(DATA / "retina.mat")["bint"][:20]
    return fitted(spikes.transpose(0, 2, 1).reshape(-1, 160), 10, rng)


def mnist(n_hidden, rng):
    images = np.load(DATA / "mnist.npz")["x_train"][: 5 * N_ROWS]
    return fitted(images.reshape(-1, 784) > 127, n_hidden, rng)


def glass(n_visible, n_hidden, g, architecture, rng):
    return known(bs.Machine.random(n_visible, n_hidden, g, architecture, True, rng), rng)


def hopfield(n_patterns, n, rng):
    """Orthogonal patterns split the spins into groups, and Z is a sum over their magnetisations."""
    signs = np.array([(1, *rest) for rest in product([1, -1], repeat=n_patterns - 1)]).T
    n_groups = signs.shape[1]
    size = n // n_groups
    strengths = rng.uniform(2, 4) + rng.normal(0, 2 / n, n_patterns)
    fields = rng.normal(0, 1 / n, n_patterns)
    ups = np.indices([size + 1] * n_groups).reshape(n_groups, -1).T
    overlaps = (2 * ups - size) @ signs.T
    logs = binom.logpmf(np.arange(size + 1), size, 0.5)[ups].sum(axis=1) + n * np.log(2)
    logs += (overlaps**2 - n) @ strengths / (2 * n) + overlaps @ fields
    patterns = signs.repeat(size, axis=1)
    W = (patterns.T * strengths) @ patterns / n * (1 - np.eye(n))
    picked = rng.choice(ups, 20 * N_DRAWS, p=np.exp(logs - logsumexp(logs)))
    draws = rng.permuted(np.arange(size) < picked[..., None], axis=2).reshape(-1, n) * 2 - 1
    machine = bs.Machine(np.empty((n, 0)), W, f=fields @ patterns)
    return machine, draws[:N_ROWS], logsumexp(logs), draws


MADE_UP = {
    "RBM 60×8, fitted to 4 prototypes, no fields": partial(prototypes, 4, 60, 8, False),
    "RBM 100×12, fitted to 12 prototypes": partial(prototypes, 12, 100, 12, True),
    "Ferromagnet of 100 spins": partial(hopfield, 1, 100),
    "Hopfield network of 80 spins, 3 patterns": partial(hopfield, 3, 80),
    "Ising glass of 24 spins, g = 30": partial(glass, 24, 0, 30.0, "ising"),
    "RBM glass 100×16, g = 20": partial(glass, 100, 16, 20.0, "rbm"),
}
REAL = {
    "RBM 112×12, fitted to mushrooms": mushrooms,
    "RBM 160×10, fitted to the retina": retina,
    "RBM 784×4, fitted to MNIST": partial(mnist, 4),
}


def draws_score(machine, exact, rng):
    """The error of annealed draws' mean along the machine's main direction, in standard errors."""
    draws = AnnealedDraws(machine, rng).draws(N_DRAWS, machine.n_visible)
    if draws.doubt:
        return np.nan
    direction = np.linalg.eigh(np.cov(exact[:N_DRAWS].T))[1][:, -1]
    found, truth = draws.rows @ direction, exact @ direction
    return (found.mean() - truth.mean()) / truth.std() / (1 / draws.worth + 1 / len(truth)) ** 0.5


def covered(scores):
    scores = np.abs(scores)[~np.isnan(scores)]
    return f"{(scores <= 1.96).sum()} of {len(scores)} | {scores.max(initial=0):.1f}"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--replicates", type=int, default=10)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--only", default="", help="a pattern for the machines' names")
    arguments = parser.parse_args()
    print("| machine | log Z covered | worst | doubted | seconds | draws covered | worst |")
    print("|---|---|---|---|---|---|---|")
    cases = MADE_UP | (REAL if "BOLTZSCAPE_DATA" in os.environ else {})
    for number, (name, make) in enumerate(cases.items()):
        if not re.search(arguments.only, name):
            continue
        scores, doubted, seconds, drawn = [], 0, [], []
        for replicate in range(arguments.replicates):
            rng = np.random.default_rng([arguments.seed, number, replicate])
            machine, rows, log_z, exact = make(rng)
            for given in (rows, None):
                start, found = time.process_time(), bs.ais(machine, given, seed=rng)
                seconds.append(time.process_time() - start)
                scores.append((found.log_z - log_z) / found.standard_error)
                doubted += found.doubt is not None
            drawn.append(draws_score(machine, exact, rng))
        cells = name, covered(scores), doubted, f"{np.median(seconds):.1f}", covered(drawn)
        print("|", " | ".join(map(str, cells)), "|", flush=True)


if __name__ == "__main__":
    main()
