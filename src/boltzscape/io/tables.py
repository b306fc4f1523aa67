"""The workflow's parquet tables: typed columns, with their provenance in the file's metadata."""

import json
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from boltzscape.io.atomic import atomic
from boltzscape.version import __version__

SCHEMA_VERSION = 1
INTEGER, REAL, TEXT, FLAG, BYTES = pa.int64(), pa.float64(), pa.string(), pa.bool_(), pa.binary()
REALS = pa.list_(pa.field("element", REAL))  # The name that parquet gives back.
_KEY = b"boltzscape"


def typed_table(rows: Iterable[Mapping[str, Any]], columns: Mapping[str, Any]) -> pa.Table:
    """A table with exactly these columns, which every row must have."""
    rows = list(rows)
    return pa.table(
        {name: pa.array([r[name] for r in rows], kind) for name, kind in columns.items()}
    )


def write_table(path: Path, table: pa.Table, settings: Mapping[str, Any], seed: int) -> None:
    """Write atomically. The bytes depend on the rows, the settings and the seed alone."""
    record = {
        "settings": settings,
        "seed": seed,
        "package_version": __version__,
        "schema_version": SCHEMA_VERSION,
    }
    metadata = {_KEY: json.dumps(record, sort_keys=True)}
    with atomic(path) as scratch:
        whole = table.combine_chunks().replace_schema_metadata(metadata)
        pq.write_table(whole, scratch, compression="zstd", use_dictionary=False)


def read_table(path: Path) -> pa.Table:
    with pq.ParquetFile(path) as file:
        return file.read(use_threads=False)


def read_rows(path: Path) -> list[dict[str, Any]]:
    """A dict per row, with NumPy arrays for lists."""
    table = read_table(path)
    columns = [
        column.to_numpy() if pa.types.is_list(column.type) else column.to_pylist()
        for column in table.columns
    ]
    return [dict(zip(table.column_names, row, strict=True)) for row in zip(*columns, strict=True)]


def provenance(path: str | Path) -> dict[str, Any]:
    """The settings, seed, package version and schema version that made a workflow table."""
    return dict(json.loads(pq.read_schema(path).metadata[_KEY]))
