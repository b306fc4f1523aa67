"""Text tables: CSV, TSV, whitespace, and undelimited rows such as 0110.

The first lines settle the delimiter and the header. The rest is read in blocks, by Arrow or, where
every cell is one character, as a plain view of the bytes.
"""

import csv
import gzip
import io
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import IO, Any

import numpy as np

from boltzscape.errors import InputError
from boltzscape.io.arrays import require_upright
from boltzscape.io.header import HEAD_ROWS, Row, find_top
from boltzscape.io.options import ReadOptions
from boltzscape.io.sheet import DIGITS, Column, Sheet, concatenate, digit_codes
from boltzscape.io.values import MISSING, is_answer, key, show, value_of

_BLOCK = 1 << 23
_PADDING = '", ;\t\n'


def open_text(path: Path, options: ReadOptions) -> IO[str]:
    opener: Any = gzip.open if path.suffix.lower() == ".gz" else open
    encoding = "utf-8-sig" if options.encoding in (None, "utf-8") else options.encoding
    return opener(path, "rt", encoding=encoding)


def _records(lines: Any, delimiter: str) -> Iterator[tuple[int, list[str]]]:
    """Each record's cells, with the number of lines before it."""
    if not delimiter:
        for before, line in enumerate(lines):
            bits = line.strip(_PADDING)
            is_title = 2 * sum(c in "0123456789?+-YNTFyn" for c in bits) < len(bits) or " " in bits
            yield before, [bits] if is_title else list(bits)
        return
    if delimiter == " ":
        lines = (re.sub(r"^[#%] ", "#", line.replace("\t", " ").strip()) + "\n" for line in lines)
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    before = 0
    for cells in reader:
        if delimiter == " " and cells and cells[0].startswith("#"):
            cells[0] = "# " + cells[0][1:]
        yield before, cells
        before = reader.line_num


def _delimiter(lines: list[str], options: ReadOptions) -> str:
    """The mark that best cuts the lines into answers: " " for whitespace, "" for none."""
    lines = [line for line in lines if line.strip(_PADDING)]
    lines = lines[len(lines) // 2 :]
    digits = "[01?]" if options.threshold is not None else "[0-9?]"
    if 2 * sum(bool(re.fullmatch(digits + "{2,}", x.strip(_PADDING))) for x in lines) > len(lines):
        return ""
    named = options.named_values

    def merit(mark: str) -> float:
        rows = [cells for _, cells in _records(lines[-20:], mark)]
        if 2 * sum(len(cells) > 1 for cells in rows) < len(rows):
            return 0
        values = [key(value_of(cell, mark != ",")) for cells in rows for cell in cells[:200]]
        answers = sum(is_answer(v) or v in MISSING or v in named for v in values)
        return (answers + 0.5) / (len(values) + 1)

    best = max("\t;|,", key=merit)
    spaced = any(re.search(r"\d +[-+]?\d", line) for line in lines)
    if best == "\t" and spaced and merit(" ") > 0.95:  # Columns aligned with tabs and spaces.
        return " "
    return best if merit(best) or not merit(" ") else " "


@dataclass(frozen=True)
class _Table:
    path: Path
    options: ReadOptions
    delimiter: str
    first: int
    width: int

    def blocks(self) -> Iterator[tuple[int, str]]:
        """Whole records, with the number of their first line. Skipped lines are left empty."""
        number = self.first
        with open_text(self.path, self.options) as file:
            for _ in islice(file, number - 1):
                pass
            while text := file.read(_BLOCK) + file.readline():
                quotes = text.count('"') if '"' in text else 0
                for line in islice(file, 1000 * (quotes % 2)):  # A cell may span lines.
                    text += line
                    if line.count('"') % 2:
                        break
                text += "" if text.endswith("\n") else "\n"
                n_lines = int(np.count_nonzero(np.frombuffer(text.encode(), np.uint8) == 10))
                skipped = {row - number for row in self.options.skip_rows or ()}
                if any(0 <= row < n_lines for row in skipped):
                    lines = enumerate(text.split("\n"))
                    text = "\n".join("" if row in skipped else line for row, line in lines)
                yield number, text
                number += n_lines

    def rows(self, number: int, text: str) -> Iterator[Row]:
        """A block's rows, slowly: for messages and for untidy blocks. Refuses a ragged one."""
        for before, cells in _records(io.StringIO(text), self.delimiter):
            is_empty = not any(cell.strip() for cell in cells)
            if len(cells) == self.width and not (is_empty and self.width == 1):
                yield Row(number + before, cells)
            elif len(cells) > self.width and not "".join(cells[self.width :]).strip():
                yield Row(number + before, cells[: self.width])
            elif not is_empty and not cells[0].startswith(("#", "```")):
                advice = "" if self.delimiter else "A spreadsheet may have dropped leading zeros. "
                raise InputError(
                    f"Row {number + before} ({show(self.delimiter.join(cells))}) has {len(cells)} "
                    f"cells where the others have {self.width}. {advice}Mend it, or name it in "
                    "`skip_rows`. For lists of spike times, give `bin_width`."
                )

    def parse(self, number: int, text: str) -> list[Column]:
        if columns := self._view(text):
            return columns
        if self.delimiter == " ":
            text = text.replace("\t", " ")
            while "  " in text:
                text = text.replace("  ", " ")
            text = text.replace("\n ", "\n").replace(" \n", "\n").removeprefix(" ")
        tidy = self.delimiter and "\n#" not in text and f'{self.delimiter} "' not in text
        if tidy and (columns := self._view(text) or self._arrow(text, self.delimiter)):
            return columns
        rewritten = io.StringIO()
        csv.writer(rewritten, lineterminator="\n").writerows(
            row.cells for row in self.rows(number, text)
        )
        return self._arrow(rewritten.getvalue(), ",") or [Column.of([])] * self.width

    def _view(self, text: str) -> list[Column] | None:
        """The columns of a block in which every cell is one digit or −1."""
        data = text.rstrip("\n").encode() + b"\n"
        step = 1 + len(self.delimiter)
        length = self.width * step + (step == 1)
        if not text.isascii() or len(data[: data.find(b"\n") + 1].replace(b"-", b"")) != length:
            return None
        if step == 2 and b"-" in data:
            marked = np.frombuffer(data, np.uint8).copy()
            marked[1:] |= (marked[:-1] == ord("-")).view(np.uint8) * np.uint8(128)
            data = marked.tobytes().translate(None, b"-")
        if len(data) % length:
            return None
        lines = np.frombuffer(data, np.uint8).reshape(-1, length)
        if (lines[:, -1] != 10).any() or (
            step == 2 and (lines[:, 1:-1:2] != ord(self.delimiter)).any()
        ):
            return None
        if (codes := digit_codes(lines[:, :-1:step].T.tobytes())) is None:
            return None
        return [Column(cells.copy(), DIGITS) for cells in codes.reshape(self.width, -1)]

    def _arrow(self, text: str, delimiter: str) -> list[Column] | None:
        """The columns of a block, or None if it is empty or its rows differ in length."""
        import pyarrow as pa
        from pyarrow import csv as arrow_csv

        from boltzscape.io.frames import text_column

        data = text.encode()
        names = [str(position) for position in range(self.width)]
        try:
            table = arrow_csv.read_csv(
                pa.BufferReader(data),
                arrow_csv.ReadOptions(
                    column_names=names, block_size=len(data) + 1, use_threads=False
                ),
                arrow_csv.ParseOptions(delimiter=delimiter, newlines_in_values=True),
                arrow_csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string())),
            )
        except pa.ArrowInvalid:
            return None
        if not table.num_rows:
            return None
        style = self.delimiter == ";", (self.options.group or self.options.bin_width) is not None
        return [
            concatenate([text_column(chunk, *style) for chunk in column.chunks])
            for column in table.columns
        ]


def first_lines(path: Path, options: ReadOptions) -> tuple[list[str], str]:
    """A file's first lines, with skipped ones left empty, and its delimiter."""
    lines: list[str] = []
    size = 0
    with open_text(path, options) as file:
        for number, line in enumerate(file, 1):
            lines.append("\n" if number in (options.skip_rows or ()) else line)
            size += len(line)
            past_header = number - (options.header or 0)
            if past_header >= HEAD_ROWS or (size > 100_000 and past_header >= 24):
                break
    return lines, _delimiter(lines, options) if options.delimiter is None else options.delimiter


def text_rows(path: Path, options: ReadOptions) -> Iterator[Row]:
    """Every row that is not empty, whatever its length."""
    delimiter = first_lines(path, options)[1] or " "
    with open_text(path, options) as file:
        for before, cells in _records(file, delimiter):
            if cells and before + 1 not in (options.skip_rows or ()):
                yield Row(before + 1, cells)


def text_sheet(path: Path, options: ReadOptions, check_shape: bool) -> Sheet:
    lines, delimiter = first_lines(path, options)
    head = [
        Row(
            before + 1,
            cells,
            lines[before].count('"') >= 2 * len(cells),
            "".join(cells).count("\n"),
        )
        for before, cells in _records(lines, delimiter)
        if cells
    ]
    if check_shape and len(lines) < 24 and head:  # Spare the work on a million columns.
        width = Counter(len(row.cells) for row in head).most_common(1)[0][0]
        if width > 1000:
            require_upright(len(head), width, slack=10)
    top = find_top(head, options, delimiter == ";")
    table = _Table(path, options, delimiter, top.first, top.width)
    parts: list[list[Column]] = [[] for _ in range(top.width)]
    ends = [0]
    for block in table.blocks():
        for part, column in zip(parts, table.parse(*block), strict=True):
            part.append(column)
        ends.append(ends[-1] + len(parts[0][-1].cells))
    if not ends[-1]:
        raise InputError("There are no rows of data.")

    def where(row: int) -> str:
        block = int(np.searchsorted(ends, row, side="right")) - 1
        rows = table.rows(*next(islice(table.blocks(), block, None)))
        return place(next(islice(rows, row - ends[block], None), Row(row + 1, [])).number, row)

    columns = tuple(concatenate(parts.pop(0)) for _ in range(top.width))
    return Sheet(columns, top.header, where, top.notes, typed=True)


def place(number: int, row: int) -> str:
    """A row as an editor numbers it and, if that differs, as a row of the data."""
    return f"row {number}" + (f" (data row {row + 1})" if number != row + 1 else "")
