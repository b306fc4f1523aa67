"""Measure how often `fit`'s 95% intervals cover the truth, and how often "auto" is right.

    python benchmarks/calibration.py [--replicates 100] [--seed 0] [--only coverage]

Each replicate draws a new teacher and new rows. The output is Markdown, for docs/fitting.md.
"""

import argparse
from collections import Counter
from typing import NamedTuple

import numpy as np

import boltzscape as bs
from boltzscape.analysis.fisher import visible_distribution
from boltzscape.exact.likelihood import Likelihood
from boltzscape.learning.learn import climb
from boltzscape.patterns import Patterns

TRIAL = 200
BURSTS, IN_A_BURST = 0.03, 0.7  # Their share of the rows, and each unit's chance to be on in one.


class Case(NamedTuple):
    rows: str  # "independent", "missing", "metropolis", "gibbs", "trials", "bursts" or "sorted"
    n_rows: int
    architecture: str = "rbm"
    n_hidden: int = 2
    g: float = 2.0
    fields: bool = True
    n_visible: int = 10
    active: float = 0.5  # About the share of rows in which a unit is on.
    edges: int = 0  # If given, only so many couplings are not zero, and they have the size g.

    def cells(self):
        model = f"{self.architecture} {self.n_visible}×{self.n_hidden}, g = {self.g:g}"
        if self.edges:
            model = model.replace("g =", f"{self.edges} edges of")
        model += ", no fields" * (not self.fields) + f", {self.active:.0%} on" * (
            self.active != 0.5
        )
        return [model, f"{self.n_rows:,} {self.rows}"]

    def teacher(self, rng):
        """For "sorted", one hidden unit is off in about a fifth of the rows."""
        size = self.n_visible, self.n_hidden
        if self.rows == "sorted":
            J = 0.5 * rng.choice([-1, 1], size)
            return bs.Machine(J, f=np.zeros(size[0]), b=np.full(size[1], 0.7))
        teacher = bs.Machine.random(*size, self.g, self.architecture, self.fields, rng)
        theta, layout = teacher.parameters.copy(), teacher.layout
        if self.edges:
            chosen = rng.permutation(layout.n_couplings) < self.edges
            theta[: layout.n_couplings] = self.g * chosen * np.sign(theta[: layout.n_couplings])
        if self.active != 0.5:
            means, shaped = np.full(size[0], 2 * self.active - 1), layout.machine(theta)
            theta[layout.span("f")] += np.arctanh(means) - shaped.block("W") @ means
            theta[layout.span("b")] -= means @ shaped.J
        return layout.machine(theta)

    def truth(self, teacher, fitted):
        """The teacher or, with bursts, the best machine for unlimited rows, nearest to the fit."""
        if self.rows != "bursts":
            return bs.match(teacher, fitted)
        states, calm = visible_distribution(teacher)
        burst = np.where(states > 0, IN_A_BURST, 1 - IN_A_BURST).prod(axis=1)
        unlimited = Patterns(states, (1 - BURSTS) * calm + BURSTS * burst)
        run = climb(Likelihood(fitted.layout, unlimited), fitted.parameters)
        return fitted.with_parameters(run.theta)

    def draw(self, teacher, rng):
        """The rows, and what `fit` is told of them."""
        if self.rows == "trials":
            trials = range(self.n_rows // TRIAL)
            rows = np.vstack([bs.sample(teacher, TRIAL, "metropolis", rng) for _ in trials])
            return rows, {"groups": np.repeat(trials, TRIAL)}
        method = self.rows if self.rows in ("metropolis", "gibbs") else "exact"
        rows = bs.sample(teacher, self.n_rows, method, rng)
        if self.rows == "bursts":
            burst = np.where(rng.random(rows.shape) < IN_A_BURST, 1, -1)
            return np.where(rng.random((len(rows), 1)) < BURSTS, burst, rows), {}
        if self.rows == "missing":
            return np.where(rng.random(rows.shape) < 0.15, np.nan, rows), {}
        if self.rows == "sorted":
            group = bs.hidden_activations(teacher, rows)[:, 0] > rng.random(len(rows))
            return rows[np.argsort(group, kind="stable")], {}
        return rows, {}


ISING = {"architecture": "ising", "n_hidden": 0}
COVERAGE = [
    Case("independent", 200, g=1),
    Case("independent", 200),
    Case("independent", 200, fields=False),
    Case("independent", 200, g=3),
    Case("independent", 200, **ISING),
    Case("independent", 2000, g=1),
    Case("independent", 2000, n_hidden=3),
    Case("independent", 50_000),
    Case("independent", 20_000, "srbm", 1, n_visible=8),
    Case("independent", 2000, "srbm", 1, n_visible=8),
    Case("independent", 2000, g=1, active=0.05, **ISING),
    Case("independent", 300, g=1, active=0.1, **ISING),
    Case("independent", 3000, g=2, active=0.05),
    Case("independent", 1000, g=0.3, edges=3, **ISING),
    Case("independent", 300, g=0.15, edges=3, **ISING),
    Case("independent", 400, g=0.3, edges=3, active=0.1, **ISING),
    Case("bursts", 2000, g=1, active=0.1, **ISING),
    Case("bursts", 20_000, g=0, active=0.03, **ISING),
    Case("bursts", 5000, g=1, **ISING),
    Case("bursts", 5000, n_hidden=1, active=0.1),
    Case("missing", 500, **ISING),
    Case("gibbs", 2000, g=3),
    Case("metropolis", 5000),
    Case("metropolis", 20_000, g=1, fields=False),
    Case("metropolis", 20_000, **ISING),
    Case("metropolis", 200_000),
    Case("trials", 10_000),
]
CHOICE = [
    Case("independent", 2000, n_hidden=0),
    Case("independent", 2000, n_hidden=1),
    Case("independent", 5000),
    Case("independent", 20_000, n_hidden=3),
    Case("metropolis", 100_000),
    Case("metropolis", 400_000, n_hidden=3),
    Case("sorted", 300, n_hidden=1),
]


def replicates(case, count, seed):
    for replicate in range(count):
        rng = np.random.default_rng([seed, replicate, *"".join(case.cells()).encode()])
        teacher = case.teacher(rng)
        yield teacher, *case.draw(teacher, rng), rng


def coverage(case, count, seed):
    """Only finite intervals count, so that an infinite one cannot flatter the result."""
    shares, widths, finite, verdicts, rejected = [], [], [], Counter(), 0
    for teacher, rows, told, rng in replicates(case, count, seed):
        try:
            fit = bs.fit(rows, case.n_hidden, case.architecture, case.fields, seed=rng, **told)
        except bs.AmbiguousRowsError:
            verdicts["asked"] += 1
            continue
        verdicts[fit.verdict] += 1
        rejected += not fit.agreement.reproduces
        truth, errors = case.truth(teacher, fit.machine).parameters, fit.standard_errors
        misses, known = np.abs(truth - fit.machine.parameters), np.isfinite(errors)
        finite.append(known.mean())
        layout = teacher.layout
        place = np.arange(len(truth))
        first = place < (layout.size("J") or layout.size("W"))
        parts = [known & first & (truth != 0), known & (place >= layout.n_couplings), known]
        hits = misses <= 1.96 * errors
        shares.append([hits[part].mean() if part.any() else np.nan for part in parts])
        if known.any():
            widths.append(errors[known].mean() / misses[known].mean() * np.sqrt(2 / np.pi))
    return [
        *(percent(column[~np.isnan(column)]) for column in np.transpose(shares)),
        f"{np.median(widths):.2f}",
        f"{np.mean(finite):.0%}",
        rejected,
        ", ".join(f"{n} {verdict}" for verdict, n in verdicts.most_common()),
    ]


def percent(shares):
    if not len(shares):
        return "–"
    return f"{100 * np.mean(shares):.1f} ± {100 * np.std(shares) / np.sqrt(len(shares)):.1f}"


def invented(shape, count, seed):
    """How often independent units are given couplings, and the largest that they get."""
    n_rows, n_visible, share, architecture = shape
    largest, outside = [], 0
    for replicate in range(count):
        rows = np.random.default_rng([seed, replicate]).random((n_rows, n_visible)) < share
        fit = bs.fit(rows, 2, architecture, dependence="independent")
        couplings = slice(fit.machine.layout.n_couplings)
        sizes = np.abs(fit.machine.parameters[couplings])
        largest.append(sizes.max())
        outside += bool((sizes > 1.96 * fit.standard_errors[couplings]).any())
    return [np.count_nonzero(np.array(largest) > 1e-3), f"{max(largest):.2f}", outside]


def choice(case, count, seed):
    """A fit that asks about its rows is told that they are independent, if they are."""
    signs, asked = Counter(), 0
    for _, rows, told, rng in replicates(case, count, seed):
        try:
            fit = bs.fit(rows, "auto", seed=rng, **told)
        except bs.AmbiguousRowsError:
            asked += 1
            answer = "series" if case.rows == "metropolis" else "independent"
            fit = bs.fit(rows, "auto", seed=rng, dependence=answer)
        signs[np.sign(fit.n_hidden - case.n_hidden)] += 1
    return [f"{signs[0] / count:.0%}", signs[-1], signs[1], asked]


def false_alarms(shape, count, seed):
    """Independent rows from RBMs whose units are active in the given share of rows."""
    n_rows, n_visible, share = shape
    kinds = Counter()
    for replicate in range(10 * count):
        rng = np.random.default_rng([seed, replicate, n_rows, n_visible])
        J = bs.Machine.random(n_visible, 2, 2.0, seed=rng).J
        teacher = bs.Machine(J, f=np.full(n_visible, np.arctanh(2 * share - 1)))
        try:
            kinds[bs.fit(bs.sample(teacher, n_rows, seed=rng), 0, penalty=1).dependence.kind] += 1
        except bs.AmbiguousRowsError:
            kinds["asked"] += 1
    return [10 * count, kinds["series"], kinds["asked"]]


def table(header, lines):
    for cells in [header, ["---"] * len(header)]:
        print("| " + " | ".join(cells) + " |")
    for cells in lines:
        print("| " + " | ".join(map(str, cells)) + " |", flush=True)
    print()


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--replicates", type=int, default=100)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--only", choices=["coverage", "choice", "alarms", "nothing"])
    arguments = parser.parse_args()
    run = arguments.replicates, arguments.seed
    if arguments.only in (None, "coverage"):
        header = ["teacher", "rows", "couplings", "fields", "all", "width", "finite", "misfit"]
        header.append("verdicts")
        table(header, (case.cells() + coverage(case, *run) for case in COVERAGE))
    if arguments.only in (None, "choice"):
        header = ["teacher", "rows", "right", "too few", "too many", "asked"]
        table(header, (case.cells() + choice(case, *run) for case in CHOICE))
    if arguments.only in (None, "alarms"):
        shapes = [(30, 5, 0.5), (200, 10, 0.5), (200, 40, 0.03), (2000, 20, 0.01), (10_000, 8, 0.2)]
        header = ["rows", "units", "share active", "data sets", "taken for a series", "asked"]
        table(header, ([*shape, *false_alarms(shape, *run)] for shape in shapes))
    if arguments.only in (None, "nothing"):
        sizes = [(200, 12, 0.5), (200, 12, 0.05), (2000, 12, 0.02)]
        shapes = [(*size, kind) for kind in ("ising", "rbm") for size in sizes]
        header = ["rows", "units", "share active", "model", "given couplings", "largest"]
        header.append("with an interval that excludes 0")
        table(header, ([*shape, *invented(shape, *run)] for shape in shapes))


if __name__ == "__main__":
    main()
