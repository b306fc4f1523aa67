"""The form that every source takes before its values are given a meaning.

A column is a small integer per row and a short list of the values that these stand for, so that
decisions are made once per distinct value and a cell costs one byte.
"""

import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from boltzscape.aliases import Array
from boltzscape.errors import InputError
from boltzscape.io.values import BLANK, Value, key, listing, show, value_of

# Cells of one character need no parser. The top bit of a byte stands for a minus sign before it.
DIGITS: tuple[Value, ...] = (0, 1, -1, "?", *range(2, 10), BLANK)
_DIGIT_CODES = bytes(b"01\xb1?23456789".find(byte) % 256 for byte in range(256))


def digit_codes(cells: bytes) -> Array | None:
    """Codes into `DIGITS` for cells of a byte each, or None if one is something else."""
    codes = np.frombuffer(cells.translate(_DIGIT_CODES), np.uint8)
    return codes if codes.max() < len(DIGITS) else None


def lookup(table: Array, codes: Array) -> Array:
    """`table[codes]`; for bytes, without widening the codes to 64 bits."""
    if table.itemsize == codes.itemsize == 1:
        return np.frombuffer(codes.tobytes().translate(table.tobytes().ljust(256)), table.dtype)
    return table[codes]


@dataclass(frozen=True, eq=False)
class Column:
    """`cells` (n,) index `levels`. Without levels they are the numbers, and NaN is blank."""

    cells: Array
    levels: tuple[Value, ...] | None = None

    @classmethod
    def of(cls, cells: Iterable[Any], parse: Callable[[Any], Value] = value_of) -> "Column":
        """A column from Python objects, one by one."""
        index: dict[Value, int] = {}
        codes = [index.setdefault(parse(cell), len(index)) for cell in cells]
        return cls(np.array(codes, np.min_scalar_type(len(index))), tuple(index))

    def __getitem__(self, row: int) -> Value:
        return value_of(self.cells[row]) if self.levels is None else self.levels[self.cells[row]]

    def take(self, rows: slice | Array) -> "Column":
        return Column(self.cells[rows], self.levels)

    @cached_property
    def counts(self) -> dict[Value, int]:
        """How often each value occurs; for a column without levels, only 1, 0, −1 and blank."""
        if self.levels is None:
            found = {value: int(self.mask({value}).sum()) for value in (1, 0, -1, BLANK)}
            return {value: count for value, count in found.items() if count}
        if not len(self.cells):
            return {}
        codes = range(int(self.cells.min()), int(self.cells.max()) + 1)
        if len(codes) <= 16:
            counts = [np.count_nonzero(self.cells == code) for code in codes]
        else:
            counts = np.bincount(self.cells)[codes.start :].tolist()
        return {self.levels[c]: int(n) for c, n in zip(codes, counts, strict=True) if n}

    def count(self, keys: Collection[Value]) -> int:
        if self.levels is None:
            return int(self.mask(keys).sum())
        return sum(count for value, count in self.counts.items() if key(value) in keys)

    def mask(self, keys: Collection[Value]) -> Array:
        """(n,) whether each cell's key is among `keys`."""
        if self.levels is not None:
            return lookup(np.array([key(level) in keys for level in self.levels], bool), self.cells)
        found = np.isnan(self.cells) if BLANK in keys else np.zeros(len(self.cells), bool)
        for value in keys:
            if not isinstance(value, str):
                found |= self.cells == value
        return found

    def numbers(self) -> Array:
        """(n,) the cells as numbers; NaN for words and blanks."""
        if self.levels is None:
            return self.cells
        table = [np.nan if isinstance(level, str) else level for level in self.levels]
        return np.array(table, float)[self.cells]

    def coded(self) -> "Column":
        """The same column, with levels."""
        if self.levels is not None:
            return self
        distinct, codes = np.unique(self.cells, return_inverse=True)
        return Column(codes, tuple(map(value_of, distinct.tolist())))


def concatenate(parts: list[Column]) -> Column:
    """One column from its consecutive parts."""
    if len(parts) == 1:
        return parts[0]
    if any(part.levels is None for part in parts):
        words = {value for part in parts for value in part.counts if isinstance(value, str)}
        if words <= {BLANK}:
            return Column(np.concatenate([part.numbers() for part in parts]))
        parts = [part.coded() for part in parts]
    if all(part.levels is parts[0].levels for part in parts):
        return Column(np.concatenate([part.cells for part in parts]), parts[0].levels)
    index: dict[Value, int] = {}
    tables = {
        levels: [index.setdefault(level, len(index)) for level in levels]
        for levels in dict.fromkeys(part.levels or () for part in parts)
    }
    kind = np.min_scalar_type(len(index))
    cells = [lookup(np.array(tables[part.levels or ()], kind), part.cells) for part in parts]
    return Column(np.concatenate(cells), tuple(index))


def default_names(n: int) -> tuple[str, ...]:
    """What nameless columns are called: v0, v1, … by their position in the source."""
    return tuple(f"v{position}" for position in range(n))


def counted_from_zero(row: int) -> str:
    return f"row {row} (counting from 0)"


@dataclass(frozen=True, eq=False)
class Sheet:
    """Columns of equal length, and what the source says about them."""

    columns: tuple[Column, ...]
    header: tuple[str, ...] | None = None
    where: Callable[[int], str] = counted_from_zero  # a row's place in the source, for messages
    notes: tuple[str, ...] = ()
    groups: Array | None = None
    order: str | None = None
    typed: bool = False  # a text file or worksheet, in which people add totals and empty rows

    @property
    def n_rows(self) -> int:
        return len(self.columns[0].cells) if self.columns else 0

    @cached_property
    def names(self) -> tuple[str, ...]:
        return self.header or default_names(len(self.columns))

    def noting(self, note: str) -> "Sheet":
        return replace(self, notes=(*self.notes, note))

    def without(self, rows: Array) -> "Sheet":
        """The sheet without some rows (in rising order); messages still name the right place."""
        keep = np.ones(self.n_rows, bool)
        keep[rows] = False
        kept = slice(rows[0]) if rows[0] + len(rows) == self.n_rows else keep
        where = self.where
        return replace(
            self,
            columns=tuple(column.take(kept) for column in self.columns),
            where=lambda row: where(int(np.flatnonzero(keep)[row])),
        )

    def cell(self, row: int, position: int) -> str:
        """The start of a sentence about one cell."""
        name = show(self.names[position]) if self.names[position] else f"{position} (from 0)"
        return f"In {self.where(row)}, column {name} holds {show(self.columns[position][row])}"

    @cached_property
    def _positions(self) -> dict[tuple[bool, str], list[int]]:
        positions: dict[tuple[bool, str], list[int]] = {}
        for position, name in enumerate(self.names):
            positions.setdefault((True, name), []).append(position)
            positions.setdefault((False, name.casefold()), []).append(position)
        return positions

    def find(self, name: str) -> int | None:
        """The position of the column with this name, or else with this name in another case."""
        found = self._positions.get((True, name)) or self._positions.get((False, name.casefold()))
        if found and len(found) > 1:
            raise duplicate_error([name])
        return found[0] if found else None

    def select(self, option: str, wanted: Iterable[str]) -> list[int]:
        """The positions of columns given by name, by position from 0, or as a range like 0-9."""
        numbered = any(name.isdecimal() for name in self.names)  # Then a number is a name.
        positions = []
        for item in wanted:
            span = re.fullmatch(r"(\d{1,9})(?:-(\d{1,9}))?", item)
            first, last = (int(span[1]), int(span[2] or span[1])) if span else (0, -1)
            named = (self.find(str(number)) for number in range(first, last + 1))
            if (position := self.find(item)) is not None:
                positions.append(position)
            elif not numbered and first <= last < len(self.columns):
                positions += range(first, last + 1)
            elif 0 < last - first < len(self.columns) and None not in (found := list(named)):
                positions += found  # type: ignore[arg-type]
            else:
                raise InputError(
                    f"`{option}` names {show(item)}, but the {len(self.columns)} columns are "
                    f"{listing([show(name) for name in self.names])}."
                )
        return positions


def require_distinct(names: Iterable[str]) -> None:
    if repeated := [name for name, count in Counter(names).items() if count > 1]:
        raise duplicate_error(repeated)


def duplicate_error(names: list[str]) -> InputError:
    return InputError(
        f"Duplicate column name: {listing([show(name) for name in names])}. "
        "Each unit must appear once, under a name of its own."
    )
