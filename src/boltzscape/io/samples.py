"""Reading a user's binary data: for a new fit, or for a saved model."""

import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np

from boltzscape.aliases import Array
from boltzscape.errors import InputError
from boltzscape.io.coding import Coding, find_coding, reuse_coding, to_spins
from boltzscape.io.formats import load
from boltzscape.io.labels import without_footer
from boltzscape.io.options import ReadOptions
from boltzscape.io.sheet import Sheet
from boltzscape.io.spikes import ranks
from boltzscape.io.units import choose_units, match_units
from boltzscape.io.values import listing, show

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, eq=False)
class Samples:
    """Binary data, and how it was read. The arrays are read-only."""

    spins: Array  # (n, n_units) int8: ±1, and 0 where missing
    names: tuple[str, ...]
    groups: Array | None  # (n,) each row's group or trial, numbered from 0
    order: str | None  # "series" (consecutive bins), "trials" (such, trial by trial), or unknown
    coding: Coding
    dropped: tuple[tuple[str, str], ...]  # each column that was left out, with the reason
    missing: tuple[int, ...]  # the number of missing cells of each unit
    notes: tuple[str, ...]  # what was decided about the source's layout

    def summary(self) -> list[str]:
        """Plain sentences: the size, the layout, the mapping, dropped columns and missing cells."""
        n_rows, n_units = self.spins.shape
        size = f"{n_rows:,} rows of {n_units:,} units"
        if self.groups is not None:
            noun = "repeated trials" if self.order == "trials" else "groups"
            size += f", in {self.groups.max() + 1:,} {noun}"
        lines = [size + (", a time series." if self.order == "series" else "."), *self.notes]
        lines.append(self.coding.describe())
        dropped = [f"{show(name) if name else 'no name'} ({why})" for name, why in self.dropped]
        lines.append(f"Dropped columns: {listing(dropped, 20) or 'none'}.")
        counts = sorted(zip(self.missing, self.names, strict=True), key=lambda item: -item[0])
        gaps = listing([f"{show(name)} {count:,}" for count, name in counts if count], 20)
        lines.append(f"Missing cells: {f'{sum(self.missing):,} ({gaps})' if gaps else 'none'}.")
        return lines

    def frame(self) -> "pd.DataFrame":
        """±1, and NaN where missing: float64, or float32 past 2²⁶ cells."""
        import pandas as pd

        values = self.spins.astype(np.float32 if self.spins.size > 1 << 26 else float)
        if any(self.missing):
            values[self.spins == 0] = np.nan
        return pd.DataFrame(values, columns=list(self.names), copy=False)


def read_samples(source: Any, **options: Any) -> "pd.DataFrame":
    """A DataFrame of ±1 (NaN where missing), with a named column per unit.

    `source` is a path, an array, a DataFrame, a sparse matrix or lists of spike times. The options
    are the fields of `ReadOptions`. `attrs["summary"]` of the result says how it was read.
    """
    samples = load_samples(source, ReadOptions.of(options))
    frame = samples.frame()
    frame.attrs["summary"] = samples.summary()
    return frame


def load_samples(source: Any, options: ReadOptions | None = None) -> Samples:
    """Read data for a new fit. Whatever is ambiguous raises `InputError`."""
    options = options or ReadOptions()
    with _naming(source):
        sheet = load(source, options, widths=(), may_be_binned=False)
        group = _group_column(sheet, options)
        units, dropped = choose_units(sheet, options, group)
        sheet = _grouped(without_footer(sheet, units, options), group)
        coding = replace(
            find_coding(sheet, units, options),
            bin_width=options.bin_width,
            n_columns=None if sheet.header else len(sheet.columns),
        )
        return _samples(sheet, units, [sheet.names[j] for j in units], coding, dropped)


def load_matching(
    source: Any,
    names: Sequence[str],
    coding: Coding | Mapping[str, Any],
    options: ReadOptions | None = None,
    by_name: bool = True,
) -> Samples:
    """Read data for a saved model: its units, in its order, by its coding and bin width."""
    options = options or ReadOptions()
    stored = coding if isinstance(coding, Coding) else Coding.from_json(coding)
    if stored.bin_width and options.bin_width not in (None, stored.bin_width):
        raise InputError(
            f"The model was fitted to bins of {stored.bin_width:g}, not {options.bin_width:g}. "
            "Leave `bin_width` out."
        )
    layout = replace(options, bin_width=options.bin_width or stored.bin_width)
    if not (options.yes or options.no or options.threshold is not None or layout.bin_width):
        # The stored values help to tell the header from the data.
        known: dict[str, Any] = {"threshold": stored.threshold}
        if stored.threshold is None and options.missing is None:
            known = {"yes": stored.yes, "no": stored.no, "missing": stored.missing}
        layout = replace(layout, **known)
    with _naming(source):
        widths = {len(names), stored.n_columns or len(names)}
        sheet = load(source, layout, widths, may_be_binned=options.bin_width is None)
        group = _group_column(sheet, layout)
        sheet, units, dropped = match_units(sheet, layout, group, names, stored.n_columns, by_name)
        sheet = _grouped(without_footer(sheet, units, layout), group)
        used = reuse_coding(sheet, units, options, stored)
        used = replace(used, bin_width=layout.bin_width, n_columns=stored.n_columns)
        return _samples(sheet, units, names, used, dropped)


@contextmanager
def _naming(source: Any) -> Iterator[None]:
    """Start each message with the file that it is about."""
    try:
        yield
    except InputError as error:
        if isinstance(source, str | os.PathLike):
            error.args = (f"{os.fspath(source)}: {error}",)
        raise


def _group_column(sheet: Sheet, options: ReadOptions) -> int | None:
    if options.group is None or (sheet.order and options.bin_width):  # Binning has used it.
        return None
    if sheet.groups is not None:
        raise InputError("`group` does not apply: the rows are grouped by trial already.")
    return sheet.select("group", [options.group])[0]


def _grouped(sheet: Sheet, position: int | None) -> Sheet:
    return sheet if position is None else replace(sheet, groups=ranks(sheet, position, "group")[0])


def _samples(
    sheet: Sheet, units: list[int], names: Sequence[str], coding: Coding, dropped: dict[int, str]
) -> Samples:
    columns = [sheet.columns[position] for position in units]
    spins = to_spins(columns, coding)
    for array in (spins, sheet.groups):
        if array is not None:
            array.flags.writeable = False
    absent = {value for value, spin in coding.meanings().items() if not spin}
    return Samples(
        spins,
        tuple(names),
        sheet.groups,
        sheet.order,
        coding,
        tuple((sheet.names[position], reason) for position, reason in sorted(dropped.items())),
        tuple(column.count(absent) for column in columns),
        sheet.notes,
    )
