"""Fits by sampled gradients, for models that are too large to enumerate."""

import numpy as np

from boltzscape.aliases import Array
from boltzscape.errors import InputError
from boltzscape.exact.likelihood import Likelihood
from boltzscape.fitting.validation import Folds, Penalty, Validated
from boltzscape.learning.contrastive import Estimator
from boltzscape.learning.epochs import Watch, n_batches
from boltzscape.learning.minibatch import Training, start_harmonium, train_harmonium
from boltzscape.learning.persistent import train_ising
from boltzscape.learning.stochastic import Adam
from boltzscape.models.harmonium import Harmonium
from boltzscape.models.machine import Layout, Machine
from boltzscape.patterns import Patterns

RBM_STEPS, ISING_STEPS = 20_000, 3000
FOLD_SHARE = 0.25  # The share of those steps that a run takes while the penalty is being chosen.
BATCH, RATE, GIBBS_STEPS = 100, 0.02, {"cd": 10, "pcd": 2, "tempering": 1}
N_FLIPS, MOST_MISSING = 50_000, 10


def require_sampled(layout: Layout, architecture: str, method: str, is_chosen: bool) -> None:
    if architecture == "ising":
        if method != "pcd":
            raise InputError(f'An Ising model takes method="exact" or "pcd"; got {method!r}.')
    elif architecture != "rbm":
        raise InputError(f'method={method!r} fits RBMs; an {architecture} needs method="exact".')
    elif is_chosen or not layout.n_hidden:
        raise InputError(
            f"method={method!r} needs a number of hidden units, 1 or more (--hidden N): its scores "
            "are too rough to choose one."
        )


def _train_rbm(
    layout: Layout,
    spins: Array,
    method: str,
    penalty: float,
    n_steps: int,
    rng: np.random.Generator,
    watch: Watch,
) -> Machine:
    decay = np.float32(penalty / len(spins))

    def prior(model: Harmonium, mu: Array, lam: Array, gradients: list[Array]) -> None:
        """The prior on the ±1 parameters, as a slope in the trainer's centred 0/1 ones."""
        J = model.weights / 4
        f, b = model.visible_bias / 2 + J.sum(axis=1), model.hidden_bias / 2 + J.sum(axis=0)
        gradients[0] -= decay / 4 * (J + np.outer(f, 1 - 2 * lam) + np.outer(1 - 2 * mu, b))
        for gradient, field in zip(gradients[1:], (f, b), strict=True):
            gradient -= decay / 2 * field
            gradient *= layout.has_fields

    rows = np.array([np.nan, 1, 0], np.float32)[spins]
    start = start_harmonium(rows, layout.n_hidden, seed=rng)
    if not layout.has_fields:
        W = start.weights
        start = Harmonium(W, -W.sum(axis=1) / 2, -W.sum(axis=0) / 2)
    training = Training(
        epochs=-(-n_steps // n_batches(len(rows), BATCH)),
        batch_size=BATCH,
        estimator=Estimator(method, GIBBS_STEPS[method]),
        optimiser=Adam(RATE),
        centring="means" if layout.has_fields else "middle",
    )
    machine = train_harmonium(start, rows, training, rng, watch, prior).model.to_machine()
    return machine if layout.has_fields else Machine(machine.J)


class Trainer:
    """Trains one layout by one sampled method."""

    def __init__(self, folds: Folds, layout: Layout, method: str) -> None:
        self.folds, self.layout, self.method = folds, layout, method

    def train(self, patterns: Patterns, penalty: float, stage: str, share: float = 1.0) -> Machine:
        """Runs that differ only in the penalty get the same random numbers, if `share` < 1."""
        spins = np.repeat(patterns.spins, patterns.counts, axis=0)
        rng = self.folds.rng if share == 1 else np.random.default_rng(0)
        layout, watch = self.layout, Watch(progress=self.folds.progress.over(stage))
        if layout.n_hidden:
            n_steps = int(share * RBM_STEPS)
            return _train_rbm(layout, spins, self.method, penalty, n_steps, rng, watch)
        n_steps = int(share * ISING_STEPS)
        return train_ising(
            spins, layout.has_fields, penalty, n_steps=n_steps, seed=rng, watch=watch
        ).model

    def choose_penalty(self, penalty: Penalty) -> float:
        """By one fold's held-out pseudo-likelihood, which needs no log Z: log P(v_i | the rest)."""
        if penalty is not None:
            return penalty
        folds, tally = self.folds, self.folds.tally
        folds.require_two()
        kept, (spins, counts) = tally.part(folds.kept[0])[0], tally.part(folds.held[0])[0]
        weights = counts * ((spins == 0).sum(axis=1) <= MOST_MISSING)
        if not weights.any():
            raise InputError(f"Every held-out row lacks over {MOST_MISSING} cells. Give a penalty.")
        rows = spins[folds.rng.choice(len(spins), N_FLIPS, p=weights / weights.sum())]
        flipped = rows.copy()
        flipped[np.arange(N_FLIPS), folds.rng.integers(rows.shape[1], size=N_FLIPS)] *= -1
        test = Likelihood(self.layout, Patterns(np.vstack([rows, flipped]), np.ones(2 * N_FLIPS)))

        def run(strength: float, _: Validated | None) -> Validated:
            stage = f"Held-out rows: penalty {strength:.3g}"
            theta = self.train(kept, strength, stage, FOLD_SHARE).parameters
            own, other = test.log_masses(theta).reshape(2, -1)
            total = -np.logaddexp(0, other - own).mean() * rows.shape[1] * counts.sum()
            return Validated(self.layout, strength, [theta], np.array([total]))

        return folds.choose_penalty(run).penalty
