"""Files of named arrays: npz, MATLAB (v7.3 included) and HDF5. Nothing is ever unpickled."""

from collections.abc import Callable, Iterator, Mapping
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from boltzscape.errors import InputError
from boltzscape.io.options import ReadOptions
from boltzscape.io.values import listing, show


class _Variable(NamedTuple):
    shape: tuple[int, ...]
    kind: str  # "numbers", "lists" (a cell array) or "other"
    load: Callable[[], Any]


def choose(wanted: str | None, shown: Mapping[str, str], likely: list[str], noun: str) -> str:
    """The name that the option `variable` gives, or the only likely one."""
    if wanted in shown or (wanted is None and len(likely) == 1):
        return wanted or likely[0]
    if wanted is None and not likely:
        raise InputError(f"There is no {noun} with data; found {listing([*shown.values()]) or 0}.")
    cause = f"There is no {noun} {show(wanted)}" if wanted else f"Several {noun}s could be the data"
    choices = [shown[name] for name in (shown if wanted else likely)]
    raise InputError(f"{cause}. Set `variable` to one of {listing(choices, 20)}.")


def read_variable(path: Path, options: ReadOptions, spikes: bool) -> tuple[Any, str]:
    """An array, sparse matrix, or list or dict of spike times, and a note of which it was."""
    if path.suffix.lower() == ".npz":
        with np.load(path, allow_pickle=False) as archive:
            if {"format", "shape", "data"} <= set(archive.files):
                from scipy.sparse import load_npz

                return load_npz(path), "The file holds a sparse matrix."
            return _pick(dict(_npz_variables(archive)), options, spikes)

    import h5py

    if h5py.is_hdf5(path):
        with h5py.File(path, "r") as file:
            return _pick(dict(_hdf5_variables(file, "")), options, spikes)

    from scipy.io import loadmat

    contents = {name: item for name, item in loadmat(path).items() if not name.startswith("__")}
    return _pick(dict(_matlab_variables(contents, "")), options, spikes)


def _pick(variables: dict[str, _Variable], options: ReadOptions, spikes: bool) -> tuple[Any, str]:
    def having(kind: str, *ranks: int) -> list[str]:
        return [
            name
            for name, item in variables.items()
            if item.kind == kind and sum(n != 1 for n in item.shape) in ranks
        ]

    matrices, vectors = having("numbers", *range(2, 33)), having("numbers", 1)
    likely = matrices + (having("lists", 1, 2) if spikes or not matrices else [])
    if spikes and not likely and options.variable is None and len(vectors) > 1:
        return {name: variables[name].load() for name in variables}, "Each array is a unit."
    shown = {name: f"{show(name)} {item.shape}" for name, item in variables.items()}
    name = choose(options.variable, shown, likely or vectors, "array")
    if variables[name].kind == "other":
        raise InputError(f"{shown[name]} is not an array of numbers.")
    return variables[name].load(), f"The variable is {shown[name]}."


def _npz_variables(archive: Any) -> Iterator[tuple[str, _Variable]]:
    for name in archive.files:
        with archive.zip.open(f"{name}.npy") as member:
            version = np.lib.format.read_magic(member)
            reader = "read_array_header_1_0" if version == (1, 0) else "read_array_header_2_0"
            shape = getattr(np.lib.format, reader)(member)[0]
        yield name, _Variable(shape, "numbers", partial(archive.get, name))


def _matlab_variables(contents: Mapping[str, Any], prefix: str) -> Iterator[tuple[str, _Variable]]:
    for name, item in contents.items():
        if item.dtype.names and item.size == 1:
            fields = {field: item[field].item() for field in item.dtype.names}
            yield from _matlab_variables(fields, f"{prefix}{name}.")
        elif item.dtype.kind == "O":
            yield prefix + name, _Variable(item.shape, "lists", partial(_cell_list, item))
        else:
            kind = "numbers" if item.dtype.kind in "biuf" else "other"
            yield prefix + name, _Variable(item.shape, kind, partial(contents.get, name))


def _cell_list(cells: Any) -> dict[int, Any]:
    if sum(n > 1 for n in cells.shape) > 1:
        raise InputError(
            f"The cell array has shape {cells.shape}; give one cell of spike times per unit, "
            "or a table with columns for unit, time and trial."
        )
    return dict(enumerate(cells.ravel()))


def _hdf5_variables(group: Any, prefix: str) -> Iterator[tuple[str, _Variable]]:
    """MATLAB stores its axes in reverse; they are turned back, to match its other formats."""
    for name, item in group.items():
        if item is None or name.startswith("#"):
            continue
        matlab = item.attrs.get("MATLAB_class")
        if "MATLAB_sparse" in item.attrs:
            shape = (int(item.attrs["MATLAB_sparse"]), len(item["jc"]) - 1)
            yield prefix + name, _Variable(shape, "numbers", partial(_hdf5_sparse, item, shape))
        elif hasattr(item, "items"):
            yield from _hdf5_variables(item, f"{prefix}{name}.")
        elif matlab == b"cell":
            yield prefix + name, _Variable(item.shape[::-1], "lists", partial(_hdf5_cells, item))
        else:
            is_object = matlab == b"char" or "MATLAB_object_decode" in item.attrs
            kind = "numbers" if item.dtype.kind in "biuf" and not is_object else "other"
            shape = item.shape[:: -1 if matlab else 1]
            yield prefix + name, _Variable(shape, kind, partial(_hdf5_array, item))


def _hdf5_array(item: Any) -> Any:
    if item.attrs.get("MATLAB_empty"):  # Its numbers are then its shape.
        return np.empty((0, 0))
    return item[()].T if "MATLAB_class" in item.attrs else item[()]


def _hdf5_cells(item: Any) -> dict[int, Any]:
    return {i: _hdf5_array(item.file[link]) for i, link in _cell_list(item[()]).items()}


def _hdf5_sparse(item: Any, shape: tuple[int, int]) -> Any:
    from scipy.sparse import csc_array

    if "data" not in item:
        return csc_array(shape)
    return csc_array((item["data"][()], item["ir"][()], item["jc"][()]), shape=shape)
