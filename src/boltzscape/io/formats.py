"""From any source, a path or an object in memory, to a sheet."""

import os
from collections.abc import Collection, Mapping, Sized
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from boltzscape.errors import InputError
from boltzscape.io.arrays import array_sheet, require_upright
from boltzscape.io.labels import is_label_name, transposed, without_empty_rows, without_totals
from boltzscape.io.options import ReadOptions
from boltzscape.io.sheet import Sheet
from boltzscape.io.spikes import TIME, binned, from_lists, from_sheet, line_per_unit
from boltzscape.io.text import text_sheet
from boltzscape.io.values import BLANK, MISSING, NO, YES
from boltzscape.io.variables import read_variable
from boltzscape.io.workbooks import workbook_sheet

_TYPED_ONLY = "header skip_rows"
_SPIKES_ONLY = "start stop time_column unit_column"
_UNREAD = {".xls", ".ods", ".pkl", ".pickle", ".json", ".rds", ".sav", ".dta", ".zip", ".pt"}


def load(source: Any, options: ReadOptions, widths: Collection[int], may_be_binned: bool) -> Sheet:
    """The source's sheet, binned if `options` has a bin width.

    A saved model supplies the `widths` that it expects and, if it has one, the bin width. Its new
    data `may_be_binned` already.
    """
    width = options.bin_width
    if width is None:
        options.refuse(_SPIKES_ONLY, "it is for spike times, which need `bin_width`")
    in_file = isinstance(source, str | os.PathLike)
    notes: tuple[str, ...] = ()
    if in_file:
        source, notes = _open(Path(source).expanduser(), options, widths)
        if isinstance(source, Mapping) and width is None:
            raise InputError("The variable is a cell array. For spike times, give `bin_width`.")
    else:
        options.refuse(f"{_TYPED_ONLY} variable delimiter encoding", "the data is not in a file")

    if width is not None and (lists := _lists(source, may_be_binned)) is not None:
        sheet = binned(from_lists(lists), width, options)
    elif width is None:
        sheet = _sheet(source, options, widths, in_file)
    else:
        is_table = len(getattr(source, "shape", "2D")) == 2
        as_stored = replace(options, unit_axis=(1,)) if is_table else options
        sheet = _sheet(source, as_stored, widths, in_file)
        if options.time_column or not _is_binary(sheet):
            options.refuse("yes no missing threshold trial_axis", "the data are spike times")
            sheet = binned(from_sheet(sheet, options), width, options)
        elif may_be_binned:
            sheet = _sheet(source, options, widths, in_file)
        else:
            raise InputError("`bin_width` is for spike times, but these values are binary already.")
    return replace(sheet, notes=notes + sheet.notes)


def _open(path: Path, options: ReadOptions, widths: Collection[int]) -> tuple[Any, tuple[str, ...]]:
    """What a file holds. The libraries fail in many ways on a damaged one; all mean the same."""
    if not path.is_file():
        raise InputError("This is a folder, not a file." if path.is_dir() else "No such file.")
    if not path.stat().st_size:
        raise InputError("The file is empty.")
    try:
        return _read(path, options, widths)
    except (InputError, MemoryError):
        raise
    except UnicodeError:
        raise InputError(
            f"The file is not {options.encoding or 'UTF-8'} text. Save it as UTF-8, or give its "
            "`encoding`, such as cp1252 or utf-16."
        ) from None
    except Exception as error:
        if "pickle" in str(error) or "Python objects" in str(error):
            raise InputError(
                "The file is damaged or holds pickled objects, which are never loaded because they "
                "can run code. Save an array of numbers or, for spike times, one array per unit."
            ) from error
        raise InputError(f"Cannot read this as a {path.suffix or 'text'} file: {error}") from error


def _read(path: Path, options: ReadOptions, widths: Collection[int]) -> tuple[Any, tuple[str, ...]]:
    suffix = path.suffix.lower()
    if suffix in _UNREAD:
        raise InputError(f"{suffix} files are not read. Save it as csv, xlsx, parquet, npy or mat.")
    if suffix in (".xlsx", ".xlsm"):
        return workbook_sheet(path, options), ()
    if suffix in (".npz", ".mat", ".h5", ".hdf5"):
        options.refuse(_TYPED_ONLY, "the file holds arrays")
        contents, note = read_variable(path, options, spikes=options.bin_width is not None)
        return contents, (note,)
    options.refuse("variable", "the file holds one table only")
    if suffix in (".npy", ".parquet", ".pq"):
        options.refuse(_TYPED_ONLY, "the file is not text or a workbook")
        if suffix == ".npy":
            return np.load(path, mmap_mode="r", allow_pickle=False), ()
        from boltzscape.io.frames import parquet_sheet

        return parquet_sheet(path, whole=(options.group or options.bin_width) is not None), ()
    if options.bin_width is not None and (lists := line_per_unit(path, options)):
        return lists, ("Each line is a unit.",)
    is_settled = widths or options.unit_axis or options.bin_width
    return text_sheet(path, options, check_shape=not is_settled), ()


def _lists(source: Any, may_be_binned: bool) -> Mapping[Any, Any] | None:
    """The source as a list of times per unit, unless it is a table."""
    if isinstance(source, Mapping):
        return source
    if isinstance(source, np.ndarray) and source.ndim == 1 and not source.dtype.names:
        return dict(enumerate(source)) if source.dtype.kind == "O" else {0: source}
    if not isinstance(source, list | tuple):
        return None
    if all(np.isscalar(item) for item in source):
        return {0: source}
    lengths = {len(item) if isinstance(item, Sized) else 1 for item in source}
    if len(lengths) == 1 and (
        (lengths == {2} and len(source) > 2)
        or (may_be_binned and np.isin(source, (-1, 0, 1)).all())
    ):
        return None
    return dict(enumerate(source))


def _is_binary(sheet: Sheet) -> bool:
    """Whether most columns hold only yes and no, which no table of spike times does."""
    filled = [
        (name, column)
        for name, column in zip(sheet.names, sheet.columns, strict=True)
        if column.count(MISSING) < sheet.n_rows
    ]
    others = [name for name, column in filled if column.count(YES | NO | MISSING) < sheet.n_rows]
    if any(map(TIME.fullmatch, others)):  # A table of spikes may have two units and two trials.
        return len(filled) - len(others) > 2
    return 2 * len([name for name in others if not is_label_name(name)]) < len(filled)


def _sheet(source: Any, options: ReadOptions, widths: Collection[int], in_file: bool) -> Sheet:
    if isinstance(source, Mapping):
        import pandas as pd

        try:
            source = pd.DataFrame(source)
        except ValueError as error:
            raise InputError(f"{error}. For spike times, give `bin_width`.") from None
    if hasattr(source, "iloc") or hasattr(source, "__arrow_c_stream__"):
        from boltzscape.io.frames import frame_sheet

        source = frame_sheet(source, options.group or options.unit_column)
    if isinstance(source, Sheet):
        return _tidy(source, options, widths, in_file)
    if not hasattr(source, "tocsc"):
        try:
            source = np.asanyarray(source)
        except ValueError:
            raise InputError(
                "The rows differ in length. For lists of spike times, give `bin_width`."
            ) from None
        if not source.ndim:
            raise InputError("The data must be a path, an array, a DataFrame or a sparse matrix.")
        source = np.asarray(source) if isinstance(source, np.matrix) else source
    return array_sheet(source, options, widths, in_file)


def _tidy(sheet: Sheet, options: ReadOptions, widths: Collection[int], in_file: bool) -> Sheet:
    """A table without its empty rows and totals, and with the units in its columns."""
    options.refuse("trial_axis", "a table has two axes; name its column of trials in `group`")
    if options.unit_axis not in (None, (0,), (1,), (-1,), (-2,)):
        raise InputError("A table's `unit_axis` is 0 (its rows) or 1 (its columns).")
    if sheet.typed and BLANK not in (*(options.no or ()), *(options.yes or ())):
        sheet = without_empty_rows(sheet)
    if not sheet.n_rows:
        raise InputError("There are no rows of data.")
    if options.unit_axis in ((0,), (-2,)):
        return transposed(sheet, options)
    if options.unit_axis is None and not widths:
        has_names = sheet.header and not sheet.header[-1].isdecimal()
        slack = 10 if not in_file else 3 if has_names else 1
        require_upright(sheet.n_rows, len(sheet.columns), slack)
    if sheet.typed:
        return without_totals(sheet, sheet.select("exclude", options.exclude or ()))
    return sheet
