"""Excel workbooks as sheets."""

import re
import warnings
from collections import Counter
from itertools import islice
from pathlib import Path
from typing import Any

from boltzscape.errors import InputError
from boltzscape.io.header import HEAD_ROWS, Row, find_top
from boltzscape.io.options import ReadOptions
from boltzscape.io.sheet import Column, Sheet
from boltzscape.io.text import place
from boltzscape.io.values import is_answer, listing, show, text_of, value_of
from boltzscape.io.variables import choose


def workbook_sheet(path: Path, options: ReadOptions) -> Sheet:
    """The worksheet that `variable` names, or the only visible one with data."""
    name, cells = _cells(path, options.variable, computed=True)
    rows = {n: row for n, row in enumerate(cells, 1) if n not in (options.skip_rows or ())}
    _split_bits(rows)
    width = max((j + 1 for row in rows.values() for j, c in enumerate(row) if c != ""), default=0)
    rows = {n: [*row, *[""] * width][:width] for n, row in rows.items()}
    filled = [n for n, row in rows.items() if any(cell != "" for cell in row)]
    head = [
        Row(n, [text_of(cell) for cell in rows[n]], _is_marked(rows[n]))
        for n in filled[: HEAD_ROWS + (options.header or 0)]
    ]
    top = find_top(head, options)
    numbers = [n for n in rows if top.first <= n <= filled[-1]]
    columns = tuple(Column.of(rows[n][j] for n in numbers) for j in range(width))
    if any("" in column.counts for column in columns):
        _require_computed(path, name, {n: rows[n] for n in numbers})
    notes = (f"The worksheet is {show(name)}.", *top.notes)
    return Sheet(columns, top.header, lambda row: place(numbers[row], row), notes, typed=True)


def _is_marked(row: list[Any]) -> bool:
    """Whether a row has numbers, all of them stored as text."""
    return all(isinstance(cell, str) for cell in row) and any(cell.isdecimal() for cell in row)


def _cells(path: Path, name: str | None, computed: bool) -> tuple[str, list[list[Any]]]:
    from openpyxl import load_workbook

    with warnings.catch_warnings(), path.open("rb") as file:
        warnings.simplefilter("ignore")  # They concern styles and extensions.
        book = load_workbook(file, read_only=True, data_only=computed)
        sheets = {sheet.title: sheet for sheet in book.worksheets}
        for sheet in sheets.values():
            sheet.reset_dimensions()  # Some programs store a wrong size, which would cut the rows.
        shares = {
            title: _share_of_answers(sheet)
            for title, sheet in sheets.items()
            if sheet.sheet_state == "visible"
        }
        filled = {title: share for title, share in shares.items() if share is not None}
        has_data = max(filled.values(), default=0) > 0.25  # Then prose beside it is no rival.
        likely = [title for title, share in filled.items() if share > 0.1 or not has_data]
        name = choose(name, {title: show(title) for title in sheets}, likely, "worksheet")
        return name, [["" if c is None else c for c in row] for row in sheets[name].values]


def _share_of_answers(sheet: Any) -> float | None:
    """The share of a worksheet's first cells that are numbers, yes, no, or repeats of a word."""
    rows = islice(sheet.values, HEAD_ROWS)
    counts = Counter(value_of(cell) for row in rows for cell in row if cell is not None)
    answers = sum(count for value, count in counts.items() if is_answer(value) or count > 2)
    return answers / counts.total() if counts else None


def _split_bits(rows: dict[int, list[Any]]) -> None:
    """Spread a lone column of text such as 0110 over a column per digit."""
    if any(cell != "" for row in rows.values() for cell in row[1:]):
        return
    texts = {n: text_of(row[0]) for n, row in rows.items() if row}
    bits = {n: text for n, text in texts.items() if re.fullmatch("[01?]+", text)}
    if len({len(text) for text in bits.values()}) > 1:
        raise InputError(
            f"The rows differ in length ({listing(list(bits.values()), 4)}): the spreadsheet has "
            "probably dropped leading zeros. Enter them as text, or give each unit a column."
        )
    rows.update({n: list(text) for n, text in bits.items()})


def _require_computed(path: Path, name: str, rows: dict[int, list[Any]]) -> None:
    """Stop at a formula that was saved without its result, which would pass for an empty cell."""
    formulas = _cells(path, name, computed=False)[1]
    for number, row in rows.items():
        for cell, formula in zip(row, formulas[number - 1], strict=False):
            # A formula that mentions "" may well have that as its result.
            if cell == "" and formula != "" and '""' not in str(formula):
                raise InputError(
                    f"Row {number} has the formula {show(str(formula))} without its result. Save "
                    "the workbook from a spreadsheet program, or name the row in `skip_rows`."
                )
