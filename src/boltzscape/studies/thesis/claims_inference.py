"""The thesis's claims on sampling and on how well weights are inferred (chapter 2, section 3.1)."""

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
from boltzscape.studies.cuts import by_teacher, first_network, most_data, networks
from boltzscape.studies.thesis.claims_statistics import (
    half_power_verdict,
    listed,
    median,
    sizes,
    slope,
    span,
)

_HALF_POWER = "within 0.1 of −½ (partly: within 0.25)"


@claim(
    "2.3",
    "Sampling error falls as D^−½.",
    f"The log-log slope of the joint states' median RMS error is {_HALF_POWER}.",
    "frequencies/sampling_error",
)
def sampling_error_slope(errors: DataFrame) -> Finding:
    found = slope(by_teacher(errors[errors.units == "joint"], "rms_error", "n_samples"))
    return Finding(half_power_verdict(found), found, f"Slope {found}.")


@claim(
    "2.4",
    "True and random starts end at the same error.",
    "At least 90% of random starts end within 10% of the true start's error (partly: half do).",
    "fits/learning_curves",
)
def starts_agree(fits: DataFrame) -> Finding:
    true = fits[fits.start == "teacher"].set_index("replicate").rms_error
    random = by_teacher(fits[fits.start == "random"], "rms_error", "restart")
    found = bootstrap(np.mean, (random.div(true, axis=0) - 1).abs() <= 0.1)
    text = (
        f"{found:.0%} of random starts agree. The median error is {true.median():.3g} from the "
        f"teacher and {np.median(random):.3g} from random starts."
    )
    return Finding(graded(found.value >= 0.9, found.value >= 0.5), found, text)


@claim(
    "2.5",
    "An sRBM's result depends on its start.",
    "At the largest D, (1) the random start's error in J is above the true start's, and (2) the "
    "two results lie further apart than the true start's result lies from the teacher, both as "
    "median ratios whose intervals are above 1.",
    "fits/semi_restricted",
)
def srbm_depends_on_start(fits: DataFrame) -> Finding:
    true, random = (
        most_data(fits[fits.start == s]).set_index("replicate") for s in ("teacher", "random")
    )
    worse = median(random.rms_error / true.rms_error)
    gaps = np.sqrt(((np.stack(random.J_fit) - np.stack(true.J_fit)) ** 2).mean(axis=1))
    apart = median(gaps / true.rms_error)
    text = (
        f"The random start's error is {worse} times the true start's, and the two results are "
        f"{apart} times that error apart."
    )
    return Finding(tallied(worse.low > 1, apart.low > 1), worse, text)


@claim(
    "2.6",
    "The spread of Monte Carlo learning falls as samples^−½, whatever D.",
    "(1) The log-log slope of the median spread is within 0.1 of −½. (2) The geometric mean spread "
    "differs by less than 25% between data sizes.",
    "jitter/monte_carlo_noise",
)
def monte_carlo_noise(jitter: DataFrame) -> Finding:
    found = slope(by_teacher(jitter, "spread", "monte_carlo_samples"))
    logs = jitter.assign(spread=np.log(jitter.spread))
    across = span(np.exp(by_teacher(logs, "spread", "n_samples")), np.mean)
    text = f"Slope {found}. The largest spread over the smallest, among data sizes, is {across}."
    return Finding(tallied(abs(found.value + 0.5) <= 0.1, across.value < 1.25), found, text)


@claim(
    "3.1",
    "Inference error falls as D^−½.",
    "Over the sizes whose median error beats a random guess's, the log-log slope of the median "
    f"error is {_HALF_POWER}.",
    "fits/data_size",
)
def error_slope(fits: DataFrame) -> Finding:
    fits = first_network(fits)
    errors = by_teacher(fits, "rms_error", "n_samples")
    errors = errors.loc[:, errors.median() < fits.guess_error.median()]
    found = slope(errors)
    text = f"Slope {found}, from medians {listed(errors.median())} over {errors.shape[1]} sizes."
    return Finding(half_power_verdict(found), found, text)


@claim(
    "3.1",
    "Small data sets do worse than a random guess.",
    "At the smallest D, the median ratio of the fit's error to a guess's has its interval above 1 "
    "(partly: the median alone is).",
    "fits/data_size",
)
def small_data_worse_than_guess(fits: DataFrame) -> Finding:
    fits = first_network(fits)
    fits = fits[fits.n_samples == fits.n_samples.min()]
    found = median(fits.rms_error / fits.guess_error)
    text = f"The error is {found} times a guess's {sizes(fits)}."
    return Finding(graded(found.low > 1, found.value > 1), found, text)


@claim(
    "C.1",
    "The inferred weights' distribution approaches the teacher's.",
    "For each network, the KL divergence at the largest D is under a tenth of that at the "
    "smallest.",
    "studies/weight_distribution",
)
def weights_distribution(divergences: DataFrame) -> Finding:
    ratios = {}
    for label, rows in networks(divergences).items():
        table = rows.pivot_table("divergence", index="resample", columns="n_samples")
        ratio = table.iloc[:, -1] / table.iloc[:, 0]
        ratios[label] = Estimate(ratio[0], *ratio[1:].quantile([0.025, 0.975]))
    text = "; ".join(f"{ratio:.2g} for {label}" for label, ratio in ratios.items())
    verdict = tallied(*(ratio.value < 0.1 for ratio in ratios.values()))
    return Finding(verdict, max(ratios.values()), f"The ratio is {text}.")


@claim(
    "3.2",
    "Noise in the start of up to about one unit does not matter, and larger noise does.",
    "At the largest D, the median ratio of the error to that at the least noise is (1) within 10% "
    "of 1 at every noise up to 1 unit, and (2) above 2 at every noise from 10 units.",
    "fits/start_noise",
)
def small_noise_harmless(fits: DataFrame) -> Finding:
    errors = by_teacher(most_data(fits[fits.start == "noisy"]), "rms_error", "noise")
    ratios = {noise: median(errors[noise] / errors.iloc[:, 0]) for noise in errors}
    small = [ratio for noise, ratio in ratios.items() if noise <= 1]
    large = [ratio for noise, ratio in ratios.items() if noise >= 10]
    worst = max(small, key=lambda ratio: abs(ratio.value - 1), default=Estimate(np.nan))
    mildest = min(large, default=Estimate(np.nan))
    text = f"Up to 1 unit the ratio is at worst {worst}; from 10 units it is at least {mildest}."
    return Finding(tallied(abs(worst.value - 1) <= 0.1, mildest.value > 2), mildest, text)


@claim(
    "3.2",
    "Runs from noisy starts never reach 10,000 steps.",
    "No run of figure 3.2 stops at the step limit.",
    ["fits/start_noise", "continued/start_noise"],
)
def step_limit_never_reached(fits: DataFrame, continued: DataFrame) -> Finding:
    fits = fits[fits.start == "noisy"].assign(stopped=fits.status == "step_limit")
    found = bootstrap(np.mean, fits.groupby("replicate").stopped.mean())
    longer = continued[continued.selected]
    text = (
        f"{found:.0%} of runs reach the limit. Running the {len(longer)} large-noise fits on with "
        f"no stopping rule takes their median error from {longer.rms_error_before.median():.3g} to "
        f"{longer.rms_error.median():.3g}."
    )
    return Finding(graded(found.value == 0), found, text)


@claim(
    "3.3",
    "The error is least for g between 1 and 10.",
    "At each D, the median error and the median error over g are both least at a g from 1 to 10.",
    "fits/coupling_strength",
)
def goldilocks(fits: DataFrame) -> Finding:
    def best_g(errors: DataFrame) -> Estimate:
        return bootstrap(lambda rows: errors.columns[np.median(rows, axis=0).argmin()], errors)

    tables = [by_teacher(rows, "rms_error", "g") for _, rows in fits.groupby("n_samples")]
    absolute, relative = [best_g(t) for t in tables], [best_g(t / t.columns) for t in tables]
    text = (
        f"The error is least at g = {listed(absolute)}, and the error over g at "
        f"{listed(relative)}, {sizes(fits)}."
    )
    return Finding(tallied(*(1 <= g.value <= 10 for g in absolute + relative)), absolute[-1], text)


@claim(
    "3.5",
    "From the true start, the error does not depend on the number of visible units.",
    "At each D, the median errors for the different No are within a factor of 2.",
    "fits/visible_count",
)
def visible_count_harmless(fits: DataFrame) -> Finding:
    groups = fits[fits.start == "teacher"].groupby("n_samples")
    spans = [span(by_teacher(rows, "rms_error", "n_visible")) for _, rows in groups]
    text = f"The largest median over the smallest is {listed(spans)} {sizes(fits)}."
    return Finding(tallied(*(each.value < 2 for each in spans)), max(spans), text)


@claim(
    "3.5",
    "The error grows with the number of hidden units.",
    "At each D, the log-log slope of the median error against Nh has its interval above 0.",
    "fits/hidden_count",
)
def hidden_count_hurts(fits: DataFrame) -> Finding:
    slopes = [
        slope(by_teacher(rows, "rms_error", "n_hidden")) for _, rows in fits.groupby("n_samples")
    ]
    text = f"The error grows as Nh to the power {listed(slopes)} {sizes(fits)}."
    return Finding(tallied(*(each.low > 0 for each in slopes)), min(slopes), text)


@claim(
    "C.5",
    "Information criteria cannot find the number of hidden units.",
    "For each teacher size, none of AIC, corrected AIC and BIC picks it in over half of the data "
    "sets.",
    "criteria/model_size",
)
def criteria_miss_hidden_count(criteria: DataFrame) -> Finding:
    best, texts = [], []
    for n_hidden, rows in criteria.groupby("n_hidden"):
        picks = {
            name: by_teacher(rows, name, "student_hidden").idxmin(axis=1)
            for name in ("aic", "aicc", "bic")
        }
        hits = {name: proportion(pick == n_hidden) for name, pick in picks.items()}
        best.append(max(hits.values()))
        texts.append(
            f"with {n_hidden} hidden, AIC is right in {hits['aic']:.0%} and BIC in "
            f"{hits['bic']:.0%}"
        )
    text = f"On Metropolis data: {'; '.join(texts)}."
    return Finding(tallied(*(each.value <= 0.5 for each in best)), max(best), text)
