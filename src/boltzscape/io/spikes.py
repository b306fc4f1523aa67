"""Lists of spike times, binned: a unit is 1 in each bin in which it fired at least once."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from boltzscape.aliases import Array
from boltzscape.errors import InputError
from boltzscape.io.arrays import require_size
from boltzscape.io.labels import reason_to_drop
from boltzscape.io.options import ReadOptions
from boltzscape.io.sheet import Column, Sheet, require_distinct
from boltzscape.io.text import text_rows
from boltzscape.io.values import MISSING, Value, key, show, text_of, value_of

TIME = re.compile(r"(spike[ _]?)?(t|times?|timestamps?)([ _(].*)?", re.IGNORECASE)
_UNIT = re.compile(r"(spike[ _]?)?(unit|neuron|cell|cluster|channel)s?([ _]?id)?|id", re.IGNORECASE)
_TRIAL = re.compile(r"(trial|repeat|sweep)s?([ _]?(id|number))?", re.IGNORECASE)


class Spikes(NamedTuple):
    """A time, a unit and perhaps a trial for each spike; the last two count from 0."""

    times: Array
    units: Array
    n_units: int
    names: tuple[str, ...] | None
    trials: Array | None = None


def from_lists(lists: Mapping[Any, Any]) -> Spikes:
    """Spikes from a list of times for each unit. Keys 0, 1, 2, … are positions, not names."""
    trains = []
    for name, times in lists.items():
        try:
            train = np.asarray(times)
            train = train if train.dtype.kind == "f" else train.astype(float)
        except (TypeError, ValueError) as error:
            raise InputError(f"The spike times of unit {name} are not numbers: {error}.") from None
        if sum(n > 1 for n in train.shape) > 1:
            raise InputError(f"Unit {name} has shape {train.shape}, not one list of spike times.")
        trains.append(train[~np.isnan(train)])
    if not trains:
        raise InputError("There are no lists of spike times.")
    units = np.repeat(np.arange(len(trains)), [len(train) for train in trains])
    names = None if list(lists) == list(range(len(trains))) else tuple(map(text_of, lists))
    times = np.concatenate([train for train in trains if len(train)] or trains)
    return Spikes(times, units, len(trains), names)


def line_per_unit(path: Path, options: ReadOptions) -> dict[Any, list[Value]] | None:
    """The times of a text file with a line per unit, or None if the file is a table.

    Such lines differ in length and rise from left to right. A name may lead each.
    """
    if options.unit_axis not in (None, (0,)):
        return None
    lines: dict[int, list[Value]] = {}
    for row in text_rows(path, options):
        if row.cells[0].startswith("#"):
            continue
        values = lines[row.number] = [value_of(cell) for cell in row.cells if cell.strip()]
        times = [value for value in values if not isinstance(value, str)]
        rises = times == sorted(times) and times in (values, values[1:]) and row.cells[0].strip()
        if not options.unit_axis and not rises:
            return None
        if not options.unit_axis and len(lines) > 1000 and len(values) < 4:
            return None
    lengths = {len(values) for values in lines.values()}
    if not lengths or (not options.unit_axis and (len(lengths) < 2 or max(lengths) < 4)):
        return None
    if all(values and isinstance(values[0], str) for values in lines.values()):
        require_distinct(str(values[0]) for values in lines.values())
        return {values[0]: values[1:] for values in lines.values()}
    numbers = [n for n in range(min(lines), max(lines) + 1) if n not in (options.skip_rows or ())]
    return dict(enumerate(lines.get(number, []) for number in numbers))  # Empty lines are silent.


def from_sheet(sheet: Sheet, options: ReadOptions) -> Spikes:
    """Spikes from a table with a row per spike, or with a column or row of times per unit."""
    time = _column(sheet, "time_column", options.time_column, TIME)
    unit = _column(sheet, "unit_column", options.unit_column, _UNIT)
    if len(sheet.columns) == 2 and options.unit_axis is None:
        if time is None and unit is None:
            unit = _unit_of_two(sheet)
        if time is not None or unit is not None:
            time, unit = (1 - unit, unit) if unit is not None else (time, 1 - (time or 0))
    if time is not None and unit is not None and time != unit:
        return _from_events(sheet, time, unit, options)

    options.refuse("group", "only a table with columns for unit and time can have trials")
    kept = [
        position
        for position, name in enumerate(sheet.names)
        if name or reason_to_drop(sheet, position, options) is None
    ]
    times = np.array([_times(sheet, position) for position in kept])
    down, across = (not (np.diff(times, axis=axis) <= 0).any() for axis in (1, 0))
    axis = options.unit_axis
    if axis is None and down and (sheet.header or len(kept) == 1 or not across):
        axis = (1,)
    elif axis is None and across and not down and len(kept) > max(sheet.n_rows, 3):
        axis = (0,)
    if axis == (1,):
        names = [sheet.names[position] for position in kept]
        require_distinct(names)
        return from_lists(
            dict(zip(names if sheet.header else range(len(kept)), times, strict=True))
        )
    if axis == (0,):
        return from_lists(dict(enumerate(times.T)))
    raise InputError(
        "The layout of the spike times is ambiguous. For a row per spike, give `time_column` and "
        "`unit_column`. Set `unit_axis` to 1 for a column of times per unit, or to 0 for a row."
    )


def _column(sheet: Sheet, option: str, given: str | None, usual: re.Pattern[str]) -> int | None:
    if given is not None:
        return sheet.select(option, [given])[0]
    found = [position for position, name in enumerate(sheet.names) if usual.fullmatch(name)]
    return found[0] if len(found) == 1 else None


def _unit_of_two(sheet: Sheet) -> int | None:
    """The one of two columns that repeats a few whole numbers or words, if only one does."""
    numbers = [column.numbers() for column in sheet.columns]
    labels = [
        not column.count(MISSING) and not (x % 1 > 0).any() and len(np.unique(x)) < len(x)
        for column, x in zip(sheet.columns, numbers, strict=True)
    ]
    return labels.index(True) if sum(labels) == 1 else None


def _times(sheet: Sheet, position: int) -> Array:
    column = sheet.columns[position]
    times = column.numbers()
    if (words := np.isnan(times) & ~column.mask(MISSING)).any():
        raise InputError(f"{sheet.cell(int(words.argmax()), position)}, which is not a time.")
    return times


def ranks(sheet: Sheet, position: int, meaning: str) -> tuple[Array, tuple[str, ...]]:
    """Each row's rank among a column's distinct values, and those values, in natural order."""
    column = sheet.columns[position].coded()
    if column.count(MISSING - {"na"}):  # NA may be a place or a person.
        row = int(column.mask(MISSING - {"na"}).argmax())
        raise InputError(f"{sheet.cell(row, position)}, but every row needs its {meaning}.")

    def natural(value: Any) -> tuple[bool, Any]:
        if not isinstance(value, str):
            return False, value
        return True, re.sub(r"\d+", lambda digits: digits[0].zfill(20), str(key(value))) + value

    rank = {value: i for i, value in enumerate(sorted(column.counts, key=natural))}
    table = np.array([rank.get(level, 0) for level in column.levels or ()], np.int32)
    return table[column.cells], tuple(map(str, rank))


def _from_events(sheet: Sheet, time: int, unit: int, options: ReadOptions) -> Spikes:
    times = _times(sheet, time)
    if np.isnan(times).any():
        raise InputError(f"{sheet.cell(int(np.isnan(times).argmax()), time)}, not a time.")
    units, names = ranks(sheet, unit, "unit")
    trial = _column(sheet, "group", options.group, _TRIAL)
    trials = None if trial is None else ranks(sheet, trial, "trial")[0]
    if trials is not None and options.group is None:
        first, last = np.full(trials.max() + 1, np.inf), np.full(trials.max() + 1, -np.inf)
        np.minimum.at(first, trials, times)
        np.maximum.at(last, trials, times)
        if (first[1:] > last[:-1]).all():  # One clock runs through all trials.
            trials = None
    return Spikes(times, units, len(names), names, trials)


def binned(spikes: Spikes, width: float, options: ReadOptions) -> Sheet:
    """Bin k holds the times t with start + k·width ≤ t < start + (k + 1)·width."""
    if not len(spikes.times) or not np.isfinite(spikes.times).all():
        raise InputError("There must be at least one spike, and every time must be finite.")
    times = spikes.times.astype(float)
    first, last = times.min(), times.max()
    start = options.start
    if start is None:
        start = min(0.0, np.floor(first / width + 1e-9) * width)
        if first > max(100 * width, (last - first) / 10):
            raise InputError(
                f"The first spike is at {show(first)}, so the recording may not begin at 0. Give "
                "`start`, and check that `bin_width` is in the unit of the times."
            )
    # A spike on an edge belongs to the later bin, although 0.06 / 0.02 rounds to below 3.
    slack = (np.finfo(spikes.times.dtype).eps / 2 + 4e-16) * (np.abs(times) + abs(start))
    bins = np.floor((times - start + np.minimum(slack, width / 100)) / width)
    n_bins = bins.max() + 1
    if options.stop is not None:  # A last, shorter bin would have too few spikes.
        n_bins = np.floor((options.stop - start) / width + 1e-9)
    if n_bins < 2:
        raise InputError(
            f"There are fewer than two bins of width {width:g}; the spikes lie between {first:g} "
            f"and {last:g}. Check `bin_width`, `start` and `stop`."
        )
    n_trials = 1 if spikes.trials is None else int(spikes.trials.max()) + 1
    require_size(n_bins * n_trials, spikes.n_units, "Is `bin_width` in the unit of the times?")
    n_bins = int(n_bins)
    inside = (bins >= 0) & (bins < n_bins)
    rows = bins if spikes.trials is None else bins + spikes.trials * float(n_bins)
    fired = np.zeros((spikes.n_units, n_trials * n_bins), np.uint8)
    fired[spikes.units[inside], rows[inside].astype(int)] = 1
    note = (
        f"{inside.sum():,} spikes in bins of {width:g} from {start:g} to "
        f"{start + n_bins * width:g}; {inside.sum() - np.count_nonzero(fired):,} share a bin with "
        f"another of their unit, and {(~inside).sum():,} more lie outside."
    )
    has_trials = spikes.trials is not None
    return Sheet(
        tuple(Column(cells, (0, 1)) for cells in fired),
        spikes.names,
        notes=(note,),
        groups=np.repeat(np.arange(n_trials, dtype=np.int32), n_bins) if has_trials else None,
        order="trials" if has_trials else "series",
    )
