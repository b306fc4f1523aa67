"""The numbers that a figure plots, read back from its marks, so that they cannot differ from it."""

from collections.abc import Iterator
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.category import StrCategoryFormatter
from matplotlib.collections import LineCollection, PathCollection, PolyCollection, QuadMesh
from matplotlib.colors import to_hex
from matplotlib.contour import ContourSet
from matplotlib.figure import Figure
from matplotlib.image import AxesImage
from matplotlib.legend import Legend
from matplotlib.lines import AxLine, Line2D
from matplotlib.patches import Patch, Polygon, StepPatch
from mpl_toolkits.mplot3d.art3d import Line3D, Poly3DCollection

from boltzscape.io.values import escape

NAMES = ["panel", "title", "x_label", "y_label", "series", "mark", "label", "colour", "style"]
TICKS = ["x_name", "y_name"]
NUMBERS = ["x", "y", "z", "x_end", "y_end"]
Numbers = dict[str, Any]


class _Look(NamedTuple):
    colour: str
    style: str  # A line's marker and dashes, such as "marker o, line --".


Mark = tuple[str, Any, Numbers]  # Its kind, its artist and its numbers.
Entry = tuple[_Look, str]  # A look, and the words that explain it.


def _look(artist: Any) -> _Look:
    if isinstance(artist, Line2D):
        parts = {"marker": artist.get_marker(), "line": artist.get_linestyle()}
        style = ", ".join(f"{k} {v}" for k, v in parts.items() if v and v != "None")
        return _Look(to_hex(artist.get_color()), style)
    if isinstance(artist, AxesImage | QuadMesh | ContourSet) or not hasattr(
        artist, "get_facecolor"
    ):
        return _Look("", "")
    colours = np.vstack([np.reshape(artist.get_facecolor(), (-1, 4)), artist.get_edgecolor()])
    seen = colours[colours[:, 3] > 0]
    return _Look(to_hex(seen[0]) if len(seen) else "", "")


def _xy(points: Any) -> Numbers:
    return dict(zip("xyz", np.ma.filled(points, np.nan).T, strict=False))


def _line(ax: Axes, line: Line2D) -> Numbers:
    """A line across the whole panel has only the coordinate that is in the data's units."""
    if isinstance(line, Line3D):
        return dict(zip("xyz", line.get_data_3d(), strict=True))
    in_data = line.get_transform().contains_branch_seperately(ax.transData)
    both = _xy(line.get_xydata())
    return {name: both[name] for name, kept in zip("xy", in_data, strict=True) if kept}


def _band(band: PolyCollection) -> Numbers:
    corners = np.vstack([np.empty((0, 2)), *(path.vertices for path in band.get_paths())])
    edges = pd.Series(corners[:, 1]).groupby(corners[:, 0])
    return {"x": edges.min().index, "y": edges.min().array, "y_end": edges.max().array}


def _cells(x_edges: Any, y_edges: Any, values: Any) -> Numbers:
    x, y = np.meshgrid(*((edges[1:] + edges[:-1]) / 2 for edges in (x_edges, y_edges)))
    z: Any = np.ma.filled(np.ma.asarray(values, dtype=float), np.nan).reshape(x.size, -1)
    return {"x": x.ravel(), "y": y.ravel(), "z": z[:, :3].mean(axis=1)}  # Colours become greys.


def _image(image: AxesImage) -> Numbers:
    left, right, bottom, top = image.get_extent()
    values: Any = image.get_array()
    first, last = (bottom, top) if image.origin == "lower" else (top, bottom)
    n_rows, n_columns = values.shape[:2]
    return _cells(
        np.linspace(left, right, n_columns + 1), np.linspace(first, last, n_rows + 1), values
    )


def _marks(ax: Axes) -> Iterator[Mark]:
    """Contours and diagonals are only guides, and are left out."""
    for line in ax.lines:
        if not isinstance(line, AxLine):
            yield "points" if line.get_linestyle() == "None" else "line", line, _line(ax, line)
    for each in ax.collections:
        if isinstance(each, Poly3DCollection):
            corners = getattr(each, "_faces", np.empty((0, 3))).reshape(-1, 3)
            yield "surface", each, _xy(np.unique(corners, axis=0))
        elif isinstance(each, PolyCollection):
            yield "band", each, _band(each)
        elif isinstance(each, LineCollection):
            ends = [[*part[0], *part[-1]] for part in each.get_segments() if len(part)]
            columns = np.reshape(ends, (-1, 4)).T
            yield "segment", each, dict(zip(["x", "y", "x_end", "y_end"], columns, strict=True))
        elif isinstance(each, PathCollection):
            shades = {} if each.get_array() is None else {"z": each.get_array()}
            yield "points", each, _xy(each.get_offsets()) | shades
        elif isinstance(each, QuadMesh):
            grid = np.asarray(each.get_coordinates())
            yield "image", each, _cells(grid[0, :, 0], grid[:, 0, 1], each.get_array())
    for image in ax.images:
        yield "image", image, _image(image)
    for patch in ax.patches:
        if isinstance(patch, StepPatch):
            values, edges, _ = patch.get_data()
            yield "bar", patch, {"x": edges[:-1], "x_end": edges[1:], "y": values}
        elif isinstance(patch, Polygon):
            yield "outline", patch, _xy(patch.get_xy())
    for bars in ax.containers:
        if (patches := getattr(bars, "patches", None)) and isinstance(patches[0], Patch):
            left, _, right, top = np.transpose([bar.get_bbox().extents for bar in patches])
            yield "bar", patches[0], {"x": left, "x_end": right, "y": top}


def _entries(legends: list[Any]) -> list[Entry]:
    return [
        (_look(handle), text.get_text())
        for legend in filter(None, legends)
        for handle, text in zip(legend.legend_handles, legend.get_texts(), strict=True)
    ]


def _own_label(artist: Any) -> str:
    label = str(artist.get_label() or "")
    return "" if label.startswith("_") else label


def _labels(marks: list[Mark], near: list[Entry], far: list[Entry]) -> Iterator[str]:
    """Each mark's own label, or else the one that a reader would take from a legend.

    A band has that of the line that it follows. Colour alone says nothing about a line across the
    whole panel.
    """
    near = [(_look(artist), own) for _, artist, _ in marks if (own := _own_label(artist))] + near
    last: Entry = _Look("", ""), ""
    for kind, artist, numbers in marks:
        look, found = _look(artist), {_own_label(artist)} - {""}
        if kind == "band" and not found and look.colour == last[0].colour:
            found = {last[1]}
        for entries in (near, far):
            found = found or {text for other, text in entries if other == look}
            if len(numbers) > 1:
                found = found or {text for other, text in entries if other.colour == look.colour}
        last = look, found.pop() if len(found) == 1 else ""
        yield last[1]


def _axis_label(ax: Axes, name: str) -> str:
    """An axis's label, which a panel that shares the axis may carry instead."""
    shared = getattr(ax, f"get_shared_{name}_axes")().get_siblings(ax)
    labels = {getattr(other, f"get_{name}label")() for other in shared} - {""}
    return getattr(ax, f"get_{name}label")() or (labels.pop() if len(labels) == 1 else "")


def _tick_names(axis: Axis, places: Any) -> Any:
    """On an axis of names, such as estimators, the name at each place. Otherwise nothing."""
    formatter = axis.get_major_formatter()
    is_listed = isinstance(getattr(formatter, "func", None), partial)  # As set_ticks leaves it.
    if places is None or not (is_listed or isinstance(formatter, StrCategoryFormatter)):
        return ""
    if not len(ticks := np.asarray(axis.get_majorticklocs(), dtype=float)):
        return ""
    names = np.array([escape(name) for name in formatter.format_ticks(list(ticks))])
    distances = np.abs(places[:, None] - ticks)
    return np.where(distances.min(axis=1) <= 0.5, names[distances.argmin(axis=1)], "")


def plotted(figure: Figure) -> pd.DataFrame:
    """A row for each point of each mark. Panels and their series are numbered from 1.

    A band spans y to y_end, a bar x to x_end, and a segment both. An image's values are in z.
    """
    frames = [pd.DataFrame(columns=NAMES + TICKS + NUMBERS).astype(dict.fromkeys(NUMBERS, float))]
    legends = figure.findobj(Legend)
    shared = [legend for legend in legends if not isinstance(legend.parent, Axes)]
    panels = [ax for ax in figure.axes if ax.get_label() != "<colorbar>"]
    for panel, ax in enumerate(panels, 1):
        drawn = {id(artist): k for k, artist in enumerate(ax.get_children())}
        marks = [each for each in _marks(ax) if any(map(len, each[2].values()))]
        marks.sort(key=lambda mark: drawn[id(mark[1])])
        labels = _labels(marks, _entries([ax.get_legend(), *shared]), _entries(legends))
        title = ax.get_title("left") or ax.get_title()
        where = [panel, title, _axis_label(ax, "x"), _axis_label(ax, "y")]
        for series, (mark, artist, numbers) in enumerate(marks, 1):
            what = [series, mark, next(labels), *_look(artist)]
            columns = {name: np.asarray(values, dtype=float) for name, values in numbers.items()}
            x = (columns["x"] + columns["x_end"]) / 2 if mark == "bar" else columns.get("x")
            what += [_tick_names(ax.xaxis, x), _tick_names(ax.yaxis, columns.get("y"))]
            texts = dict(zip(NAMES + TICKS, where + what, strict=True))
            frames.append(pd.DataFrame(texts | columns))
    return pd.concat(frames, ignore_index=True)
