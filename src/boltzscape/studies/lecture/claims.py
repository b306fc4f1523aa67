"""The lecture's claims, and the rule that judges each."""

import numpy as np
import pandas as pd

from boltzscape.studies.claim import (
    Estimate,
    Finding,
    bootstrap,
    claim,
    graded,
    proportion,
    tallied,
)

CAPACITY = 0.138
BEST_PUBLISHED = -51.88  # Bars and stripes, 3×3 with 4 hidden units (Melchior et al. 2016).


@claim(
    "lecture_hopfield",
    "Asynchronous updates recall corrupted patterns, and never raise the energy.",
    "No flip raises the energy, and 95% of the cues with at most 20% of their spins flipped end "
    "with an overlap of 0.99 or more.",
    "studies/hopfield_recall",
)
def lecture_recall(paths: pd.DataFrame) -> Finding:
    changes = np.concatenate([np.diff(energy) for energy in paths.energy])
    recalled = proportion([path[-1] >= 0.99 for path in paths.overlap[paths.corruption <= 0.2]])
    rises = int((changes > 0).sum())
    measured = f"{rises} of {len(changes):,} flips raise the energy; share recalled {recalled}."
    return Finding(tallied(rises == 0, recalled.value >= 0.95), recalled, measured)


def _breaking_load(probes: pd.DataFrame) -> float:
    """The load at which the share of overlaps above 0.9 first falls through a half."""
    kept = (probes.overlap > 0.9).groupby(probes.load).mean()
    below = np.flatnonzero(kept < 0.5)
    if not len(below) or below[0] == 0:
        return np.nan
    around = kept.iloc[[below[0], below[0] - 1]]
    return float(np.interp(0.5, around, around.index))


@claim(
    "lecture_hopfield",
    "Retrieval breaks down near 0.138 patterns per unit.",
    "The load at which half the patterns are lost, extrapolated linearly in 1/√N to an infinite "
    "network, is within 0.01 of 0.138. Partly if the largest network's is within 0.03.",
    "studies/hopfield_capacity",
)
def lecture_capacity(probes: pd.DataFrame) -> Finding:
    loads = pd.Series({n: _breaking_load(of_size) for n, of_size in probes.groupby("n_units")})
    known = loads.dropna()
    limit = np.polyfit(known.index**-0.5, known, 1)[1] if len(known) > 1 else np.nan
    verdict = graded(abs(limit - CAPACITY) <= 0.01, abs(loads.iloc[-1] - CAPACITY) <= 0.03)
    sizes = ", ".join(f"{load:.3f} at N = {n:,}" for n, load in loads.items())
    return Finding(verdict, Estimate(limit), f"Breaks at {sizes}; extrapolated, {limit:.3f}.")


@claim(
    "lecture_annealing",
    "Annealing escapes local minima on a rugged landscape, but is no help on a golf course.",
    "On spin glasses the longest schedule finds the ground state more often than greedy descent "
    "(the paired interval is above 0). On golf courses it does no better than blind guessing.",
    "studies/annealing_optimiser",
)
def lecture_annealing_optimises(runs: pd.DataFrame) -> Finding:
    longest = runs.sweeps.max()
    rugged = runs[runs.landscape == "rugged"].pivot_table("found", "instance", "sweeps")
    golf = runs[(runs.landscape == "golf") & (runs.sweeps == longest)]
    gain = bootstrap(np.mean, rugged[longest] - rugged[0])
    return Finding(
        tallied(gain.low > 0, bootstrap(np.mean, golf.found - golf.blind).low <= 0),
        gain,
        f"Spin glasses: {rugged[longest].mean():.1%} of runs after {longest:,} sweeps, against "
        f"{rugged[0].mean():.1%} for greedy descent, a gain of {gain}. Golf courses: "
        f"{golf.found.mean():.2%}, against {golf.blind.mean():.2%} for blind guessing.",
    )


@claim(
    "lecture_annealing",
    "Annealing reaches equilibrium sooner than running at the final temperature.",
    "At the longest schedule, the exact distance from equilibrium is smaller after annealing than "
    "after a quench, on average over machines (the paired interval is above 0).",
    "studies/annealing_equilibrium",
)
def lecture_annealing_equilibrates(runs: pd.DataFrame) -> Finding:
    last = runs[runs.sweeps == runs.sweeps.max()].pivot_table("exact", "instance", "schedule")
    gain = bootstrap(np.mean, last.quenched - last.annealed)
    return Finding(
        graded(gain.low > 0, gain.value > 0),
        gain,
        f"Mean total variation {last.annealed.mean():.3f} annealed and {last.quenched.mean():.3f} "
        f"quenched; difference {gain}.",
    )


@claim(
    "lecture_gibbs",
    "The stochastic update rule samples the Boltzmann distribution.",
    "The total variation falls as a power of the number of sweeps between −0.6 and −0.4, and ends "
    "below 0.01.",
    "studies/gibbs_convergence",
)
def lecture_gibbs_samples(chains: pd.DataFrame) -> Finding:
    table = chains[chains.method == "gibbs"].pivot_table("distance", "replicate", "n_samples")
    sizes, last = np.log(table.columns), table.iloc[:, -1].mean()
    slope = bootstrap(lambda rows: np.polyfit(sizes, np.log(rows.mean(axis=0)), 1)[0], table)
    measured = f"Exponent {slope}; total variation {last:.2g} after {table.columns[-1]:,} sweeps."
    return Finding(tallied(-0.6 <= slope.value <= -0.4, last < 0.01), slope, measured)


def _solved(runs: pd.DataFrame, size: int, least: float) -> Finding:
    runs = runs[runs["size"] == size]
    solved = (runs.n_codes == size).groupby(runs.method)
    share = proportion(solved.get_group("annealing"))
    counts = "; ".join(f"{how.replace('_', ' ')}, {s.sum()} of {len(s)}" for how, s in solved)
    measured = f"Runs with all {size} codes: {counts}."
    return Finding(graded(share.value >= least, share.value > 0), share, measured)


@claim(
    "lecture_encoder",
    "The two-phase rule solves the 4-2-4 encoder (published: 250 of 250 runs).",
    "Every annealed run gives the four patterns different hidden codes. Partly if some do.",
    "studies/encoder_learning",
)
def lecture_encoder_424(runs: pd.DataFrame) -> Finding:
    return _solved(runs, 4, 1.0)


@claim(
    "lecture_encoder",
    "The two-phase rule usually solves the 8-3-8 encoder (published: 16 of 20 runs).",
    "At least 80% of the annealed runs find all eight codes. Partly if some do.",
    "studies/encoder_learning",
)
def lecture_encoder_838(runs: pd.DataFrame) -> Finding:
    return _solved(runs, 8, 0.8)


@claim(
    "lecture_encoder",
    "Mean field costs accuracy.",
    "From the same starts, it ends further from the data than annealing (the paired interval of "
    "the difference in relative entropy is above 0).",
    "studies/encoder_learning",
)
def lecture_mean_field(runs: pd.DataFrame) -> Finding:
    runs = runs.assign(final=[curve[-1] for curve in runs.divergence])
    final = runs.pivot_table("final", ["size", "replicate"], "method")
    cost = bootstrap(np.mean, final.mean_field - final.annealing)
    measured = f"Mean field ends {cost} nats further from the data than annealing."
    return Finding(graded(cost.low > 0, cost.value > 0), cost, measured)


@claim(
    "lecture_encoder",
    "Clamping the input classifies it.",
    "In the annealed runs that found every code, each pattern's first group makes its own unit of "
    "the second group the likeliest. Partly if more than half the patterns do.",
    "studies/encoder_learning",
)
def lecture_clamping(runs: pd.DataFrame) -> Finding:
    right = runs.classified[(runs.method == "annealing") & (runs.n_codes == runs["size"])]
    if right.empty:
        return Finding(graded(False), Estimate(np.nan), "No annealed run found every code.")
    share = right.mean()
    measured = f"{share:.1%} of the patterns are classified correctly, in {len(right)} runs."
    return Finding(graded(share == 1, share > 0.5), Estimate(share), measured)


@claim(
    "lecture_contrastive",
    "Exact learning beats the best published likelihood on bars and stripes, −51.88.",
    "The best exact run is above −51.88, and above every sampled run.",
    "studies/contrastive_training",
)
def lecture_exact_learning(runs: pd.DataFrame) -> Finding:
    best = runs.groupby("rule").final.max()
    exact, sampled = best["exact"], best.drop(["exact", "exact_steps"], errors="ignore")
    return Finding(
        tallied(exact > BEST_PUBLISHED, exact > sampled.max()),
        Estimate(exact),
        f"Best exact run {Estimate(exact):.2f}; best sampled run {Estimate(sampled.max()):.2f} "
        f"({sampled.idxmax()}).",
    )


@claim(
    "lecture_contrastive",
    "Contrastive divergence is biased, less so with more steps, and still learns well.",
    "CD's exact bias falls with every rise in k, and centred CD-1's median run covers half the way "
    "from its first epoch to the exact runs' median.",
    ["studies/contrastive_bias", "studies/contrastive_training"],
)
def lecture_cd(biases: pd.DataFrame, runs: pd.DataFrame) -> Finding:
    cd = biases[biases.method == "cd"].pivot_table("exact", "steps", "fitting_steps")
    rises = int((np.diff(cd, axis=0) > 1e-12).sum())
    final = runs.groupby("rule").final.median()
    first = np.median([curve[0] for curve in runs.curve[runs.rule == "cd1"]])
    covered = Estimate((final["cd1"] - first) / (final["exact"] - first))
    return Finding(
        tallied(rises == 0, covered.value >= 0.5),
        covered,
        f"The largest RMS bias is {cd.iloc[0].max():.2g} at k = {cd.index[0]} and "
        f"{cd.iloc[-1].max():.2g} at k = {cd.index[-1]}, and {rises} steps in k raise it; "
        f"CD-1 covers {covered} of the way.",
    )


@claim(
    "lecture_ais",
    "The error estimate of annealed importance sampling covers the exact log Z.",
    "Among estimates that are not doubted, the interval for the share within 1.96 standard errors "
    "of the exact value includes 95%. Partly if the share is 85% or more.",
    "studies/ais_coverage",
)
def lecture_ais_coverage(runs: pd.DataFrame) -> Finding:
    trusted = runs[~runs.doubted]
    if trusted.empty:
        return Finding(graded(False), Estimate(np.nan), "Every estimate was doubted.")
    share = proportion(trusted.error.abs() <= 1.96 * trusted.standard_error)
    return Finding(
        graded(share.low <= 0.95 <= share.high, share.value >= 0.85),
        share,
        f"Coverage {share} over {len(trusted)} machines; {runs.doubted.sum()} more were doubted.",
    )


@claim(
    "lecture_units",
    "The same learning rule trains Gaussian and rate-coded units.",
    "For each kind of unit, the median student closes 90% of the gap in held-out log-likelihood "
    "from unconnected units to its teacher.",
    "studies/units_teachers",
)
def lecture_other_units(runs: pd.DataFrame) -> Finding:
    gain = np.array([curve[-1] for curve in runs.curve]) - runs.independent
    closed = (gain / (runs.teacher - runs.independent)).groupby(runs.case).median()
    shares = "; ".join(f"{case.replace('_', ' ')}, {share:.1%}" for case, share in closed.items())
    return Finding(tallied(*(closed >= 0.9)), Estimate(closed.min()), f"Gap closed: {shares}.")


@claim(
    "lecture_units",
    "Third-order connections learn three-bit parity, and pairwise ones alone cannot.",
    "The even states get more than 0.99 of the probability from the third-order model, and less "
    "than 0.51 from the pairwise one.",
    "studies/units_parity",
)
def lecture_parity(states: pd.DataFrame) -> Finding:
    even = states[states["data"] > 0].groupby("model").probability.sum()
    third, pairwise = even["third_order"], even["pairwise"]
    measured = f"The even states get {third:.4f} with triples, and {pairwise:.4f} with pairs alone."
    return Finding(tallied(third > 0.99, pairwise < 0.51), Estimate(third), measured)


def _test_error(table: pd.DataFrame, **where: object) -> float:
    """The error of the row that matches, or NaN if the study had none."""
    matching = table[table[list(where)].eq(pd.Series(where)).all(axis=1)]
    return float(matching.test_error.mean())


@claim(
    "lecture_autoencoder",
    "Six code units reconstruct curves with a quarter of the error of PCA with 18 components.",
    "The ratio of test errors is 0.25 or less. Partly if it is below 1.",
    "studies/curves_autoencoder",
)
def lecture_beats_pca(table: pd.DataFrame) -> Finding:
    deep = _test_error(table, method="autoencoder", start="pretrained")
    linear = _test_error(table, method="pca", components=18)
    ratio = Estimate(deep / linear)
    measured = f"Squared error {deep:.3g} against {linear:.3g}, a ratio of {ratio}."
    return Finding(graded(ratio.value <= 0.25, ratio.value < 1), ratio, measured)


@claim(
    "lecture_autoencoder",
    "A deep autoencoder is hard to train without pretraining.",
    "After the same fine-tuning, a random start has at least twice the test error of a pretrained "
    "one. Partly if its error is higher at all.",
    "studies/curves_autoencoder",
)
def lecture_pretraining(table: pd.DataFrame) -> Finding:
    pretrained = _test_error(table, method="autoencoder", start="pretrained")
    random = _test_error(table, method="autoencoder", start="random")
    ratio = Estimate(random / pretrained)
    measured = f"Squared error {random:.3g} from a random start and {pretrained:.3g} pretrained."
    return Finding(graded(ratio.value >= 2, ratio.value > 1), ratio, measured)


CLAIMS = [
    lecture_recall,
    lecture_capacity,
    lecture_annealing_optimises,
    lecture_annealing_equilibrates,
    lecture_gibbs_samples,
    lecture_encoder_424,
    lecture_encoder_838,
    lecture_mean_field,
    lecture_clamping,
    lecture_exact_learning,
    lecture_cd,
    lecture_ais_coverage,
    lecture_other_units,
    lecture_parity,
    lecture_beats_pca,
    lecture_pretraining,
]
