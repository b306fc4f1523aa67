"""What kind of point a fit ended at, said in a sentence, and the error bars that it deserves."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from boltzscape.aliases import Array
from boltzscape.fitting.effort import Effort
from boltzscape.fitting.parameters import in_both_codings, listed, unit_names, with_fields
from boltzscape.fitting.posterior import Peak, Posterior
from boltzscape.fitting.rivals import Z95, find_rivals
from boltzscape.fitting.uncertainty import Curvature, constant_units, standard_errors, undetermined
from boltzscape.fitting.validation import Folds
from boltzscape.learning.newton import SATURATED
from boltzscape.learning.result import DIVERGED, STEP_LIMIT
from boltzscape.limits import MAX_HESSIAN
from boltzscape.models.machine import Layout
from boltzscape.patterns import Patterns

VERDICTS = ("peak", "several peaks", "ridge", "saddle", "diverging", "unconverged", "unchecked")
NEAR = 0.25  # At a peak, Newton's step moves no weight by more than this share of its error.
FLAT = 1e-3  # A curvature of the summed log-likelihood that no finite weight would have.


class Judgement(NamedTuple):
    verdict: str
    explanation: str
    errors: Array  # Of `in_both_codings(θ)`: NaN where withheld, inf where undetermined.
    spectrum: Array = np.empty(0)  # The eigenvalues of −∇²L, falling.

    @classmethod
    def withheld(cls, layout: Layout, verdict: str, explanation: str) -> "Judgement":
        size = layout.n_parameters + with_fields(layout).n_parameters
        return cls(verdict, f"{explanation} There are no error bars.", np.full(size, np.nan))


def _leading(direction: Array) -> Array:
    """The sizes of a direction's larger components, and 0 for the rest."""
    return np.abs(direction) * (np.abs(direction) >= np.abs(direction).max() / 2)


def unseen_pairs(data: Patterns, fields: bool = True) -> Array:
    """(2, k): the pairs of varying units that never show one of their four combinations.

    Without fields, only agreement and disagreement count.
    """
    n, size = data.spins.shape[1], 8192
    seen = np.zeros((2 * n, 2 * n), dtype=bool)
    for start in range(0, len(data.spins), size):
        spins = data.spins[start : start + size]
        states = np.hstack([spins > 0, spins < 0]).astype(np.float32)
        seen |= states.T @ states > 0
    table = seen.reshape(2, n, 2, n)
    lacking = ~(table if fields else table | table[::-1, :, ::-1]).all(axis=(0, 2))
    varies = (constant_units(data.spins) == 0) | (not fields)
    return np.stack(
        np.nonzero(np.triu(lacking & table.any(axis=(0, 2)), 1) & np.outer(varies, varies))
    )


def _unbounded(layout: Layout, data: Patterns) -> Array:
    """(p,): a mask of the parameters that the data's empty cells alone send to infinity."""
    infinite = np.zeros((1 + layout.n_units,) * 2, dtype=bool)
    infinite[0, 1 : 1 + layout.n_visible] = constant_units(data.spins) != 0
    if "W" in layout.blocks:
        infinite[tuple(1 + unseen_pairs(data, layout.has_fields))] = True
    return infinite[tuple(layout.pairs)]


def _running_away(theta: Array, curvature: Curvature, status: str, n_rows: float) -> Array | None:
    """θ's part in the directions that have gone flat, if that part is large."""
    if np.abs(theta).max() < SATURATED:
        return None
    curvatures, axes = np.linalg.eigh(curvature.matrix)
    flat = axes[:, curvatures < max(FLAT, 1e-7 * n_rows)]
    outward = flat @ (theta @ flat)
    return _leading(outward) if status == DIVERGED or np.linalg.norm(outward) > SATURATED else None


class Judge:
    """Judges `peaks[0]`, the highest of the points that a fit's starts led to."""

    def __init__(
        self,
        posterior: Posterior,
        peaks: Sequence[Peak],
        folds: Folds,
        effort: Effort,
        names: Sequence[str],
    ) -> None:
        self.posterior, self.peaks, self.folds, self.effort = posterior, peaks, folds, effort
        self.layout, self.names = posterior.sample.layout, names

    def judgement(self) -> Judgement:
        layout, data = self.layout, self.posterior.sample.patterns
        if not self.posterior.penalty and (infinite := _unbounded(layout, data)).any():
            return self._diverging(infinite)
        if layout.n_parameters > MAX_HESSIAN:
            ending = "met its step limit" if self.peaks[0].status == STEP_LIMIT else "levelled off"
            sentence = (
                f"The climb {ending}, but whether at a peak is not known: the model has "
                f"{layout.n_parameters:,} parameters, and a Hessian's limit is {MAX_HESSIAN:,}."
            )
            return Judgement.withheld(layout, "unchecked", sentence)
        self.folds.progress.stage("Error bars")
        curvature = Curvature.at(self.posterior, self.peaks[0].theta)
        spectrum = np.linalg.eigvalsh(curvature.matrix)[::-1] / self.posterior.sample.n_rows
        return self._by_curvature(curvature)._replace(spectrum=spectrum - self.posterior.decay)

    def _by_curvature(self, curvature: Curvature) -> Judgement:
        posterior, (theta, _, status) = self.posterior, self.peaks[0]
        if not posterior.penalty:
            outward = _running_away(theta, curvature, status, posterior.sample.n_rows)
            if outward is not None:
                return self._diverging(outward)
        if curvature.root is None:
            return (
                self._unconverged(curvature.step)
                if status == STEP_LIMIT
                else self._saddle(curvature)
            )
        errors = standard_errors(posterior, theta, curvature.root, self.folds.tally)
        distances = np.abs(curvature.step) / errors[: len(theta)]
        if distances.max() > NEAR:
            return self._unconverged(distances)
        errors[undetermined(posterior, theta, curvature, self.folds.rng)] = np.inf
        return self._summit(errors)

    def _concerned(self, weights: Array) -> str:
        """The units that the parameters touch, with those that carry most of `weights` first."""
        load = np.bincount(self.layout.pairs.ravel(), np.tile(weights, 2), 1 + self.layout.n_units)
        load[0], everyone = 0, unit_names(self.layout, self.names)
        return listed([everyone[k] for k in np.argsort(-load, kind="stable") if load[k] > 0])

    def _diverging(self, weights: Array) -> Judgement:
        sentence = (
            f"The likelihood keeps rising as weights of {self._concerned(weights)} grow without "
            'bound. A prior, such as penalty="auto", keeps them finite.'
        )
        return Judgement.withheld(self.layout, "diverging", sentence)

    def _unconverged(self, distances: Array) -> Judgement:
        units = self._concerned(_leading(distances))
        sentence = f"The climb ended short of a peak, with weights of {units} farthest from it."
        return Judgement.withheld(self.layout, "unconverged", sentence)

    def _saddle(self, curvature: Curvature) -> Judgement:
        upward = _leading(np.linalg.eigh(curvature.matrix)[1][:, 0])
        sentence = (
            "The slope is level here, but the likelihood curves upward along weights of "
            f"{self._concerned(upward)}. Try more starts, or another seed."
        )
        return Judgement.withheld(self.layout, "saddle", sentence)

    def _summit(self, errors: Array) -> Judgement:
        """Tell a peak from a ridge and from several peaks."""
        peaks, p = self.peaks, self.layout.n_parameters
        loose, verdict, sentences = np.isinf(errors[:p]), "peak", []
        offsets, complete = find_rivals(self.posterior, peaks, errors[:p], self.folds, self.effort)
        if offsets:
            farthest = np.abs(in_both_codings(self.layout, np.transpose(offsets))).max(axis=1)
            outside = farthest[:p] > Z95 * errors[:p]
            others = f"{len(offsets)} other peaks" if offsets[1:] else "another peak"
            verdict, errors = "several peaks", errors + farthest / Z95
            outcome = "The intervals are widened to span the peaks."
            if not complete:
                errors[np.isfinite(errors)] = np.nan
                outcome = "More starts would find more peaks, so the error bars are withheld."
            sentences.append(
                f"Held-out rows cannot tell this peak from {others}, where {outside.sum():,} of "
                f"the {p:,} weights differ by more than their error bars: those of "
                f"{self._concerned(outside)}. {outcome}"
            )
        if loose.any():
            verdict = verdict if offsets else "ridge"
            sentences.append(self._ridge(loose))
        if not sentences:
            reached = sum(peak.height > peaks[0].height - 0.1 for peak in peaks)
            tally = f", which {reached} of {len(peaks)} starts reached" if peaks[1:] else ""
            sentences.append(f"The fit is at a peak{tally}, and the data determines every weight.")
            if len(peaks) == 1 and self.layout.n_hidden:
                sentences.append("One start cannot show whether there are other peaks.")
        if not self.folds.tally.dependence.enough:
            sentences.append("The series is too short for its correlation time.")
            return Judgement.withheld(self.layout, verdict, " ".join(sentences))
        return Judgement(verdict, " ".join(sentences), errors)

    def _ridge(self, loose: Array) -> str:
        constant = np.flatnonzero(constant_units(self.posterior.sample.patterns.spins))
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
