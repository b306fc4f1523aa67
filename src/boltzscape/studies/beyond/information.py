"""Studies of the teacher alone: its Fisher information and its thermodynamics."""

from itertools import product

import numpy as np
import pandas as pd

from boltzscape.aliases import Array
from boltzscape.analysis.fisher import fisher_information, visible_distribution
from boltzscape.analysis.precision import fisher_modes
from boltzscape.analysis.thermodynamics import (
    critical_strength,
    glass_susceptibility,
    specific_heat,
)
from boltzscape.analysis.weak_coupling import rotation_basis, subspace_overlap
from boltzscape.exact.likelihood import Likelihood
from boltzscape.models.machine import Layout, Machine
from boltzscape.studies.beyond.teachers import scaled, teachers
from boltzscape.studies.task import Task


def criticality(task: Task) -> pd.DataFrame:
    """Response functions against g/g_c, and the Cramér–Rao error for one row where it is cheap."""
    rows, settings = [], task.settings
    for coordinates, unit in teachers(task):
        for reduced in settings["reduced_g"]:
            g = reduced * critical_strength(*unit.J.shape)
            teacher, bound = scaled(unit, g), np.nan
            if (
                unit.J.size <= settings["bound_parameters"]
                and coordinates["replicate"] < settings["bound_teachers"]
                and reduced <= settings["bound_reduced_g"]
            ):
                rng = task.rng("draws", *coordinates.values())
                information = fisher_information(teacher, settings["bound_samples"], rng)
                eigenvalues = np.linalg.eigvalsh(information)
                bound = np.sqrt(np.mean(1 / eigenvalues)) if eigenvalues[0] > 0 else np.inf
            rows.append(
                coordinates
                | {"reduced_g": reduced, "g": g, "cramer_rao": bound}
                | {"specific_heat": specific_heat(teacher)}
                | {"susceptibility": glass_susceptibility(teacher)}
            )
    return pd.DataFrame(rows)


def _rotation_losses(teacher: Machine, angles: Array) -> Array:
    """KL(teacher ‖ teacher with its first two hidden units rotated), at each angle."""
    likelihood = Likelihood(teacher.layout, visible_distribution(teacher))
    heights = []
    for cos, sin in zip(np.cos(angles), np.sin(angles), strict=True):
        J = np.hstack([teacher.J[:, :2] @ [[cos, -sin], [sin, cos]], teacher.J[:, 2:]])
        heights.append(likelihood.value(J.ravel()))
    return likelihood.value(teacher.parameters) - np.array(heights)


def soft_modes(task: Task) -> pd.DataFrame:
    """How the Nh(Nh − 1)/2 softest modes lie, and what a finite rotation by 0…180° costs.

    `variance_share` is those modes' part of the Cramér–Rao variance, and `localisation` is the
    greatest part of the very softest mode that lies on the weights of one visible unit.
    """
    rows, angles = [], np.linspace(0, np.pi, task.settings["angles"])
    for coordinates, unit in teachers(task):
        rotations = rotation_basis(unit.J)
        k = rotations.shape[1]
        for g in task.settings["g"]:
            teacher = scaled(unit, g)
            _, eigenvalues, axes, _ = fisher_modes(teacher)
            softest = axes[:, 0].reshape(unit.J.shape)
            found = {
                "eigenvalues": eigenvalues,
                "overlap": subspace_overlap(axes[:, :k], rotations),
                "variance_share": (1 / eigenvalues[:k]).sum() / (1 / eigenvalues).sum(),
                "localisation": np.square(softest).sum(axis=1).max(),
                "rotation_losses": _rotation_losses(teacher, angles),
            }
            rows.append(coordinates | {"g": g} | found)
    return pd.DataFrame(rows)


def fisher_rank(task: Task) -> pd.DataFrame:
    """The rank at random points, beside the bound that counting sets.

    Without fields P(v) = P(−v), which leaves 2^(No − 1) − 1 free probabilities. `last_kept` and
    `first_dropped` are the eigenvalues on either side of the cut, over the largest.
    """
    rows, settings = [], task.settings
    sizes = product(range(2, settings["most_visible"] + 1), range(1, settings["most_hidden"] + 1))
    grid = product(("rbm", "srbm"), sizes, range(settings["teachers"]))
    for architecture, (n_visible, n_hidden), replicate in task.progress(list(grid)):
        layout = Layout.of(n_visible, n_hidden, architecture)
        p, rng = layout.n_parameters, task.rng(architecture, n_visible, n_hidden, replicate)
        modes = fisher_modes(layout.machine(rng.normal(0, settings["weight_size"], p)))
        relative = np.append(np.nan, modes.eigenvalues / modes.eigenvalues[-1])
        rows.append(
            {"architecture": architecture, "n_visible": n_visible, "n_hidden": n_hidden}
            | {"replicate": replicate, "n_parameters": p, "rank": modes.rank}
            | {"counted": min(p, 2 ** (n_visible - 1) - 1)}
            | {"last_kept": relative[-modes.rank], "first_dropped": relative[-modes.rank - 1]}
        )
    return pd.DataFrame(rows)


def data_needed(task: Task) -> pd.DataFrame:
    """The independent rows at which the Cramér–Rao error in J is a given share of a weight."""
    rows = []
    for architecture in ("rbm", "srbm"):
        for (coordinates, unit), g in product(teachers(task, architecture), task.settings["g"]):
            modes = fisher_modes(scaled(unit, g))
            goal = task.settings["relative_error"] * g / np.sqrt(unit.J.size)
            needed = np.inf if modes.is_singular else (modes.error(1) / goal) ** 2
            rows.append(coordinates | {"architecture": architecture, "g": g, "n_needed": needed})
    return pd.DataFrame(rows)
