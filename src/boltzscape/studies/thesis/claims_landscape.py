"""The thesis's claims on the likelihood surface: its curvature, ridges and peaks."""

import math

import numpy as np
from pandas import DataFrame

from boltzscape.studies.claim import (
    Estimate,
    Finding,
    bootstrap,
    claim,
    graded,
    proportion,
    tallied,
)
from boltzscape.studies.cuts import by_teacher, first_network, most_data
from boltzscape.studies.thesis.claims_statistics import listed, median, sizes, slope, span

LEVEL = 1e-10  # Likelihoods or curvatures closer than this differ by rounding error.


def _nearest(table: DataFrame, g: float) -> float:
    return float(min(table.g.unique(), key=lambda each: abs(math.log(each / g))))


@claim(
    "3.4",
    "The peak's width does not depend on g.",
    "The width is the distance at which the mean likelihood has dropped by 0.1 nats. Its medians "
    "for the different g are within a factor of 3 (partly: 10).",
    "sphere_likelihood/peak_width",
)
def peak_width(spheres: DataFrame) -> Finding:
    def width(rows: DataFrame) -> float:
        rows = rows.sort_values("radius")
        drop = np.maximum.accumulate((rows.fit_log_likelihood - rows["mean"]).clip(lower=LEVEL))
        return float(np.exp(np.interp(np.log(0.1), np.log(drop), np.log(rows.radius))))

    widths = first_network(spheres).groupby(["replicate", "g"]).apply(width).unstack()
    found = span(widths)
    text = (
        f"The median width is {listed(widths.median())} units at g = {listed(widths.columns)}: a "
        f"factor of {found}."
    )
    return Finding(graded(found.value < 3, found.value < 10), found, text)


@claim(
    "3.6",
    "The 2×1 RBM has a continuum of maxima.",
    "The likelihood is level to 10⁻¹⁰ along the curve of equal tanh J₁₁·tanh J₂₁, and no point of "
    "the plotted surface is higher.",
    ["solutions/smallest_rbm", "slices/smallest_rbm"],
)
def ridge_2x1(solutions: DataFrame, slices: DataFrame) -> Finding:
    ridge = solutions.query("kind == 'solution' and replicate == 0").log_likelihood
    highest = np.concatenate(slices[slices.replicate == 0]["values"].tolist()).max()
    found = Estimate(ridge.max() - ridge.min())
    text = f"The likelihood varies by {found:.1g} over {len(ridge)} points of the curve."
    return Finding(graded(found.value < LEVEL and highest < ridge.max() + LEVEL), found, text)


@claim(
    "3.8",
    "Nearly every fit has only negative eigenvalues, and the rest stopped early.",
    "(1) At least 90% of fits have no positive eigenvalue. (2) All the others have none after 10⁵ "
    "more steps with no stopping rule.",
    "continued/spectra",
)
def fit_is_a_peak(continued: DataFrame) -> Finding:
    fits = first_network(continued)
    found, mended = proportion(~fits.selected), fits[fits.selected].largest <= LEVEL
    text = (
        f"{found:.0%} of {len(fits)} fits are peaks. Of the other {len(mended)}, {mended.sum()} "
        "become peaks."
    )
    return Finding(tallied(found.value >= 0.9, mended.all()), found, text)


@claim(
    "3.9",
    "Positive eigenvalues appear within about 10⁻² units of a fit.",
    "The median over teachers of the least radius with a positive eigenvalue is at most 3·10⁻² "
    "units (partly: 0.3).",
    "sphere_curvature/concave_region",
)
def concave_radius(spheres: DataFrame) -> Finding:
    largest = by_teacher(first_network(spheres), "largest", "radius")
    found = median(np.where(largest > LEVEL, largest.columns, np.inf).min(axis=1))
    text = (
        f"The first positive eigenvalue is met at {found} units, among radii half a decade apart."
    )
    return Finding(graded(found.value <= 0.03, found.value <= 0.3), found, text)


@claim(
    "3.10",
    "Near g = 2 the Hessian at the teacher is negative too.",
    "At the largest D and g = 2, the mean largest eigenvalue at the teacher has its interval below "
    "0 (partly: it is negative for most teachers).",
    "curvature/coupling_strength",
)
def teacher_inside_peak(spectra: DataFrame) -> Finding:
    rows = most_data(spectra[(spectra.point == "teacher") & (spectra.g == _nearest(spectra, 2))])
    found, share = bootstrap(np.mean, rows.largest), proportion(rows.largest < 0)
    text = f"The mean largest eigenvalue is {found}; it is negative for {share:.0%} of teachers."
    return Finding(graded(found.high < 0, share.value > 0.5), found, text)


@claim(
    "3.10",
    "Strong weights give flat directions.",
    "At the largest D and every g from 10, the median magnitude of the largest eigenvalue at the "
    "fit is under 1% of that at g = 2.",
    "curvature/coupling_strength",
)
def flat_at_large_g(spectra: DataFrame) -> Finding:
    largest = by_teacher(most_data(spectra[spectra.point == "fit"]), "largest", "g").abs()
    ratios = {
        g: bootstrap(
            lambda rows: np.divide(*np.median(rows, axis=0)), largest[[g, _nearest(spectra, 2)]]
        )
        for g in largest
        if g >= 10
    }
    worst = max(ratios.values(), default=Estimate(np.nan))
    text = f"The ratio is {listed(ratios.values())} at g = {listed(ratios)}."
    return Finding(
        graded(worst.value < 0.01, any(r.value < 0.01 for r in ratios.values())), worst, text
    )


@claim(
    "3.11",
    "Up to 40% of the eigenvalues at the teacher are positive at Nh = 10, and their sum per "
    "parameter hardly depends on Nh.",
    "(1) At the largest Nh, the highest mean share among data sizes is from 30 to 50%. (2) At each "
    "D, the mean sums for Nh of 2 and more are within a factor of 2.",
    "teacher_curvature/teacher_spectra",
)
def positive_share(spectra: DataFrame) -> Finding:
    shares = by_teacher(
        spectra[spectra.n_hidden == spectra.n_hidden.max()], "positive_share", "n_samples"
    )
    found = bootstrap(lambda rows: rows.mean(axis=0).max(), shares)
    sums = [
        by_teacher(rows, "positive_sum", "n_hidden")
        for _, rows in spectra[spectra.n_hidden > 1].groupby("n_samples")
    ]
    spans = [span(table, np.mean) for table in sums]
    text = (
        f"The share reaches {found:.0%}. The sum varies with Nh by a factor of "
        f"{listed(s.value for s in spans)} {sizes(spectra)}."
    )
    return Finding(tallied(0.3 <= found.value <= 0.5, all(s.value < 2 for s in spans)), found, text)


@claim(
    "3.11",
    "The sum of the positive eigenvalues falls as a power of D.",
    "The log-log slope of the mean sum has its interval below 0 (partly: only that), and a "
    "straight "
    "line explains 95% of the variance.",
    "teacher_curvature/teacher_spectra",
)
def positive_sum_falls(spectra: DataFrame) -> Finding:
    sums = by_teacher(spectra, "positive_sum", "n_samples")
    found = slope(sums, np.mean)
    explained = np.corrcoef(np.log(sums.columns), np.log(sums.mean()))[0, 1] ** 2
    text = f"Slope {found}, with R² = {explained:.3f}."
    return Finding(graded(found.high < 0 and explained >= 0.95, found.high < 0), found, text)


@claim(
    "C.9",
    "With distance from the peak, the spectrum turns symmetric and bimodal.",
    "At the radius where the mean share of positive eigenvalues is nearest a half, (1) that share "
    "is from 40 to 60%, and (2) the two signs' median magnitudes are within a factor of 3. On the "
    "thesis's signed logarithmic axis, the two signs are then the two modes.",
    "sphere_curvature/concave_region",
)
def spectrum_turns_bimodal(spheres: DataFrame) -> Finding:
    spheres = first_network(spheres)
    shares = by_teacher(spheres, "positive_share", "radius")
    radius = (shares.mean() - 0.5).abs().idxmin()
    found = bootstrap(np.mean, shares[radius])
    values = np.concatenate(spheres[spheres.radius == radius].eigenvalues.tolist())
    sides = [side[side > LEVEL] for side in (values, -values)]
    ratio = np.median(sides[0]) / np.median(sides[1]) if all(map(len, sides)) else np.nan
    text = (
        f"At {radius:g} units, {found:.1%} are positive, and their median magnitude is "
        f"{ratio:.2g} times the negative ones'. The share does not stay there: at "
        f"{shares.columns[-1]:g} units it is {shares.iloc[:, -1].mean():.0%}."
    )
    return Finding(tallied(0.4 <= found.value <= 0.6, 1 / 3 < ratio < 3), found, text)


@claim(
    "3.12",
    "The only peaks are the permutations of one solution.",
    "At the largest D, Newton's method from random starts finds no second strict peak for any "
    "teacher.",
    "peaks/other_peaks",
)
def only_permuted_peaks(peaks: DataFrame) -> Finding:
    several = [rows.groupby("replicate").peak.max() > 0 for _, rows in peaks.groupby("n_samples")]
    counts = " and ".join(f"{each.sum()} of {len(each)}" for each in several)
    found = proportion(several[-1])
    text = f"{counts} teachers have a second strict peak {sizes(peaks)}; the last is {found:.0%}."
    return Finding(graded(found.value == 0), found, text)


@claim(
    "3.12",
    "There are 2·Nh! equivalent peaks.",
    "Without fields, the number of distinct relabellings that are peaks of one height is 2·Nh! for "
    "every Nh tried.",
    "studies/symmetries",
)
def peak_count(symmetries: DataFrame) -> Finding:
    counts = symmetries[~symmetries.fields].groupby("n_hidden").n_equivalent.min()
    said = np.array([2 * math.factorial(n) for n in counts.index])
    text = (
        f"There are {listed(counts)} for Nh = {listed(counts.index)}, where 2·Nh! is "
        f"{listed(said)}."
    )
    return Finding(tallied(*(counts == said)), Estimate((counts / said).max()), text)


@claim(
    "3.12",
    "Fields reduce the number of equivalent peaks.",
    "For every Nh tried, there are fewer equivalent peaks with fields than without.",
    "studies/symmetries",
)
def fields_reduce_peak_count(symmetries: DataFrame) -> Finding:
    counts = symmetries.pivot_table("n_equivalent", index="n_hidden", columns="fields")
    ratios = counts[True] / counts[False]
    text = f"There are {listed(counts[True])} with fields and {listed(counts[False])} without."
    return Finding(tallied(*(ratios < 1)), Estimate(ratios.max()), text)


@claim(
    "A.1",
    "The 2×1 sRBM's solutions fill the surface of equation A.23.",
    "(1) The likelihood is level to 10⁻¹⁰ over the surface, and no fit is higher. (2) Every fit "
    "ends within 10⁻³ of it in W₁₂, and the fits' J differ by more than 0.1.",
    "solutions/smallest_srbm",
)
def srbm_continuum(solutions: DataFrame) -> Finding:
    surface, fits = (
        solutions.query(f"replicate == 0 and kind == {k!r}") for k in ("solution", "fit")
    )
    rise = (
        max(surface.log_likelihood.max(), fits.log_likelihood.max()) - surface.log_likelihood.min()
    )
    miss, extent = (
        fits.residual.abs().max(),
        np.ptp(fits[["J11", "J21"]].abs().to_numpy(), axis=0).max(),
    )
    text = (
        f"The likelihood varies by {Estimate(rise):.1g}. The {len(fits)} fits end within "
        f"{Estimate(miss):.1g} of the "
        f"surface, up to {extent:.2g} apart."
    )
    return Finding(tallied(rise < LEVEL, miss < 1e-3 and extent > 0.1), Estimate(miss), text)
