"""Checks on an experiment that a schema cannot express, since they span several keys."""

from collections.abc import Iterator, Mapping
from typing import Any

from boltzscape.errors import TooLargeError
from boltzscape.experiments.grid import POPULATION, attempts, sources
from boltzscape.limits import MAX_LISTED, require_enumerable, require_hessian_size


def impossibilities(settings: Mapping[str, Any]) -> Iterator[str]:
    """Each message starts with the key at fault."""
    if settings["lag"] >= settings["check_every"]:
        yield "lag must be smaller than check_every."
    if settings["shards"] > settings["teachers"]:
        yield "shards must not be more than teachers."
    if settings["count_hidden"] and POPULATION in settings["samplers"]:
        yield f"count_hidden does not go with the {POPULATION} sampler."
    one_each = dict(settings, g=[1.0], noise=[1.0], restarts=1, clamp_values=0)
    for source in sources(one_each, range(1)):
        layout, size = source.layout, f"{source.n_visible}x{source.n_hidden}"
        if layout.n_parameters == 0 or (source.n_hidden == 0) != (source.architecture == "ising"):
            yield f"networks: {size} does not suit the architecture {source.architecture}."
        if source.sampler == POPULATION and source.n_visible > MAX_LISTED:
            yield f"samplers: {POPULATION} lists every state, so No ≤ {MAX_LISTED}."
        if settings["count_hidden"] and layout.n_units > MAX_LISTED:
            yield f"networks: count_hidden lists every state, so No + Nh ≤ {MAX_LISTED}."
        if settings["clamp_values"] and not source.n_hidden:
            yield "clamp_values holds J₁₁, which an Ising model does not have."
        for plane in settings.get("slices", {}).get("planes", []):
            if any(i > source.n_visible or j > source.n_hidden for i, j in plane):
                yield f"slices.planes: {plane} lies outside the J of {size}."
        if "solutions" in settings and layout[:2] != (2, 1):
            yield "networks must be 2x1, the only size whose solutions are known in closed form."
        try:
            require_enumerable(layout)
            for attempt in attempts(one_each, source):
                student = attempt.layout(source)
                require_enumerable(student)
                if attempt.optimiser == "newton":
                    require_hessian_size(student)
                if attempt.start in ("teacher", "noisy") and student != layout:
                    yield f"starts: {attempt.start} needs a student of the teacher's shape."
        except TooLargeError as error:
            yield f"networks: {error}"
