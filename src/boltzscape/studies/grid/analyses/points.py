"""The points of parameter space that analyses probe."""

from collections.abc import Iterator

from boltzscape.aliases import Array
from boltzscape.analysis.matching import match
from boltzscape.analysis.surface import sphere
from boltzscape.models.machine import Layout
from boltzscape.studies.grid.generate import DataSet, draw_parameters, weight_unit
from boltzscape.studies.task import Row, Task


def named_points(task: Task, data: DataSet, fit: Row, layout: Layout) -> dict[str, Array]:
    """The teacher, the fit matched to it, and a point drawn like a teacher.

    A student of another shape has no teacher's point.
    """
    random = draw_parameters(data.source, layout, task.rng("point", *data.source.teacher_key))
    if layout != data.teacher.layout:
        return {"fit": fit["theta_fit"], "random": random}
    matched = match(layout.machine(fit["theta_fit"]), data.teacher)
    return {"teacher": data.teacher.parameters, "fit": matched.parameters, "random": random}


def spheres(
    task: Task, settings: Row, data: DataSet, fit: Row, layout: Layout
) -> Iterator[tuple[float, Array]]:
    """Each radius, in units, with its random points about the fit."""
    for radius in settings["radii"]:
        rng = task.rng("sphere", *data.source.teacher_key, radius)
        size = radius * weight_unit(layout)
        yield radius, sphere(fit["theta_fit"], size, settings["points"], rng)
