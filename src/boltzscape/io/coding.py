"""Which values mean +1, −1 and missing."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import asdict, dataclass, fields, replace
from typing import Any

import numpy as np

from boltzscape.aliases import Array
from boltzscape.errors import InputError
from boltzscape.io.options import ReadOptions
from boltzscape.io.sheet import Column, Sheet, lookup
from boltzscape.io.values import MISSING, NO, PAIRS, YES, Value, key, listing, show

_NAME_THEM = (
    "Say what the values mean with `yes`, `no` and `missing`, or give a `threshold`. "
    "If the column is not a unit, name it in `exclude` or `group`."
)


@dataclass(frozen=True)
class Coding:
    """How a user's values became spins. A saved model keeps it.

    `yes[0]` and `no[0]` are the usual spellings. With a `threshold`, numbers above it are +1.
    Blanks and words such as NA are missing unless `yes` or `no` has them. `n_columns` is the width
    of a source without names, whose units are named by their positions in it.
    """

    yes: tuple[Value, ...] = (1,)
    no: tuple[Value, ...] = (-1,)
    missing: tuple[Value, ...] = ()
    threshold: float | None = None
    bin_width: float | None = None
    n_columns: int | None = None

    def to_json(self) -> dict[str, Any]:
        return {name: list(v) if isinstance(v, tuple) else v for name, v in asdict(self).items()}

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> "Coding":
        known = {field.name: stored[field.name] for field in fields(cls) if field.name in stored}
        items: Any = {name: tuple(v) if isinstance(v, list) else v for name, v in known.items()}
        return cls(**items)

    def meanings(self) -> dict[Value, int]:
        """The spin of each value's key; a threshold covers the other numbers."""
        spins = dict.fromkeys(MISSING, 0)
        for values, spin in ((self.missing, 0), (self.no, -1), (self.yes, 1)):
            spins.update(dict.fromkeys(map(key, values), spin))
        return spins

    def describe(self) -> str:
        yes, no = ([show(value) for value in values] for values in (self.yes, self.no))
        if self.threshold is not None:
            yes.insert(0, f"above {self.threshold:g}")
            no.insert(0, f"{self.threshold:g} or less")
        missing = f"; missing = {listing([show(v) for v in self.missing])}" if self.missing else ""
        return f"Coding: +1 = {listing(yes)}; -1 = {listing(no)}{missing}."


def find_coding(sheet: Sheet, units: list[int], options: ReadOptions, fresh: bool = True) -> Coding:
    """The coding that the options name, completed by the standard ones, and checked on each cell.

    Data that is not `fresh` is for a saved model, and may be a few rows without any "no".
    """
    seen: Counter[Value] = Counter()
    for position in units:
        seen.update(sheet.columns[position].counts)
    spellings = [value for value, _ in seen.most_common()]
    keys = set(map(key, spellings))
    named = options.named_values

    def side(given: tuple[Value, ...] | None, standard: frozenset[Value]) -> tuple[Value, ...]:
        if options.threshold is not None:
            standard = frozenset(value for value in standard if isinstance(value, str))
        wanted = set(map(key, given)) if given else standard - named
        found = [value for value in spellings if key(value) in wanted]
        return (*found, *(value for value in given or () if key(value) not in keys))

    yes, no = side(options.yes, YES), side(options.no, NO)
    missing = side(options.missing, frozenset()) + side(None, MISSING)
    if not options.no and {0, -1} <= set(no):
        rarer = min((0, -1), key=seen.__getitem__)
        raise InputError(
            f"{_first(sheet, units, {rarer})}, and -1, 0 and 1 together are ambiguous. Say which "
            f"are `yes`, `no` and `missing`; for example, set `missing` to {rarer}."
        )
    coding = Coding(yes, no, missing, options.threshold)
    _require_known(sheet, units, coding)
    if options.threshold is not None:
        return coding
    if not (options.yes or options.no):
        _require_unmixed(sheet, units, coding)
    if not yes and not no:
        raise InputError("Every value is missing. " + _NAME_THEM)
    unexplained = keys & MISSING - named if fresh else keys & set(map(key, missing)) - named
    if not no and unexplained and (fresh or sheet.n_rows >= 10):
        raise InputError(
            f"{_first(sheet, units, unexplained)}, and the only answer anywhere is {show(yes[0])}. "
            "If such cells mean no, name their value in `no` (blank, for an empty cell); if they "
            "were not observed, name it in `missing`."
        )
    return _paired(coding)


def _paired(coding: Coding) -> Coding:
    """Lead with a yes and a no that belong together, and supply one that never occurred."""
    yes, no, meanings = coding.yes, coding.no, coding.meanings()
    spare = [pair for pair in PAIRS if meanings.get(pair[0], 1) - meanings.get(pair[1], -1) == 2]
    if not yes:
        yes = tuple(a for a, b in sorted(spare, key=lambda pair: pair[1] != key(no[0]))[:1])
    partners = [b for a, b in spare if a == key(yes[0])]
    no = no or tuple((partners or [b for _, b in spare])[:1])
    return replace(coding, yes=yes, no=tuple(sorted(no, key=lambda v: key(v) not in partners)))


def reuse_coding(sheet: Sheet, units: list[int], options: ReadOptions, stored: Coding) -> Coding:
    """The coding for a saved model's new data.

    Options come first, then the stored coding, then any standard one that does not contradict it.
    """
    if options.yes or options.no or options.threshold is not None:
        kept = [value for value in stored.missing if key(value) not in options.named_values]
        options = replace(options, missing=(*(options.missing or ()), *kept))
        return find_coding(sheet, units, options, fresh=False)
    named = options.named_values
    keys = {key(value) for position in units for value in sheet.columns[position].counts}
    yes, no = (tuple(v for v in side if key(v) not in named) for side in (stored.yes, stored.no))
    missing = (*(options.missing or ()), *(v for v in stored.missing if key(v) not in named))
    coding = replace(stored, yes=yes, no=no, missing=missing)
    meanings = coding.meanings()
    if stored.threshold is not None:
        numbers = {v for v in keys if not isinstance(v, str) and v not in meanings}
        binary = all(sheet.columns[j].levels for j in units) and numbers in ({0, 1}, {-1, 1})
        if binary and not min(numbers) <= stored.threshold < 1:
            raise InputError(
                f"The model's threshold is {stored.threshold:g}, but these values are all "
                f"{min(numbers)} or 1. If they are binary already, set `yes` to 1; if not, give "
                "`threshold` again."
            )
        return find_coding(
            sheet, units, replace(options, threshold=stored.threshold, missing=missing)
        )
    absent = {v for v in keys - named if meanings.get(v) == 0}
    if absent and sheet.n_rows >= 10 and all(meanings.get(v, -1) >= 0 for v in keys):
        raise InputError(
            f"{_first(sheet, units, absent)}, which the model takes as missing, and no cell says "
            "no. Name that value in `no` or in `missing` to say which is meant."
        )
    standard = Coding(tuple(YES), tuple(NO)).meanings()
    agrees = all(
        value in standard and meanings.get(value, standard[value]) == standard[value]
        for value in keys - {key(value) for value in missing}
    )
    if agrees and not keys <= meanings.keys():
        return find_coding(sheet, units, replace(options, missing=missing), fresh=False)
    _require_known(sheet, units, coding)
    return coding


def _first(sheet: Sheet, units: list[int], keys: set[Value] | set[int]) -> str:
    """Describe the first cell that holds one of `keys`."""
    wanted: set[Value] = set(keys)
    holding = [j for j in units if sheet.columns[j].count(wanted)]
    return sheet.cell(*min((int(sheet.columns[j].mask(wanted).argmax()), j) for j in holding))


def _require_known(sheet: Sheet, units: list[int], coding: Coding) -> None:
    known = set(coding.meanings())
    strays = []
    for position in units:
        column = sheet.columns[position]
        allowed = known
        if coding.threshold is not None:
            if column.levels is None:
                continue
            allowed = known | {value for value in column.counts if not isinstance(value, str)}
        if column.count(allowed) < sheet.n_rows:
            strays.append((int(column.mask(allowed).argmin()), position))
    if not strays:
        return
    row, position = min(strays)
    advice = _NAME_THEM
    if coding.threshold is not None:
        advice = "Name it in `missing`, or name the column in `exclude` or `group`."
    if sheet.typed and row in (0, sheet.n_rows - 1):
        advice += " If the row is not a sample, name it in `header` or `skip_rows`."
    wanted = "neither yes nor no" if coding.threshold is None else "not a number"
    raise InputError(f"{sheet.cell(row, position)}, which is {wanted}. {advice}")


def _require_unmixed(sheet: Sheet, units: list[int], coding: Coding) -> None:
    """Columns may differ in coding, but a 0 among "yes" and "no" could mean anything."""
    answers = set(map(key, coding.yes + coding.no))
    words: set[Value] = {value for value in answers if isinstance(value, str)}
    for position in units if words and words != answers else ():
        sides = words, answers - words
        counts = [sheet.columns[position].count(side) for side in sides]
        if all(counts):
            rarer = sides[counts[1] < counts[0]]
            raise InputError(
                f"{_first(sheet, [position], rarer)}, but it mixes words and numbers. {_NAME_THEM}"
            )


def to_spins(columns: list[Column], coding: Coding) -> Array:
    """(n, k) int8 spins, with 0 for missing, of columns that the coding was checked on."""
    meanings, threshold = coding.meanings(), coding.threshold

    def spin(value: Value) -> int:
        if key(value) in meanings or threshold is None or isinstance(value, str):
            return meanings.get(key(value), 0)
        return 1 if value > threshold else -1

    def from_numbers(part: Column) -> Array:
        spins = np.where(part.cells > (threshold or 0), np.int8(1), np.int8(-1))
        for value, meaning in meanings.items():
            if not value or not isinstance(value, str):
                spins[part.mask({value})] = meaning
        return spins

    shared = {id(column.levels): column.levels or () for column in columns}
    tables = {at: np.array([spin(v) for v in levels], np.int8) for at, levels in shared.items()}
    spins = np.empty((len(columns[0].cells), len(columns)), np.int8)
    for left in range(0, len(columns), 64):  # Tiles that stay in cache while they are turned.
        for top in range(0, len(spins), 1 << 14):
            rows = slice(top, top + (1 << 14))
            tile = [
                lookup(tables[id(c.levels)], c.cells[rows])
                if c.levels
                else from_numbers(c.take(rows))
                for c in columns[left : left + 64]
            ]
            spins[rows, left : left + 64] = np.array(tile).T
    return spins
