"""Text tables: CSV, TSV, whitespace, and undelimited rows such as 0110.

The first lines settle the delimiter and the header, and Arrow parses the rest in blocks. A block
of single digits needs no parsing, as its bytes are the table.
"""

import csv
import io
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import IO, Any

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import csv as arrow_csv

from boltzscape.errors import InputError, TooLargeError
from boltzscape.io.cells import Coded, compact, digits, from_text, spelling
from boltzscape.io.dataset import Table, require_size, require_upright
from boltzscape.io.header import HEAD_ROWS, Row, Top, find_top
from boltzscape.io.options import Question, ReadOptions
from boltzscape.io.reshape import from_items
from boltzscape.io.spikes import from_lists, line_per_unit
from boltzscape.io.values import MISSING, is_answer, key, listing, show, text_of, value_of

MAX_LINE = 1 << 24
_BLOCK = 1 << 23
_PADDING = '", ;\t\n'


def read_text(path: Path, options: ReadOptions) -> tuple[Any, tuple[str, ...]]:
    text = _Text(path, options)
    if options.items == ("all",):
        options.refuse("decimal short_rows", "the rows list items")
        below = (row for row in text.rows() if row.number > (options.header or 0))
        rows = {row.number: row.cells for row in below if "".join(row.cells).strip()}
        return from_items(rows, options, typed=True), ()
    if options.bin_width and text.mark and (lists := line_per_unit(text.rows(), options)):
        options.refuse("short_rows", "each line holds the times of one unit")
        return replace(from_lists(lists, options), notes=("Each line is a unit.",)), ()
    return text.table(), ()


class _Text:
    """A text file, its first rows, and the marks between its cells and in its numbers."""

    def __init__(self, path: Path, options: ReadOptions) -> None:
        self.path, self.options, self.skipped = path, options, set(options.skip_rows or ())
        self.remarks: list[str] = []
        lines: list[str] = []
        size = n_kept = 0
        for line in self._lines():
            lines.append(line)
            size += len(line)
            n_kept += len(lines) > (options.header or 0) and bool(line.strip())
            if n_kept >= (HEAD_ROWS if size < 100_000 else 24 if size < MAX_LINE else 2):
                break
        self.mark = _delimiter(lines, options) if options.delimiter is None else options.delimiter
        self.head = list(self._rows(lines, whole=False))
        width = max((len(r.cells) for r in self.head if not self._is_remark(r)), default=0)
        self.head = [self._filled(row, width) for row in self.head]
        self.decimal_comma = self._has_decimal_commas()

    def _open(self) -> IO[str]:
        encoding = self.options.encoding
        return self.path.open(encoding="utf-8-sig" if encoding in (None, "utf-8") else encoding)

    def _lines(self) -> Iterator[str]:
        number = 0
        with self._open() as file:
            for number, line in enumerate(iter(lambda: _line(file), ""), 1):
                yield "\n" if number in self.skipped else line
        self.options.require_rows(number)

    def _is_remark(self, row: Row) -> bool:
        """A row such as `#12,1,0` is a sample."""
        if not text_of(row.cells[0]).startswith(("#", "`")):
            return False
        start = r"# \D" if self._has_answers(row) else r"#(?! ?\d)|```"
        return bool(re.match(start, text_of(row.cells[0])))

    def _has_answers(self, row: Row) -> bool:
        named = self.options.named_values - MISSING
        return any(is_answer(v) or key(v) in named for v in map(value_of, row.cells[1:]))

    def _filled(self, row: Row, width: int) -> Row:
        """With `short_rows`, the cells that a row lacks are blank."""
        if not self.options.short_rows or self._is_remark(row) or not "".join(row.cells).strip():
            return row
        return row._replace(cells=row.cells + [""] * (width - len(row.cells)))

    def _has_decimal_commas(self) -> bool:
        if self.options.decimal or self.options.items or self.mark in ",;":
            by_mark = self.mark == ";" and not self.options.items
            return self.options.decimal == "comma" if self.options.decimal else by_mark
        found = [c for row in self.head for c in row.cells if re.fullmatch(r"-?\d+,\d+", c)]
        if found and all(re.fullmatch(r"-?[1-9]\d{0,2},\d{3}", cell) for cell in found):
            raise Question(
                f"The comma in {found[0]} may mark decimals or thousands. Set `decimal` to comma "
                "or to point.",
                decimal="comma",
            )
        return True

    def rows(self) -> Iterator[Row]:
        """Every row that is not an empty line, whatever its length."""
        return map(self._with_points, self._rows(self._lines()))

    def _rows(self, lines: Iterable[str], first: int = 1, whole: bool = True) -> Iterator[Row]:
        for row, own in _records(lines, self.mark, first):
            if row.breaks and (whole or own[-1].count('"') % 2):
                _require_closed(row.number, own, self.mark)
            yield row

    def _blocks(self, first: int) -> Iterator[tuple[int, int, bytes]]:
        """Whole records from line `first` on, with their first line's number and their lines'."""
        with self._open() as file:
            for _ in range(first - 1):
                _line(file)
            while text := file.read(_BLOCK) + _line(file):
                for _ in range(1000 if '"' in text and text.count('"') % 2 else 0):
                    text += (line := _line(file))  # A quoted cell may span lines.
                    if line.count('"') % 2 or len(text) > 4 * MAX_LINE:
                        break
                data = _tightened(text, self.mark).encode()
                n_lines = int(np.count_nonzero(np.frombuffer(data, np.uint8) == 10))
                if any(first <= row < first + n_lines for row in self.skipped):
                    lines = enumerate(data.split(b"\n"), first)
                    data = b"\n".join(b"" if n in self.skipped else line for n, line in lines)
                yield first, n_lines, data
                first += n_lines
        self.options.require_rows(first - 1)

    def _whole(self, rows: Iterable[Row], width: int) -> Iterator[Row]:
        """Account for each row: it has every cell, is empty or is a remark."""
        for row in rows:
            if len((row := self._filled(row, width)).cells) == width:
                yield row
            elif self._is_remark(row):
                self.remarks.append(f"row {row.number} ({show(self.mark.join(row.cells))})")
            elif "".join(row.cells).strip():
                raise _ragged(row, width, self.mark)

    def _cells(self, first: int, n_lines: int, data: bytes, width: int) -> tuple[Any, list[Any]]:
        """A block's row numbers and columns."""
        numbers: Any = range(first, first + n_lines)
        if grid := _grid(data, self.mark, width):
            return numbers, grid

        def rows() -> Iterator[Row]:
            return self._whole(self._rows(re.findall(".*\n", data.decode()), first), width)

        if not self.mark or self.options.short_rows:  # Arrow reads neither as it stands.
            numbers, text = [], io.StringIO()
            writer = csv.writer(text, delimiter=self.mark or "\1")
            for row in rows():
                numbers.append(row.number)
                writer.writerow(row.cells)
            data = text.getvalue().encode()
        names = list(map(str, range(width)))
        table = arrow_csv.read_csv(
            pa.BufferReader(b"\n" + data),
            arrow_csv.ReadOptions(column_names=names, block_size=len(data) + 2, use_threads=False),
            arrow_csv.ParseOptions(
                delimiter=self.mark or "\1",
                newlines_in_values=True,
                invalid_row_handler=lambda _: "skip",
            ),
            arrow_csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string())),
        )
        if table.num_rows != len(numbers):
            numbers = [row.number for row in rows()]
        if table.num_rows != len(numbers):
            raise InputError(f"The quotes from row {first} on can be read in two ways.")
        return numbers, [column.combine_chunks() for column in table.columns]

    def _wide(self, top: Top) -> Table:
        """A few long rows, as plain text: they are about to be turned."""
        below = (r for r in self.rows() if r.number >= top.first and "".join(r.cells).strip())
        rows = list(self._whole(below, top.width))
        names = top.header or [f"v{position}" for position in range(top.width)]
        frame = pd.DataFrame(np.array([row.cells for row in rows], object), None, names, object)
        return Table(frame, top.header is not None, self._notes(top), typed=True)

    def _notes(self, top: Top) -> tuple[str, ...]:
        return top.notes + (f"Remarks skipped: {listing(self.remarks, 3)}.",) * bool(self.remarks)

    def _with_points(self, row: Row) -> Row:
        if not self.decimal_comma:
            return row
        return row._replace(cells=[str(spelling(c, True)) if "," in c else c for c in row.cells])

    def _refuse_short_rows(self, width: int) -> None:
        """Stop at a short row of answers between full ones, before the short ones set the width."""
        rows = [r for r in self.head if r.number >= (self.options.header or 0)]
        rows = [row for row in rows if not self._is_remark(row)]
        full = [i for i, row in enumerate(rows) if len(row.cells) == width]
        if full[:1] == [0] and 2 * len(full) < len(rows):
            for row in rows[: full[-1]]:
                if len(row.cells) < width and self._has_answers(row):
                    raise _ragged(row, width, self.mark)

    def table(self) -> Table:
        options = self.options
        width = max((len(row.cells) for row in self.head), default=0)
        if width > 20_000 and len(self.head) < 24 and options.unit_axis is None:
            require_upright(len(self.head), width, 1)  # Spare the work on a million columns.
        self._refuse_short_rows(width)
        top = find_top([*map(self._with_points, self.head)], options)
        if options.unit_axis == (0,) and width > 1000 and not options.bin_width:
            return self._wide(top)
        parts: list[list[Any]] = [[] for _ in range(top.width)]
        rows = []
        for block in self._blocks(top.first):
            numbers, columns = self._cells(*block, top.width)
            if len(numbers):
                rows.append(pd.Index(numbers))
                require_size((sum(map(len, rows)), top.width))
                for part, new in zip(parts, columns, strict=True):
                    part.append(new if isinstance(new, tuple) else compact(new, *part[:1]))
        if not rows:
            raise InputError("There are no rows of data.")
        columns = [from_text(parts.pop(0), self.decimal_comma) for _ in range(top.width)]
        index = rows[0].append(rows[1:])
        return Table.of(columns, top.header, index, notes=self._notes(top), typed=True)


def _line(file: IO[str]) -> str:
    if len(line := file.readline(MAX_LINE + 1)) > MAX_LINE:
        raise TooLargeError(
            f"A line is past the limit of {MAX_LINE:,} characters. Save the table with a row for "
            "each sample, or as npy."
        )
    return line


def _tightened(text: str, mark: str) -> str:
    """Whole lines, without the spaces that align cells or that stand before a quote."""
    text += "" if text.endswith("\n") else "\n"
    if mark == " ":
        text = text.replace("\t", " ")
        while "  " in text:
            text = text.replace("  ", " ")
        text = text.replace("\n ", "\n").replace(" \n", "\n").removeprefix(" ")
        is_marked = "#" in text or "%" in text  # The mark of a remark or header is no cell.
        return re.sub("(?m)^([#%]) ", "\\1\xa0", text) if is_marked else text
    if mark and '"' in text and ' "' in text:
        return re.sub(f'(?m)(^|{re.escape(mark)}) +"(?!"[^{re.escape(mark)}\n])', r'\1"', text)
    return text


def _records(lines: Iterable[str], mark: str, first: int = 1) -> Iterator[tuple[Row, list[str]]]:
    """Each row that is not an empty line, with the lines that it takes."""
    if not mark:
        for number, line in enumerate(lines, first):
            bits = line.strip(_PADDING)
            is_title = 2 * sum(c in "0123456789?+-YNTFyn" for c in bits) < len(bits) or " " in bits
            if bits:
                yield Row(number, [bits] if is_title else list(bits)), [line]
        return
    own: list[str] = []

    def taken() -> Iterator[str]:
        for line in lines:
            own.append(_tightened(line, mark))
            yield own[-1]

    try:
        for cells in csv.reader(taken(), delimiter=mark):
            if cells:
                yield Row(first, cells, own[0].count('"') >= 2 * len(cells), len(own) - 1), own[:]
            first += len(own)
            own.clear()
    except csv.Error:  # The cell is past the module's limit.
        raise _unclosed(first) from None


def _require_closed(number: int, lines: list[str], mark: str) -> None:
    """Stop at a cell of several lines that never ends, or whose lines look like rows."""
    try:
        cells = next(csv.reader(lines, delimiter=mark, strict=True))
    except csv.Error:
        raise _unclosed(number) from None
    answers = (sum(is_answer(value_of(c)) for c in line.split(mark)) for line in lines[1:-1])
    if all(line.count(mark) >= len(cells) - 1 > 0 for line in lines if line.strip()) or any(
        count >= max(2, len(cells) / 2) for count in answers
    ):
        raise _unclosed(number)


def _unclosed(number: int) -> InputError:
    return Question(
        f"Row {number} opens a quote that its cell does not close, which would hide the rows "
        "below it. Close the quote, or name the row in `skip_rows`.",
        skip_rows=[number],
    )


def _ragged(row: Row, width: int, mark: str) -> InputError:
    is_short = bool(mark) and len(row.cells) < width
    advice = "If it lacks its last cells, set `short_rows` to keep. " * is_short
    advice += "" if mark else "A spreadsheet may have dropped leading zeros. "
    is_sample = is_short and (len(row.cells) > 1 or is_answer(value_of(row.cells[0])))
    return Question(
        f"Row {row.number} ({show(mark.join(row.cells))}) has {len(row.cells)} cells where the "
        f"others have {width}. {advice}Mend it, or name it in `skip_rows`. If each row is a list "
        "of items, set `items` to all; for lists of spike times, give `bin_width`.",
        **({"short_rows": "keep"} if is_sample else {"skip_rows": [row.number]}),
    )


def _delimiter(lines: list[str], options: ReadOptions) -> str:
    """The mark that best cuts the lines into answers: " " for whitespace, "" for none."""
    lines = [line[:4000].replace('"', "") for line in lines if line.strip(_PADDING)]
    if options.items == ("all",):
        return _between_items(lines)
    if lines and options.items and options.items == (lines[0].strip(),):
        return "\t"  # The lists are the only column.
    lines = lines[len(lines) // 2 :]
    bits = "[01?]{2,}" if options.threshold is not None or options.bin_width else "[0-9?]{2,}"
    if 2 * sum(bool(re.fullmatch(bits, line.strip(_PADDING))) for line in lines) > len(lines):
        return ""
    known = MISSING | options.named_values

    def merit(mark: str) -> float:
        rows = [line.split(mark.strip(" ") or None) for line in lines[-20:]]
        if 2 * sum(len(cells) > 1 for cells in rows) < len(rows):
            return 0
        values = [value_of(spelling(cell, mark != ",")) for cells in rows for cell in cells[:200]]
        return (sum(is_answer(v) or key(v) in known for v in values) + 0.5) / (len(values) + 1)

    best = max("\t;|,", key=merit)
    if best == "\t" and merit(" ") > 0.95 and any(re.search(r"\d +[-+]?\d", x) for x in lines):
        return " "  # The columns are aligned with tabs and spaces.
    return best if merit(best) or not merit(" ") else " "


def _between_items(lines: list[str]) -> str:
    text = "".join(lines)
    marks = sorted((mark for mark in ",\t;|" if mark in text), key=text.count, reverse=True)
    if len(marks) > 1 or (not marks and re.search(r"[^\d\s] +\S|\S +[^\d\s]", text)):
        raise Question(
            "It is unclear what separates the items, and what is part of their names. Give the "
            "`delimiter`: a character, tab or space.",
            delimiter=(marks or [","])[0].replace("\t", "tab"),
        )
    return marks[0] if marks else " "


def _grid(data: bytes, mark: str, width: int) -> list[Coded] | None:
    """The columns of a block in which every cell is one digit or −1."""
    step = 1 + len(mark)
    length = width * step + (step == 1)
    if len(data[: data.find(b"\n") + 1].replace(b"-", b"")) != length or not data.isascii():
        return None
    if mark and b"-" in data:  # A minus sign moves into the top bit of the byte after it.
        marked = np.frombuffer(data, np.uint8).copy()
        marked[1:] |= (marked[:-1] == ord("-")).view(np.uint8) * np.uint8(128)
        data = marked.tobytes().translate(None, b"-")
    if len(data) % length:
        return None
    lines = np.frombuffer(data, np.uint8).reshape(-1, length)
    if (lines[:, -1] != 10).any() or (mark and (lines[:, 1:-1:2] != ord(mark)).any()):
        return None
    if not (cells := digits(lines[:, :-1:step].T.tobytes())):
        return None
    return [(codes.copy(), cells[1]) for codes in cells[0].reshape(width, -1)]
