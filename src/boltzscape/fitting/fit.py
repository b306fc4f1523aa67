"""Fitting a user's data: the model, the prior, the verdict and the error bars in one call."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from boltzscape.aliases import Seed
from boltzscape.errors import InputError, TooLargeError, require_choice, require_count
from boltzscape.fitting.checks import Checks
from boltzscape.fitting.effort import afford
from boltzscape.fitting.estimates import Normaliser, log_probs
from boltzscape.fitting.inputs import (
    checked_penalty,
    layouts_to_try,
    make_folds,
    one_blas_thread,
    read,
)
from boltzscape.fitting.parameters import canonical, listed
from boltzscape.fitting.posterior import Peak, Posterior, Sample
from boltzscape.fitting.progress import Progress
from boltzscape.fitting.result import Fit
from boltzscape.fitting.validation import Candidate, Folds, Penalty, Validator, choose_hidden
from boltzscape.fitting.verdict import Judge, Judgement, unseen_pairs
from boltzscape.io.samples import Samples
from boltzscape.learning.result import STEP_LIMIT
from boltzscape.limits import is_exact, require_enumerable
from boltzscape.models.machine import ARCHITECTURES, Layout, Machine

METHODS = ("exact", "cd", "pcd", "tempering")


class _Found(NamedTuple):
    machine: Machine
    penalty: float
    judgement: Judgement
    held_out: tuple[float, float] | None = None
    candidates: Sequence[Candidate] = ()


def fit(
    rows: Any,
    n_hidden: int | str = "auto",
    architecture: str = "rbm",
    fields: bool = True,
    penalty: float | str = "auto",
    method: str = "exact",
    seed: Seed = 0,
    *,
    dependence: str = "auto",
    groups: Any = None,
    n_starts: int | None = None,
    progress: bool | None = None,
    **options: Any,
) -> Fit:
    """Fit a Boltzmann machine to binary data, and say how far its weights can be trusted.

    Args:
        rows: (n, n_units), as an array, a DataFrame, a sparse matrix or the path of a file. Missing
            cells are summed out.
        n_hidden: A number, or "auto" to choose it on held-out rows. An Ising model has none.
        architecture: "rbm", "srbm", "full" or "ising".
        penalty: λ subtracts ½λ‖θ‖² from the summed log-likelihood. "auto" chooses it on held-out
            rows, and 0 is plain maximum likelihood.
        method: "exact", or a sampled gradient for a model of any size: "cd", "pcd" or "tempering"
            for an RBM, and "pcd" for an Ising model.
        dependence: Whether the rows are "independent", a "series" or "grouped". "auto" measures it.
        groups: Each row's group or trial, or the name of the column that holds it.
        n_starts: By default 10, and fewer as the fit gets dearer.
        progress: Whether to show a bar. By default it is shown on a terminal.
        options: How to read `rows`, as for `read_samples`.

    Raises:
        AmbiguousRowsError: If the rows depend on their order and only you can say why.
        TooLargeError: If the method is exact and the model is too large to enumerate.
    """
    require_choice("method", method, METHODS)
    require_choice("architecture", architecture, ARCHITECTURES)
    if fields not in (True, False):
        raise InputError(f"fields must be True or False; got {fields!r}.")
    if n_starts is not None:
        require_count("n_starts", n_starts, least=1)
    given = checked_penalty(penalty)
    samples, groups = read(rows, groups, options)
    layouts = layouts_to_try(len(samples.names), n_hidden, architecture, fields)
    if method == "exact":
        require_enumerable(layouts[0])
    else:
        from boltzscape.fitting.sampled import require_sampled

        require_sampled(layouts[0], architecture, method, is_chosen=len(layouts) > 1)

    with one_blas_thread(), Progress(progress) as bar:
        folds = make_folds(samples, dependence, groups, fields, seed, bar)
        if method == "exact":
            found = _fit_exactly(folds, layouts, given, n_starts, samples.names)
        else:
            found = _fit_by_sampling(folds, layouts[0], given, method, samples.names)
        notes = _notes(found, samples, folds, n_hidden)
        try:
            values, normaliser = log_probs(found.machine, folds.tally.whole, folds.rng, bar)
            log_likelihood = float(np.average(values, weights=folds.tally.whole.counts))
        except TooLargeError:
            log_likelihood, normaliser = math.nan, Normaliser()
            notes.append("Some rows lack too many cells to sum out, so there is no log-likelihood.")

    verdict, explanation, errors, spectrum = found.judgement
    standard_errors, binary_errors = np.split(errors, [found.machine.layout.n_parameters])
    return Fit(
        machine=found.machine,
        log_likelihood=log_likelihood,
        verdict=verdict,
        explanation=explanation,
        standard_errors=standard_errors,
        binary_errors=binary_errors,
        spectrum=spectrum,
        method=method,
        penalty=found.penalty,
        penalty_chosen=given is None,
        held_out=found.held_out,
        candidates=tuple(found.candidates),
        normaliser=normaliser,
        dependence=folds.tally.dependence,
        n_rows=len(samples.spins),
        names=samples.names,
        coding=samples.coding,
        reading=tuple(samples.summary()),
        notes=tuple(notes),
    )


def _fit_exactly(
    folds: Folds,
    layouts: Sequence[Layout],
    penalty: Penalty,
    n_starts: int | None,
    names: Sequence[str],
) -> _Found:
    layout, data = layouts[0], folds.tally.whole
    validated, candidates = None, list[Candidate]()
    if len(layouts) > 1:
        validated, candidates = choose_hidden(folds, layouts, penalty)
    elif penalty is None:
        validated = Validator(folds, layout, afford(layout, data)).validate(None)
    if validated is not None:
        layout, penalty = validated.layout, validated.penalty
    assert penalty is not None

    effort, sample = afford(layout, data, n_starts), Sample(layout, data, folds.progress)
    posterior = Posterior(sample, penalty)
    starts = validated.thetas[: (effort.n_starts + 1) // 2] if validated else []
    starts += [sample.random_start(folds.rng) for _ in range(effort.n_starts - len(starts))]
    turns = folds.progress.over("Climbing on all rows")(range(len(starts)))
    peaks = sorted((posterior.climb(starts[k], effort) for k in turns), key=lambda p: -p.height)
    machine = canonical(layout.machine(peaks[0].theta))
    peaks[0] = peaks[0]._replace(theta=machine.parameters)
    judgement = Judge(posterior, peaks, folds, effort, names).judgement()
    held_out = folds.mean(validated.held_out) if validated else None
    return _Found(machine, penalty, judgement, held_out, candidates)


def _fit_by_sampling(
    folds: Folds, layout: Layout, penalty: Penalty, method: str, names: Sequence[str]
) -> _Found:
    from boltzscape.fitting.sampled import Trainer

    trainer, data = Trainer(folds, layout, method), folds.tally.whole
    penalty = trainer.choose_penalty(penalty)
    machine = canonical(trainer.train(data, penalty, "Training on all rows"))
    if is_exact(machine):
        posterior = Posterior(Sample(layout, data, folds.progress), penalty)
        end = Peak(machine.parameters, posterior.height(machine.parameters), STEP_LIMIT)
        judgement = Judge(posterior, [end], folds, afford(layout, data), names).judgement()
        if judgement.verdict == "peak" and layout.n_hidden:
            sentence = "Training ended near a peak, but no other start was made to look for rivals."
            judgement = Judgement.withheld(layout, "unchecked", sentence)
        advice = ' Sampled gradients are noisy, and this model is small enough for method="exact".'
        return _Found(machine, penalty, judgement._replace(explanation=judgement[1] + advice))
    folds.progress.stage("Comparing the model's samples with the data")
    checks = Checks.of(machine, data, folds.rng)
    sentence = (
        "The model is too large to enumerate, so whether this is a peak is not known. Its Gibbs "
        f"samples miss the data's means by {checks.misfit('means'):.2g} and its correlations by "
        f"{checks.misfit('correlations'):.2g} (RMS)."
    )
    return _Found(machine, penalty, Judgement.withheld(layout, "unchecked", sentence))


def _notes(found: _Found, samples: Samples, folds: Folds, asked: int | str) -> list[str]:
    layout, names, notes = found.machine.layout, samples.names, []
    if samples.order == "trials":
        notes.append(
            "The trials are repeats, so the weights include what the stimulus drives, and not only "
            "how the units act on each other."
        )
    if found.candidates and found.candidates[-1].n_hidden == layout.n_hidden:
        notes.append("The search ended at its largest model; more hidden units may do better.")
    if layout.blocks == "Jf" and not found.candidates:
        notes.append('With no hidden units an RBM has no couplings; architecture="ising" has.')
    if not layout.n_hidden and asked not in (0, "auto", None):
        notes.append(f"An Ising model has no hidden units, so n_hidden={asked} was not used.")
    if "W" in layout.blocks and found.penalty:
        pairs = unseen_pairs(folds.tally.whole, layout.has_fields).T
        if len(pairs):
            notes.append(
                "A pair that never shows one of its combinations has a coupling that only the "
                f"prior keeps finite: {listed([f'{names[i]} with {names[k]}' for i, k in pairs])}."
            )
    return notes
