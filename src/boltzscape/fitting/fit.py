"""Fitting a user's data: the model, the prior, the verdict and the error bars in one call."""

import math
from typing import Any

import numpy as np

from boltzscape.aliases import Seed
from boltzscape.errors import InputError, TooLargeError, require_choice, require_count
from boltzscape.fitting.agreement import agreement
from boltzscape.fitting.estimates import Normaliser, log_probs
from boltzscape.fitting.folds import Folds
from boltzscape.fitting.inputs import (
    checked_penalty,
    layouts_to_try,
    make_folds,
    one_blas_thread,
    read,
)
from boltzscape.fitting.orientation import rarer_states
from boltzscape.fitting.penalty import crushing_penalty
from boltzscape.fitting.progress import Progress
from boltzscape.fitting.result import Fit
from boltzscape.fitting.sampled import require_sampled
from boltzscape.fitting.search import Found, Search
from boltzscape.io.samples import Samples
from boltzscape.learning.estimators.contrastive import METHODS as SAMPLED
from boltzscape.learning.optimisers.registry import OPTIMISERS, optimiser_named
from boltzscape.limits import require_enumerable
from boltzscape.models.machine import ARCHITECTURES

METHODS = ("exact", *SAMPLED)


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
    optimiser: str = "auto",
    progress: bool | None = None,
    **options: Any,
) -> Fit:
    """Fit a Boltzmann machine to binary data, and say how far its weights can be trusted.

    Args:
        rows: (n, n_units), as an array, a DataFrame, a sparse matrix or the path of a file. Missing
            cells are summed out.
        n_hidden: A number, or "auto" to choose it on held-out rows. An Ising model has none.
        architecture: "rbm", "srbm", "full" or "ising".
        penalty: λ subtracts ½λ‖couplings‖² from the summed log-likelihood. "auto" chooses it on
            held-out rows, and 0 is plain maximum likelihood.
        method: "exact", or a sampled gradient for a model of any size: "cd", "pcd" or "tempering"
            for an RBM, and "pcd" for an Ising model.
        dependence: Whether the rows are "independent", a "series" or "grouped". "auto" measures it.
        groups: Each row's group or trial, or the name of the column that holds it.
        n_starts: By default 10, and fewer as the fit gets dearer.
        optimiser: One of `learn`'s, in place of those that the method and the sizes suggest.
        progress: Whether to show a bar. By default it is shown on a terminal.
        options: How to read `rows`, as for `read_samples`.

    Raises:
        AmbiguousRowsError: If the rows depend on their order, or come in too few groups.
        TooLargeError: If the method is exact and the model is too large to enumerate.
    """
    require_choice("method", method, METHODS)
    require_choice("optimiser", optimiser, ["auto", *OPTIMISERS])
    require_choice("architecture", architecture, ARCHITECTURES)
    if fields not in (True, False):
        raise InputError(f"`fields` must be True or False; got {fields!r}.")
    if n_starts is not None:
        require_count("n_starts", n_starts, least=1)
    given = checked_penalty(penalty)
    samples, groups = read(rows, groups, options)
    layouts = layouts_to_try(len(samples.names), n_hidden, architecture, fields)
    if method == "exact":
        require_enumerable(layouts[0])
    else:
        require_sampled(layouts[0], architecture, method, is_chosen=len(layouts) > 1)

    with one_blas_thread(), Progress(progress) as bar:
        folds = make_folds(samples, dependence, groups, fields, seed, bar)
        chosen = None if optimiser == "auto" else optimiser_named(optimiser)
        search = Search(folds, samples.names, rarer_states(samples.spins), chosen)
        with bar.stage(0.95 if method == "exact" else 0.85):
            if method == "exact":
                found = search.exactly(layouts, given, n_starts)
            else:
                found = search.by_sampling(layouts[0], given, method)
        notes, tally = _notes(found, samples, folds, n_hidden, given is None), folds.tally
        try:
            with bar.stage(0.5):
                values, normaliser = log_probs(found.machine, tally.whole, folds.rng, bar)
            log_likelihood = float(np.average(values, weights=tally.whole.counts))
        except TooLargeError:
            log_likelihood, normaliser = math.nan, Normaliser()
            notes.append("Some rows lack too many cells to sum out, so there is no log-likelihood.")
        with bar.stage(1, "Comparing the model with the data"):
            compared = agreement(found.machine, tally, search.flips, folds.rng)

    verdict, explanation, errors, spectrum = found.judgement
    standard_errors, binary_errors = np.split(errors, [found.machine.layout.n_parameters])
    return Fit(
        machine=found.machine.with_parameters(found.machine.parameters * found.signs + 0.0),
        log_likelihood=log_likelihood,
        verdict=verdict,
        explanation=f"{explanation} {compared.sentence()}",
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
        agreement=compared,
    )


def _notes(
    found: Found, samples: Samples, folds: Folds, asked: int | str, is_chosen: bool
) -> list[str]:
    layout, notes = found.machine.layout, []
    if is_chosen and found.penalty == crushing_penalty(folds):
        notes.append("Held-out rows show no couplings: independent units predict them as well.")
    if samples.order == "trials":
        notes.append(
            "The trials are repeats, so the weights include what the stimulus drives, and not only "
            "how the units act on each other."
        )
    if found.candidates and found.candidates[-1].n_hidden == layout.n_hidden:
        notes.append("The search ended at its largest model; more hidden units may do better.")
    if layout.blocks == "Jf" and not found.candidates:
        notes.append("With no hidden units an RBM has no couplings; an Ising model has.")
    if not layout.n_hidden and asked not in (0, "auto", None):
        notes.append(f"An Ising model has no hidden units, so the {asked} asked for are not used.")
    return notes
