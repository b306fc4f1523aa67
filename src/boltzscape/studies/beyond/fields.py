"""What visible and hidden fields do to the symmetries and to the error."""

from itertools import product

import numpy as np
import pandas as pd

from boltzscape.analysis.fisher import visible_distribution
from boltzscape.analysis.matching import relabelled, rms, rms_error
from boltzscape.analysis.precision import fisher_modes
from boltzscape.exact.likelihood import Likelihood
from boltzscape.learning.learn import climb
from boltzscape.models.machine import Machine
from boltzscape.studies.beyond.teachers import independent_counts, teachers
from boltzscape.studies.task import Row, Task

KINDS = {"visible": (1, 0), "hidden": (0, 1), "both": (1, 1)}


def symmetry_losses(teacher: Machine) -> Row:
    """The KL divergence from a teacher with fields to each of its images.

    The images reverse the hidden units' order, flip one unit's weights and field, flip its weights
    alone, and mirror v → −v. `loss_after_climb` is what is left of the third once it has climbed.
    """
    likelihood = Likelihood(teacher.layout, visible_distribution(teacher))
    order = np.arange(teacher.n_hidden)
    signs = np.where(order == 0, -1, 1)
    images = {
        "loss_permuted": relabelled(teacher, order[::-1], np.ones(len(order))),
        "loss_unit_flipped": relabelled(teacher, order, signs),
        "loss_weights_flipped": Machine(teacher.J * signs, f=teacher.f, b=teacher.b),
        "loss_mirrored": Machine(-teacher.J, f=-teacher.block("f"), b=teacher.b),
    }
    points = {name: image.parameters for name, image in images.items()}
    points["loss_after_climb"] = climb(likelihood, points["loss_weights_flipped"]).theta
    height = likelihood.value(teacher.parameters)
    return {name: height - likelihood.value(theta) for name, theta in points.items()}


def field_effects(task: Task) -> pd.DataFrame:
    """Teachers with normal fields of each size, on each layer. The student fits every field.

    `rms_error` is that of J, over several independent data sets.
    """
    rows, settings = [], task.settings
    cases = [("none", 0.0), *product(KINDS, settings["field_sizes"])]
    for coordinates, unit in teachers(task):
        rng = task.rng("fields", *coordinates.values())
        f, b = rng.normal(size=unit.n_visible), rng.normal(size=unit.n_hidden)
        for g, (kind, size) in product(settings["g"], cases):
            on_visible, on_hidden = KINDS.get(kind, (0, 0))
            teacher = Machine(g * unit.J, f=size * on_visible * f, b=size * on_hidden * b)
            rng = task.rng("data", *coordinates.values(), g, kind, size)
            errors = []
            for _ in range(settings["data_sets"]):
                data = independent_counts(teacher, settings["n_samples"], rng)
                end = climb(Likelihood(teacher.layout, data), teacher.parameters)
                errors.append(rms_error(teacher.with_parameters(end.theta), teacher))
            modes = fisher_modes(teacher)
            rows.append(
                coordinates
                | {"g": g, "kind": kind, "field_size": size, "rms_error": rms(np.array(errors))}
                | {f"bound_{k}": modes.error(settings["n_samples"], block=k) for k in "Jfb"}
                | (symmetry_losses(teacher) if g == settings["g"][-1] else {})
            )
    return pd.DataFrame(rows)
