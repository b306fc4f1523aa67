"""An experiment's grid: the coordinates of its data sets and of its fits."""

from collections.abc import Iterator, Mapping
from itertools import product
from typing import Any, NamedTuple

from boltzscape.models.machine import Layout

POPULATION = "population"  # The sampler that gives exact probabilities; its n_samples is 0.

# The settings that are lists of values to combine.
DATA_AXES = [
    "networks",
    "architectures",
    "fields",
    "weights",
    "scales",
    "g",
    "samplers",
    "n_samples",
]
FIT_AXES = [
    "student_architectures",
    "student_hidden",
    "starts",
    "noise",
    "optimisers",
    "monte_carlo_samples",
]
# The settings that the data depend on, and those that the fits depend on besides.
DATA_KEYS = [*DATA_AXES, "teachers", "burn_in", "count_hidden"]
FIT_KEYS = [
    *FIT_AXES,
    *["restarts", "clamp_values", "recorded_teachers", "monte_carlo_steps", "newton_steps"],
    *["rate", "max_steps", "tolerance", "check_every", "lag"],
]


class Source(NamedTuple):
    """A teacher and the sampler that draws from it."""

    replicate: int
    n_visible: int
    n_hidden: int
    architecture: str
    fields: bool
    weights: str
    scale: str
    g: float
    sampler: str

    @property
    def layout(self) -> Layout:
        return Layout.of(self.n_visible, self.n_hidden, self.architecture, self.fields)

    @property
    def teacher_key(self) -> tuple[Any, ...]:
        """What seeds the teacher. Without g, so that curves against g follow the same draws."""
        return self[:6]


class Attempt(NamedTuple):
    """One fit to a data set."""

    student_architecture: str
    student_hidden: int
    start: str
    noise: float  # In units; 0 unless the start is "noisy" or "scattered".
    restart: int
    clamp: int  # The index of the value at which J₁₁ is first held, or −1.
    optimiser: str
    monte_carlo_samples: int  # 0 for exact averages.

    def layout(self, source: Source) -> Layout:
        return Layout.of(
            source.n_visible, self.student_hidden, self.student_architecture, source.fields
        )

    @property
    def start_key(self) -> tuple[Any, ...]:
        return self[:6]


def sources(settings: Mapping[str, Any], replicates: range) -> Iterator[Source]:
    axes = [axis for axis in DATA_AXES if axis != "n_samples"]
    found = []
    for replicate, network, *rest in product(replicates, *(settings[axis] for axis in axes)):
        n_visible, n_hidden = map(int, network.split("x"))
        found.append(Source(replicate, n_visible, 0 if rest[0] == "ising" else n_hidden, *rest))
    return iter(dict.fromkeys(found))  # As Ising models, 4x2 and 4x3 are one network.


def attempts(settings: Mapping[str, Any], source: Source) -> Iterator[Attempt]:
    students = dict.fromkeys(
        (architecture, 0 if architecture == "ising" else n_hidden)
        for architecture in settings["student_architectures"] or [source.architecture]
        for n_hidden in settings["student_hidden"] or [source.n_hidden]
    )
    starts = [
        (start, noise, restart)
        for start in settings["starts"]
        for noise in (settings["noise"] if start in ("noisy", "scattered") else [0.0])
        for restart in range(1 if start == "teacher" else settings["restarts"])
    ]
    methods = [
        (optimiser, n_samples)
        for optimiser in settings["optimisers"]
        for n_samples in (settings["monte_carlo_samples"] if optimiser == "ascent" else [0])
    ]
    clamps = range(settings["clamp_values"]) or [-1]
    for student, start, clamp, method in product(students, starts, clamps, methods):
        yield Attempt._make((*student, *start, clamp, *method))
