"""Arrow data, parquet files and DataFrames as sheets."""

from functools import lru_cache, partial
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from boltzscape.io.arrays import columns_of
from boltzscape.io.sheet import (
    DIGITS,
    Column,
    Sheet,
    concatenate,
    digit_codes,
    lookup,
    require_distinct,
)
from boltzscape.io.values import BLANK, MISSING, is_answer, text_of, value_of

_MANY = 256
_OTHER = "(other text)"


_PARSE = {comma: lru_cache(4096)(partial(value_of, decimal_comma=comma)) for comma in (False, True)}


def text_column(chunk: Any, decimal_comma: bool = False, whole: bool = False) -> Column:
    """A column from an Arrow string array without nulls.

    Only distinct values become Python objects, and only a few hundred of those: more numbers than
    that stay numbers, and more words (names, dates) share one level unless `whole` is set.
    """
    if column := _short_cells(chunk):
        return column
    chunk = chunk.dictionary_encode()
    words = chunk.dictionary
    codes = np.from_dlpack(chunk.indices)
    if len(words) > _MANY:
        if (numbers := _parse_numbers(words, decimal_comma)) is not None:
            return Column(numbers[codes])
        first = words[:_MANY].to_pylist()
        if not whole and not any(is_answer(value_of(word, True)) for word in first):
            shown = Column.of([*first, _OTHER, words[codes[-1]].as_py()])
            codes = np.minimum(codes, _MANY)
            codes[-1] = _MANY + 1  # The last row may be labelled as a total.
            return Column(shown.cells[codes], shown.levels)
    levels = Column.of(words.to_pylist(), _PARSE[decimal_comma])
    return Column(lookup(levels.cells, codes.astype(np.min_scalar_type(len(words)))), levels.levels)


def _short_cells(chunk: Any) -> Column | None:
    """The column, straight from its bytes, if each cell is one digit or empty."""
    _, offsets, data = chunk.buffers()
    ends = np.frombuffer(offsets, np.int32, len(chunk) + 1, 4 * chunk.offset)
    if not 0 < ends[-1] - ends[0] <= len(chunk) or (lengths := np.diff(ends)).max() > 1:
        return None
    digits = digit_codes(data[ends[0] : ends[-1]].to_pybytes())
    if digits is None or len(digits) == len(chunk):
        return None if digits is None else Column(digits, DIGITS)
    codes = np.full(len(chunk), DIGITS.index(BLANK), np.uint8)
    codes[lengths > 0] = digits
    return Column(codes, DIGITS)


def _parse_numbers(words: Any, decimal_comma: bool) -> Any:
    """Text as floats, or None if some is neither missing nor a number that a float can hold."""
    import pyarrow.compute as pc

    words = pc.utf8_lower(pc.utf8_trim_whitespace(words))
    if decimal_comma:
        words = pc.replace_substring(words, ",", ".")
    words = pc.if_else(pc.is_in(words, pa.array(MISSING)), "nan", words)
    try:
        numbers = words.cast(pa.float64()).to_numpy()
    except pa.ArrowInvalid:
        return None
    return None if (np.abs(numbers) > 2**53).any() else numbers


def _arrow_column(chunk: Any, whole: bool) -> Column:
    kind = chunk.type
    if pa.types.is_dictionary(kind):
        return _arrow_column(chunk.dictionary_decode(), whole)
    is_number = pa.types.is_integer(kind) or pa.types.is_floating(kind)
    if is_number or (pa.types.is_boolean(kind) and not chunk.null_count):
        return columns_of(chunk.to_numpy(zero_copy_only=False)[:, None])[0]
    if pa.types.is_nested(kind):
        return Column.of(chunk.to_pylist())
    text = chunk.cast(pa.string()).fill_null(BLANK)
    return text_column(text, whole=whole)


def _joined(chunks: Any, whole: bool) -> Column:
    return concatenate([_arrow_column(c, whole) for c in chunks if len(c)] or [Column.of([])])


def parquet_sheet(path: Path, whole: bool) -> Sheet:
    """A parquet file, a column at a time. `whole` keeps every distinct word, as groups need."""
    from pyarrow.parquet import ParquetFile

    with ParquetFile(path) as file:
        names = file.schema_arrow.names
        require_distinct(names)
        columns = []
        for name in names:
            batches = file.iter_batches(1 << 20, columns=[name], use_threads=False)
            columns.append(_joined((batch.column(name) for batch in batches), whole))
    return Sheet(tuple(columns), tuple(map(text_of, names)))


def frame_sheet(frame: Any, group: str | None) -> Sheet:
    """A pandas DataFrame, or any table that Arrow can take, such as one of polars."""
    whole = group is not None
    if not hasattr(frame, "iloc"):
        table = pa.table(frame)
        columns = [_joined(column.chunks, whole) for column in table.columns]
        return Sheet(tuple(columns), tuple(map(text_of, table.column_names)))
    if frame.ndim == 1:
        frame = frame.to_frame()
    if whole and group in frame.index.names and group not in frame.columns:
        frame = frame.reset_index(group)
    columns = [_series_column(series, whole) for _, series in frame.items()]
    labels = [" ".join(map(str, c)) if isinstance(c, tuple) else c for c in frame.columns]
    return Sheet(tuple(columns), tuple(map(text_of, labels)))


def _series_column(series: Any, whole: bool) -> Column:
    if hasattr(series, "sparse"):
        series = series.sparse.to_dense()
    try:
        cells = pa.array(series, from_pandas=True)
        return _joined(getattr(cells, "chunks", [cells]), whole)
    except (pa.ArrowException, OverflowError):  # Mixed types, or one that Arrow cannot spell.
        return Column.of(series.astype(object).where(series.notna(), None))
