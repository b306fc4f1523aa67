"""What kind of point a fit ended at, said in a sentence, and the error bars that it deserves."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from boltzscape.aliases import Array
from boltzscape.fitting.budget import Budget
from boltzscape.fitting.determination import (
    constant_units,
    held_by_the_prior,
    unbounded,
    undetermined,
)
from boltzscape.fitting.folds import Folds
from boltzscape.fitting.parameters import in_both_codings, listed, unit_names, with_fields
from boltzscape.fitting.posterior import Peak, Posterior
from boltzscape.fitting.rivals import Z95, Rivals, find_rivals
from boltzscape.fitting.uncertainty import Curvature, Errors, Sandwich, own_estimates
from boltzscape.interrupts import interruptible
from boltzscape.learning.estimators.exact import Exact
from boltzscape.learning.optimisers.newton import SATURATED
from boltzscape.learning.run import DIVERGED, STEP_LIMIT
from boltzscape.limits import MAX_HESSIAN
from boltzscape.models.machine import Layout

VERDICTS = ("peak", "several peaks", "ridge", "saddle", "diverging", "unconverged", "unchecked")
NEAR = 0.25  # At a peak, Newton's step moves no weight by more than this share of its error.
FLAT = 1e-3  # A curvature of the summed log-likelihood that no finite weight would have.
PUSHED = 3.0  # The data pushes on a coupling if it puts it this many errors from zero.


class Judgement(NamedTuple):
    verdict: str
    explanation: str
    errors: Array  # In both codings: NaN where withheld, inf where undetermined.
    spectrum: Array = np.empty(0)  # The eigenvalues of −∇²L, falling.

    @classmethod
    def withheld(cls, layout: Layout, verdict: str, explanation: str) -> "Judgement":
        size = layout.n_parameters + with_fields(layout).n_parameters
        return cls(verdict, f"{explanation} There are no error bars.", np.full(size, np.nan))


def _leading(direction: Array) -> Array:
    """The sizes of a direction's larger components, and 0 for the rest."""
    return np.abs(direction) * (np.abs(direction) >= np.abs(direction).max() / 2)


def _running_away(theta: Array, curvature: Curvature, status: str, n_rows: float) -> Array | None:
    """θ's part in the directions that have gone flat, if that part is large."""
    if np.abs(theta).max() < SATURATED:
        return None
    curvatures, axes = interruptible(np.linalg.eigh, curvature.matrix)
    flat = axes[:, curvatures < max(FLAT, 1e-7 * n_rows)]
    outward = flat @ (theta @ flat)
    return _leading(outward) if status == DIVERGED or np.linalg.norm(outward) > SATURATED else None


class Judge:
    """Judges `peaks[0]`, the highest of the points that a fit's starts led to.

    `signs` (p,) turn its parameters to the user's coding of the units.
    """

    def __init__(
        self,
        estimator: Exact,
        penalty: float,
        peaks: Sequence[Peak],
        folds: Folds,
        budget: Budget,
        names: Sequence[str],
        signs: Array,
    ) -> None:
        self.posterior, self.penalty = Posterior.of(estimator, penalty), penalty
        self.peaks, self.folds, self.budget = peaks, folds, budget
        self.layout, self.names, self.signs = estimator.layout, names, signs
        self.data, self.n_rows = estimator.likelihood.patterns, estimator.n_rows
        self._ends = self.layout.pairs[:, : self.layout.n_couplings]

    def _reported(self, theta: Array) -> Array:
        """θ, or each column of a matrix, as the user reads it in both codings."""
        return in_both_codings(self.layout, (theta.T * self.signs).T)

    def judgement(self) -> Judgement:
        layout, prior = self.layout, self.posterior.prior
        if not prior and (infinite := unbounded(layout, self.data)).any():
            return self._diverging(infinite)
        if layout.n_parameters > MAX_HESSIAN:
            ending = "met its step limit" if self.peaks[0].status == STEP_LIMIT else "levelled off"
            sentence = (
                f"The climb {ending}, but whether at a peak is not known: the model has "
                f"{layout.n_parameters:,} parameters, and a Hessian's limit is {MAX_HESSIAN:,}."
            )
            return Judgement.withheld(layout, "unchecked", sentence)
        curvature = Curvature.at(self.posterior, self.peaks[0].theta)
        own = curvature.matrix - (prior.curvature if prior else 0)
        spectrum = interruptible(np.linalg.eigvalsh, own)[::-1] / self.n_rows
        return self._by_curvature(curvature)._replace(spectrum=spectrum)

    def _by_curvature(self, curvature: Curvature) -> Judgement:
        posterior, (theta, _, status), folds = self.posterior, self.peaks[0], self.folds
        if not posterior.prior:
            outward = _running_away(theta, curvature, status, self.n_rows)
            if outward is not None:
                return self._diverging(outward)
        if curvature.root is None:
            return (
                self._unconverged(curvature.step)
                if status == STEP_LIMIT
                else self._saddle(curvature)
            )
        with folds.progress.stage(0.1):
            sandwich = Sandwich.at(posterior, theta, curvature.root, folds.tally)
            errors = Errors(posterior, sandwich, folds, self.budget, self._reported)
        distances = np.abs(curvature.step) / errors.by_curvature()[: len(theta)]
        if distances.max() > NEAR:
            return self._unconverged(distances)
        return self._summit(
            errors, sandwich, undetermined(posterior, curvature, self._reported, folds.rng)
        )

    def _with_their_fields(self, couplings: Array) -> Array:
        """A mask over both codings: these couplings, and the fields of the units that they join."""
        touched = self._ends[:, couplings]
        fields = [x.pairs[1, len(couplings) :] for x in (self.layout, with_fields(self.layout))]
        return np.concatenate([np.append(couplings, np.isin(units, touched)) for units in fields])

    def _concerned(self, weights: Array) -> str:
        """The units that the parameters touch, with those that carry most of `weights` first."""
        load = np.bincount(self.layout.pairs.ravel(), np.tile(weights, 2), 1 + self.layout.n_units)
        load[0], everyone = 0, unit_names(self.layout, self.names)
        return listed([everyone[k] for k in np.argsort(-load, kind="stable") if load[k] > 0])

    def _diverging(self, weights: Array) -> Judgement:
        sentence = (
            f"The likelihood keeps rising as weights of {self._concerned(weights)} grow without "
            "bound. Any penalty above 0 keeps them finite."
        )
        return Judgement.withheld(self.layout, "diverging", sentence)

    def _unconverged(self, distances: Array) -> Judgement:
        units = self._concerned(_leading(distances))
        sentence = f"The climb ended short of a peak, with weights of {units} farthest from it."
        return Judgement.withheld(self.layout, "unconverged", sentence)

    def _saddle(self, curvature: Curvature) -> Judgement:
        upward = _leading(interruptible(np.linalg.eigh, curvature.matrix)[1][:, 0])
        sentence = (
            "The slope is level here, but the likelihood curves upward along weights of "
            f"{self._concerned(upward)}. Try more starts, or another seed."
        )
        return Judgement.withheld(self.layout, "saddle", sentence)

    def _summit(self, errors: Errors, sandwich: Sandwich, loose: Array) -> Judgement:
        """Tell a peak from a ridge and from several peaks. `loose` marks what is undetermined."""
        posterior, peaks, folds, p = self.posterior, self.peaks, self.folds, len(sandwich.theta)
        first = np.where(loose, np.inf, errors.by_curvature())[:p]
        with folds.progress.stage(0.4):
            rivals = find_rivals(posterior, self.penalty, peaks, first, folds, self.budget)
        farthest, sentences = np.zeros(len(loose)), []
        if rivals.offsets:
            farthest = np.abs(self._reported(np.transpose(rivals.offsets))).max(axis=1)
            sentences.append(self._rivals(rivals, farthest[:p] > Z95 * first))
        if loose[:p].any():
            sentences.append(self._loose(loose[:p]))
        if rivals.offsets and not rivals.complete:
            return Judgement("several peaks", " ".join(sentences), np.where(loose, np.inf, np.nan))

        with folds.progress.stage(0.3):
            held, tied = held_by_the_prior(posterior, sandwich.theta, self.budget)
        held &= ~loose[: len(held)]
        estimates, noises = own_estimates(posterior, sandwich)
        pushed = held & (estimates**2 > PUSHED**2 * noises)
        tied &= ~loose[: len(held)] & np.isin(self._ends, self._ends[:, pushed]).any(axis=0)
        if held.any():
            sentences.append(self._held(held, pushed))
        if tied.any():
            sentences.append(
                f"The data then determines only sums of {tied.sum():,} more couplings, whose "
                "standard errors are infinite too."
            )
        verdict = "several peaks" if rivals.offsets else "ridge" if sentences else "peak"
        sentences = sentences or [self._peak()]
        if not folds.tally.dependence.enough:
            sentences.append(folds.tally.dependence.shortfall())
            return Judgement.withheld(self.layout, verdict, " ".join(sentences))
        infinite = loose | self._with_their_fields(pushed | tied)
        if "W" in self.layout.blocks and pushed[self.layout.span("J")].any():
            sentences.append(
                "A hidden unit that copies a visible one can trade its weights with that unit's, "
                "so the rest are not determined either."
            )
            return Judgement(verdict, " ".join(sentences), np.full(len(infinite), np.inf))
        finite = errors.by_refits() + farthest / Z95
        return Judgement(verdict, " ".join(sentences), np.where(infinite, np.inf, finite))

    def _peak(self) -> str:
        peaks = self.peaks
        reached = sum(peak.height > peaks[0].height - 0.1 for peak in peaks)
        tally = f", which {reached} of {len(peaks)} starts reached" if peaks[1:] else ""
        sentence = f"The fit is at a peak{tally}, and the data determines every weight."
        alone = len(peaks) == 1 and self.layout.n_hidden > 0
        return sentence + " One start cannot show whether there are other peaks." * alone

    def _rivals(self, rivals: Rivals, outside: Array) -> str:
        others = f"{len(rivals.offsets)} other peaks" if rivals.offsets[1:] else "another peak"
        outcome = "The intervals are widened to span the peaks."
        if not rivals.complete:
            outcome = "More starts would find more peaks, so the error bars are withheld."
        return (
            f"Held-out rows cannot tell this peak from {others}, where {outside.sum():,} of the "
            f"{len(outside):,} weights differ by more than their error bars: those of "
            f"{self._concerned(outside)}. {outcome}"
        )

    def _loose(self, loose: Array) -> str:
        constant = np.flatnonzero(constant_units(self.data.spins))
        cause = " Try fewer hidden units." if self.layout.n_hidden else ""
        if len(constant):
            cause = (
                f" There is no variation in {listed([self.names[i] for i in constant.tolist()])}."
            )
        return (
            f"The data does not determine {loose.sum():,} of the {len(loose):,} weights, those of "
            f"{self._concerned(loose)}: other values fit as well, so their standard errors are "
            f"infinite.{cause}"
        )

    def _held(self, held: Array, pushed: Array) -> str:
        names, first = unit_names(self.layout, self.names), np.argsort(~pushed, kind="stable")
        pairs = self.layout.pairs[:, first[held[first]]].T
        errors = "Their intervals rest on the prior"
        if pushed.all(where=held):
            errors = "Their standard errors are infinite"
        elif pushed.any():
            errors += f", but for the first {pushed.sum():,}, whose standard errors are infinite"
        cause = "a pair never shows one of its four combinations"
        if pairs[0, 1] > self.layout.n_visible:
            cause = "a hidden unit could as well copy a visible one"
        return (
            f"Only the prior keeps {held.sum():,} of the {len(held):,} couplings finite, as when "
            f"{cause}: "
            f"{listed([f'{names[i]} with {names[k]}' for i, k in pairs])}. {errors}."
        )
