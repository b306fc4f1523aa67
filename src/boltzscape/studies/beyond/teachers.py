"""Teachers and data for the studies that are not a grid of fits."""

from collections.abc import Iterator
from itertools import product

import numpy as np

from boltzscape.analysis.fisher import visible_distribution
from boltzscape.models.machine import Machine
from boltzscape.patterns import Patterns
from boltzscape.studies.task import Row, Task


def teachers(task: Task, architecture: str = "rbm") -> Iterator[tuple[Row, Machine]]:
    """The coordinates of each of the study's `teachers` in each of its `networks`, at g = 1."""
    grid = product(task.settings["networks"], range(task.settings["teachers"]))
    for network, replicate in task.progress(list(grid)):
        n_visible, n_hidden = map(int, network.split("x"))
        rng = task.rng("teacher", network, replicate)
        coordinates = {"replicate": replicate, "n_visible": n_visible, "n_hidden": n_hidden}
        yield coordinates, Machine.random(n_visible, n_hidden, 1, architecture, seed=rng)


def scaled(machine: Machine, g: float) -> Machine:
    return machine.with_parameters(g * machine.parameters)


def independent_counts(machine: Machine, n_samples: int, rng: np.random.Generator) -> Patterns:
    """Independent draws from a small machine, at a cost that does not grow with their number."""
    spins, probabilities = visible_distribution(machine)
    counts = rng.multinomial(n_samples, probabilities / probabilities.sum())
    return Patterns(spins[counts > 0], counts[counts > 0])
