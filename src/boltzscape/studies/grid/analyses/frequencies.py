"""How often each state was drawn, beside its exact probability (section 2.5)."""

from collections.abc import Iterator

import numpy as np

from boltzscape.analysis.matching import rms
from boltzscape.exact.partition import log_partition
from boltzscape.io.tables import REAL, REALS, TEXT
from boltzscape.patterns import all_states, state_numbers
from boltzscape.sampling.flips import Network
from boltzscape.studies.grid.analyse import per_data_set
from boltzscape.studies.grid.generate import DataSet
from boltzscape.studies.task import Row, Task


@per_data_set(units=TEXT, frequencies=REALS, probabilities=REALS, rms_error=REAL)
def frequencies(task: Task, data: DataSet, fits: list[Row]) -> Iterator[Row]:
    """States are listed as in a truth table: all −1 first, with the last unit changing fastest."""
    teacher, (spins, counts) = data.teacher, data.counted
    states = -all_states(teacher.layout.n_units)[:, ::-1]
    exact = np.exp(-Network.of(teacher).energies(states) - log_partition(teacher))
    drawn = np.bincount(state_numbers(-spins[:, ::-1]), counts / counts.sum(), len(states))
    for units, n_states in [("joint", len(states)), ("visible", 2**teacher.n_visible)]:
        seen, true = (table.reshape(n_states, -1).sum(axis=1) for table in (drawn, exact))
        yield {
            "units": units,
            "frequencies": seen,
            "probabilities": true,
            "rms_error": rms(seen - true),
        }
