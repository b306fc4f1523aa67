"""Telling the data from what stands around it: identifiers, totals and empty rows.

A column is dropped only on evidence that a stray value cannot produce. Whatever is in doubt stays,
and is then refused for its values.
"""

import re
from dataclasses import replace

import numpy as np

from boltzscape.errors import InputError
from boltzscape.io.options import ReadOptions
from boltzscape.io.sheet import Column, Sheet, concatenate
from boltzscape.io.values import BLANK, MISSING, NO, YES, is_answer, key, text_of, value_of

_INDEX = re.compile(r"|unnamed: \d+(\.\d+)?|__index_level_\d+__", re.IGNORECASE)
_LABEL = re.compile(
    r"(?i:(.*[ _.-])?(id|name|date|timestamp)|index|row|case|subject|participant|respondent"
    r"|time([ _(].{0,4})?|notes?|comments?|remarks?|total|sum)|.*[a-z](ID|Id)"
)
_TOTAL = re.compile(r"(grand |sub-?)?(totals?|sum|mean|average):?", re.IGNORECASE)


def is_label_name(name: str) -> bool:
    return bool(_INDEX.fullmatch(name) or _LABEL.fullmatch(name))


def reason_to_drop(sheet: Sheet, position: int, options: ReadOptions) -> str | None:
    """Why a column is plainly not a unit, or None if it may be one."""
    column, name = sheet.columns[position], sheet.names[position]
    n_filled = sheet.n_rows - column.count(MISSING - {*map(key, options.no or ())})
    n_answers = column.count((YES | NO | options.named_values) - MISSING)
    if _INDEX.fullmatch(name) and (name or position == 0) and n_filled:
        # Both answers, and nothing else, may be a unit that has lost its name.
        is_binary = n_answers == n_filled > 2 and len(column.counts) > 1
        return None if is_binary and not name else "an unnamed index"
    if not n_filled or (not name and column.count({BLANK}) == sheet.n_rows):
        # In an array the position is the unit's identity, so an unobserved unit keeps its place.
        return "empty" if sheet.header or sheet.typed else None
    if n_answers == n_filled:
        return None
    words = [v for v in column.counts if isinstance(v, str) and key(v) not in MISSING]
    if words and not any(is_answer(value_of(word, decimal_comma=True)) for word in words):
        n_words = sum(column.counts[word] for word in words)
        varied = len(words) > 12 or (len(words) > 2 and 2 * len(words) > n_words)
        if varied and 2 * n_words > n_filled and n_answers <= 2:
            return "text, not answers"
        if len(words) == 1 and n_words == sheet.n_rows > 2 and not _is_shared(sheet, words[0]):
            return "the same text in every row"
    if is_label_name(name) and (2 * n_answers <= n_filled or (n_answers <= 2 and n_filled <= 3)):
        return "a label, by its name and values"
    if words or n_filled < sheet.n_rows or n_answers > min(3, sheet.n_rows - 2):
        return None
    return _numbering(sheet, position, options)


def _is_shared(sheet: Sheet, word: str) -> bool:
    return sum(word in column.counts for column in sheet.columns) > 1


def _numbering(sheet: Sheet, position: int, options: ReadOptions) -> str | None:
    numbers = sheet.columns[position].numbers()
    steps = np.diff(numbers)
    if len(steps) < 2:
        return None
    if steps[0] > 0 and np.ptp(steps) <= 1e-3 * steps[0] and (steps[0] == 1 or len(steps) > 6):
        return "a running number" if len(steps) > 2 or options.threshold is None else None
    if position or (numbers % 1).any() or not np.diff(np.sort(numbers)).all():
        return None
    if options.threshold is None and (len(numbers) >= 8 or numbers.min() > 1):
        return "a different whole number in every row"
    if len(numbers) >= 20:
        raise InputError(
            f"{sheet.cell(0, position)}, and a different whole number in every other row, so it "
            "may be an identifier. Name it in `exclude`, or name the units in `columns`."
        )
    return None


def without_empty_rows(sheet: Sheet) -> Sheet:
    if not all(BLANK in column.counts for column in sheet.columns):
        return sheet
    empty = np.ones(sheet.n_rows, bool)
    for column in sheet.columns:
        empty &= column.mask({BLANK})
    if not empty.any():
        return sheet
    return sheet.without(np.flatnonzero(empty)).noting(f"Empty rows skipped: {empty.sum():,}.")


def without_footer(sheet: Sheet, units: list[int], options: ReadOptions) -> Sheet:
    """Drop last rows that have a remark but are blank for every unit."""
    if not sheet.typed or BLANK in options.named_values:
        return sheet
    stop = sheet.n_rows
    while stop > 1 and all(sheet.columns[j][stop - 1] == BLANK for j in units):
        stop -= 1
    if stop == sheet.n_rows:
        return sheet
    note = f"Last rows without any answer, skipped: {sheet.n_rows - stop:,}."
    return sheet.without(np.arange(stop, sheet.n_rows)).noting(note)


def without_totals(sheet: Sheet, excluded: list[int]) -> Sheet:
    """Drop a last row that is labelled as the totals and is; stop at one that only may be."""
    last = sheet.n_rows - 1
    if last < 2:
        return sheet
    labels = [
        (int(column.mask({key(value)}).argmax()), position)
        for position, column in enumerate(sheet.columns)
        if position in (0, 1, len(sheet.columns) - 1)
        for value, count in column.counts.items()
        if isinstance(value, str) and _TOTAL.fullmatch(value) and 2 * count < sheet.n_rows
    ]
    ends = [(c, end) for c in sheet.columns if not isinstance(end := c[last], str)]
    largest = max((abs(end) for _, end in ends), default=0)
    sums = 0
    if labels or largest > 1:
        sums = sum(_is_total(column.take(slice(last)), end) for column, end in ends)
    adds_up = sums >= max(1, len(ends) - 1)  # An identifier need not add up.
    if labels and min(labels)[0] == last and adds_up:
        return sheet.without(np.array([last])).noting("The last row, of totals, is skipped.")
    way_on = "Name the row in `skip_rows`"
    for row, position in sorted(labels):
        if position not in excluded:
            raise InputError(
                f"{sheet.cell(row, position)}, so the row may be a summary. {way_on}, or, if it "
                "is a sample, name the column in `exclude`."
            )
    if adds_up and sums > 1 and largest > 1 and last > 3:
        raise InputError(f"The last row, {sheet.where(last)}, is the total of the rest. {way_on}.")
    return sheet


def _is_total(column: Column, number: float) -> bool:
    return column.count(YES) == number or bool(np.isclose(np.nansum(column.numbers()), number))


def transposed(sheet: Sheet, options: ReadOptions) -> Sheet:
    """Turn a table whose rows are the units. A first column of labels gives their names."""
    first = sheet.columns[0]
    labels = [first[row] for row in range(sheet.n_rows)]
    known = MISSING | options.named_values
    has_names = not any(is_answer(label) or key(label) in known for label in labels)
    has_names = has_names or reason_to_drop(sheet, 0, options) not in (None, "empty")
    columns = list(sheet.columns[has_names:])
    if columns and columns[-1].count({BLANK}) == sheet.n_rows:
        del columns[-1]
    if not columns:
        raise InputError("There are no columns of data.")
    whole = concatenate(columns)
    return replace(
        sheet,
        columns=tuple(
            Column(whole.cells[row :: sheet.n_rows].copy(), whole.levels)
            for row in range(sheet.n_rows)
        ),
        header=tuple(map(text_of, labels)) if has_names else None,
        where=lambda row: f"row {row + 1} of the transposed table",
        notes=(*sheet.notes, "Each row of the table is a unit."),
    )
