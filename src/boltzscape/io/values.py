"""What a single cell holds: a number, a word, or nothing."""

import math
import re
import unicodedata
from numbers import Integral, Real
from typing import TypeAlias

import numpy as np

Value: TypeAlias = int | float | str

BLANK = ""
PAIRS: tuple[tuple[Value, Value], ...] = (
    (1, 0),
    (1, -1),
    ("yes", "no"),
    ("true", "false"),
    ("y", "n"),
    ("t", "f"),
)
YES = frozenset(yes for yes, _ in PAIRS)
NO = frozenset(no for _, no in PAIRS)
MISSING: frozenset[Value] = frozenset({BLANK, "na", "n/a", "#n/a", "<na>", "nan", "null", "?", "."})

_NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?")
_FORMULA = re.compile(r"'*[=+\-@\t\r]")


def value_of(cell: object, decimal_comma: bool = False) -> Value:
    """The value of a cell of any type, so that 1, 1.0 and " +1 " are one. NaN is blank."""
    if cell is None:
        return BLANK
    if isinstance(cell, bool | np.bool_):
        return str(bool(cell))
    if isinstance(cell, Integral):
        return int(cell)
    if isinstance(cell, Real):
        number = float(cell)
        if not math.isfinite(number):
            return BLANK if math.isnan(number) else str(number)
        return int(number) if number.is_integer() else number
    text = text_of(cell)
    digits = text.replace("−", "-").replace(",", "." if decimal_comma else ",")
    if not _NUMBER.fullmatch(digits):
        return text
    is_whole = len(digits) < 100 and digits.lstrip("+-").isdecimal()
    return int(digits) if is_whole else value_of(float(digits))


def text_of(cell: object) -> str:
    """A cell as a name or word: trimmed, with composed accents, and with `escape` undone."""
    if isinstance(cell, bytes):
        cell = cell.decode(errors="replace")
    text = str(cell if isinstance(cell, str) else value_of(cell) if _is_plain(cell) else cell)
    text = unicodedata.normalize("NFC", text.strip())
    return text[1:] if text.startswith("'") and _FORMULA.match(text) else text


def _is_plain(cell: object) -> bool:
    return cell is None or isinstance(cell, Real)


def escape(text: str) -> str:
    """Put an apostrophe before text that a spreadsheet would run as a formula."""
    return f"'{text}" if _FORMULA.match(text.lstrip(" ")) and not _NUMBER.fullmatch(text) else text


def key(value: Value) -> Value:
    """What values are compared by: words match in any letter case."""
    return value.casefold() if isinstance(value, str) else value


def is_answer(value: Value) -> bool:
    """Whether a value could be a unit's without any option: a number, or a word such as "yes"."""
    return not isinstance(value, str) or key(value) in YES or key(value) in NO


def show(value: Value) -> str:
    """A value or name for a message: short, on one line, and free of control characters."""
    if not isinstance(value, str):
        return str(value)
    return repr(value if len(value) <= 40 else value[:39] + "…") if value else "blank"


def listing(items: list[str], most: int = 8) -> str:
    rest = f" and {len(items) - most} more" if len(items) > most else ""
    return ", ".join(items[:most]) + rest
