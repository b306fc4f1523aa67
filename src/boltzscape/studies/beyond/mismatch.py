"""Teachers that break the student's assumptions: other weights, and other architectures."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from boltzscape.aliases import Array
from boltzscape.analysis.matching import rms
from boltzscape.analysis.weak_coupling import effective_couplings
from boltzscape.io.tables import INTEGER, REAL, REALS, TEXT
from boltzscape.studies.grid.analyse import per_data_set
from boltzscape.studies.grid.generate import DataSet
from boltzscape.studies.grid.infer import attempt_of
from boltzscape.studies.task import Row, Task


def weight_shapes(task: Task) -> pd.DataFrame:
    """The distance from each family's fitted magnitudes to each family's true ones, pooled.

    It is the mean gap between their quantiles, in units of g/√(No·Nh). `quantiles` sets how many;
    the tails beyond the outermost, where runaway weights lie, do not count.
    """
    fits, rows = task.table("fits/weight_families"), []
    levels = (np.arange(task.settings["quantiles"]) + 0.5) / task.settings["quantiles"]

    def quantiles(table: pd.DataFrame, column: str) -> Array:
        pooled = [
            np.abs(J) * np.sqrt(len(J)) / g for J, g in zip(table[column], table.g, strict=True)
        ]
        return np.quantile(np.concatenate(pooled), levels)

    for (family, n_samples), own in fits.groupby(["weights", "n_samples"], sort=False):
        for candidate, others in fits[fits.n_samples == n_samples].groupby("weights", sort=False):
            gaps = np.abs(quantiles(own, "J_fit") - quantiles(others, "J_true"))
            rows.append((family, n_samples, candidate, gaps.mean()))
    return pd.DataFrame(rows, columns=["weights", "n_samples", "candidate", "distance"])


@per_data_set(
    student_architecture=TEXT,
    student_hidden=INTEGER,
    divergence=REAL,
    rms_error=REAL,
    guess_error=REAL,
    coupling_error=REAL,
    couplings_true=REALS,
    couplings_fit=REALS,
    W_true=REALS,
)
def imitation(task: Task, data: DataSet, fits: list[Row]) -> Iterator[Row]:
    """The best fit of each shape, and its effective pair couplings beside the teacher's.

    `divergence` is the teacher's log-likelihood less the fit's: KL(teacher ‖ fit) for population
    data. `coupling_error` is relative to the size of the teacher's effective couplings.
    """
    true = effective_couplings(data.teacher)
    ascending = sorted(fits, key=lambda fit: fit["log_likelihood"])
    best = {attempt_of(fit).layout(data.source): fit for fit in ascending}
    for layout, fit in sorted(best.items()):
        found = effective_couplings(layout.machine(fit["theta_fit"]))
        yield fit | {
            "divergence": fit["teacher_log_likelihood"] - fit["log_likelihood"],
            "coupling_error": rms(found - true) / rms(true),
            "couplings_true": true,
            "couplings_fit": found,
        }
