"""Arrays and sparse matrices as sheets: which axis is which, and one byte per cell."""

import math
import mmap
from collections.abc import Collection
from dataclasses import replace
from typing import Any

import numpy as np

from boltzscape.aliases import Array
from boltzscape.errors import InputError, TooLargeError
from boltzscape.io.options import ReadOptions
from boltzscape.io.sheet import Column, Sheet
from boltzscape.io.values import BLANK, Value, text_of

MAX_CELLS = 2_000_000_000
_BLOCK = 1 << 18
_SMALL: tuple[Value, ...] = (BLANK, *range(-1, 254))  # The usual values have the lowest codes.
_BYTES: tuple[Value, ...] = tuple(range(256))


def require_size(n_rows: float, n_units: int, way_on: str) -> None:
    if n_rows * n_units > MAX_CELLS:
        raise TooLargeError(
            f"{n_rows:,.0f} rows of {n_units:,} units are past the limit of {MAX_CELLS:,} cells. "
            + way_on
        )


def require_upright(n_rows: int, n_columns: int, slack: int) -> None:
    """Stop at a table so wide that its rows may be the units.

    The `slack` is 1 for a file without names, 3 with names, and 10 for data in memory, whose
    caller knows the convention.
    """
    if n_columns > slack * (n_rows + 8):
        raise InputError(
            f"There are {n_rows:,} rows and {n_columns:,} columns, so the table may be transposed. "
            "Set `unit_axis` to 0 if each row is a unit, or to 1 if each column is."
        )


def columns_of(matrix: Array) -> tuple[Column, ...]:
    """The columns of an (n, k) array."""
    if matrix.dtype.kind in "OUSMm":
        return tuple(_words(column) for column in matrix.T)
    if matrix.dtype.kind not in "biuf":
        raise InputError(f"The array holds {matrix.dtype} values; give real numbers or words.")
    levels = {"bool": ("False", "True"), "uint8": _BYTES}.get(matrix.dtype.name, _SMALL)
    codes = np.empty(matrix.shape[::-1], np.uint8)
    small = np.ones(len(codes), bool)
    by_column = matrix.flags.f_contiguous
    height = _BLOCK if by_column else max(64, _BLOCK // len(codes))
    width = max(1, _BLOCK // len(matrix)) if by_column else len(codes)
    for left in range(0, len(codes), width):
        for top in range(0, len(matrix), height):
            block = np.asarray(matrix[top : top + height, left : left + width])
            if levels is _SMALL:
                block, fits = _narrow(block)
                small[left : left + width] &= fits
            codes[left : left + width, top : top + height] = block.T
            if isinstance(matrix.base, mmap.mmap) and hasattr(mmap, "MADV_DONTNEED"):
                _release(matrix)
    return tuple(
        Column(codes[j], levels) if small[j] else _numbers(matrix[:, j]) for j in range(len(codes))
    )


def _release(matrix: Any) -> None:
    """Give back the pages of a read-only mapped file, which is often 8 times the codes' size."""
    if getattr(matrix, "mode", None) == "r":
        matrix.base.madvise(mmap.MADV_DONTNEED)


def _narrow(block: Array) -> tuple[Array, Array | bool]:
    """Codes into `_SMALL`, and for each column whether they are exact."""
    if block.dtype.kind != "f" and block.min() >= -1 and block.max() < 254:
        return block.astype(np.uint8) + np.uint8(2), True
    blank = np.isnan(block)
    with np.errstate(invalid="ignore"):
        codes = (block.astype(np.int16) + 2).astype(np.uint8)
    exact = ((codes.astype(np.int16) - 2 == block) & (codes > 0)) | blank
    codes[blank] = 0
    return codes, bool(exact.all()) or exact.all(axis=0)


def _numbers(cells: Array) -> Column:
    column = Column(np.asarray(cells))
    return column.coded() if np.isinf(cells).any() else column  # Infinity is a stray word.


def _words(cells: Array) -> Column:
    if cells.dtype.kind == "O":
        return Column.of(cells)
    distinct, codes = np.unique(cells, return_inverse=True)
    column = Column.of(distinct.astype(str) if cells.dtype.kind in "Mm" else distinct)
    return Column(column.cells[codes], column.levels)


def array_sheet(array: Any, options: ReadOptions, widths: Collection[int], in_file: bool) -> Sheet:
    """An array or sparse matrix as a sheet. `widths` are the column counts that a model expects."""
    if 0 in array.shape:
        raise InputError(f"There is no data: the array's shape is {array.shape}.")
    if names := array.dtype.names:
        columns = [columns_of(array[name].reshape(-1, 1))[0] for name in names]
        return Sheet(tuple(columns), tuple(map(text_of, names)))
    if isinstance(array, np.ma.MaskedArray):
        array = np.ma.filled(array.astype(float if array.dtype.kind in "biuf" else object), np.nan)
    if array.ndim == 1 and array.dtype.kind in "US" and len(set(np.char.str_len(array))) == 1:
        characters = np.ascontiguousarray(array, f"U{len(array[0])}").view("U1")
        if np.isin(characters, ["0", "1"]).all():
            array = characters.reshape(len(array), -1)
    if array.ndim == 1 and len(array) in widths:
        array = array.reshape(1, -1)
    if array.ndim > 2 and options.unit_axis is None and options.trial_axis is None:
        array = array.squeeze() if sum(n > 1 for n in array.shape) == 2 else array

    rows, units = _axes(array.shape, options, widths, in_file)
    shape = [array.shape[axis] for axis in rows]
    n_units = math.prod(array.shape[axis] for axis in units)
    require_size(math.prod(shape), n_units, "Read a part of the array.")
    if hasattr(array, "tocsc"):
        columns = _sparse_columns((array if rows == [0] else array.T).tocsc())
    elif array.ndim == 2:
        columns = list(columns_of(array if rows == [0] else array.T))
    else:
        columns = list(columns_of(array.transpose(*rows, *units).reshape(-1, n_units)))
    sheet = Sheet(tuple(columns))
    if rows != [0] or len(units) > 1:
        axes = " and ".join(map(str, units))
        sheet = sheet.noting(f"Units lie along axis {axes} of the array of shape {array.shape}.")
    if len(rows) == 1:
        return sheet
    n_trials, n_bins = shape
    return replace(
        sheet,
        where=lambda row: f"trial {row // n_bins}, row {row % n_bins} (counting from 0)",
        groups=np.repeat(np.arange(n_trials, dtype=np.int32), n_bins),
        order="trials",
    )


def _sparse_columns(matrix: Any) -> list[Column]:
    step = max(1, 16 * _BLOCK // matrix.shape[0])
    blocks = (matrix[:, j : j + step].toarray() for j in range(0, matrix.shape[1], step))
    return [column for block in blocks for column in columns_of(block)]


def _axes(
    shape: tuple[int, ...], options: ReadOptions, widths: Collection[int], in_file: bool
) -> tuple[list[int], list[int]]:
    """The axes that make the rows (trials first, then time), and those that make the units."""
    n = len(shape)
    if n < 2:
        raise InputError(
            f"The array has shape {shape}, but samples need a row each and a column per unit. "
            "For spike times, give `bin_width`."
        )
    trials = [] if options.trial_axis is None else [options.trial_axis]
    units = list(options.unit_axis or ())
    for axis in (*units, *trials):
        if not -n <= axis < n:
            raise InputError(f"An array of shape {shape} has no axis {axis}; axes count from 0.")
    units, trials = sorted(axis % n for axis in units), [axis % n for axis in trials]
    if not units:
        fitting = [axis for axis in range(n) if shape[axis] in widths and axis not in trials]
        if n == 2:
            if not widths:
                require_upright(shape[0], shape[1], slack=1 if in_file else 10)
            units = [0] if fitting == [0] and in_file and shape[1] > shape[0] else [1]
        elif len(fitting) == 1:
            units = fitting
        elif math.prod(shape[1:]) in widths and not trials:
            units = list(range(1, n))
    rest = [axis for axis in range(n) if axis not in units + trials]
    if not units or len(rest) != 1 or len(units + trials + rest) != n:
        raise InputError(
            f"The axes of the array of shape {shape} are ambiguous. Counting from 0, give "
            "`unit_axis` and, for repeated trials, a different `trial_axis`, so that one axis is "
            "left for the samples. For a stack of images, set `unit_axis` to 1,2."
        )
    return trials + rest, units
