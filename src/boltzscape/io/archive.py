"""A zip file of one JSON header and named arrays: whole or absent, and always the same bytes."""

import json
import zipfile
import zlib
from collections.abc import Mapping
from io import BytesIO
from pathlib import Path
from typing import Any

import numpy as np

from boltzscape.aliases import Array
from boltzscape.errors import InputError
from boltzscape.io.atomic import atomic

_HEADER = "header.json"


def write_archive(path: Path, header: Any, arrays: Mapping[str, Array]) -> None:
    try:
        with atomic(path) as scratch, zipfile.ZipFile(scratch, "w") as archive:
            archive.writestr(_entry(_HEADER), json.dumps(header, indent=1))
            for name, array in arrays.items():
                stream = BytesIO()
                portable = np.asarray(array, array.dtype.newbyteorder("<"), order="C")
                np.save(stream, portable, allow_pickle=False)
                archive.writestr(_entry(f"{name}.npy"), stream.getbuffer())
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}.") from None


def read_archive(path: Path, what: str) -> tuple[Any, dict[str, Array]]:
    """The header and the arrays, each checked against its CRC. `what` names the file in errors."""
    try:
        content = path.read_bytes()
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None
    try:
        with zipfile.ZipFile(BytesIO(content)) as archive:
            return json.loads(archive.read(_HEADER)), {
                name.removesuffix(".npy"): np.load(BytesIO(archive.read(name)), allow_pickle=False)
                for name in archive.namelist()
                if name.endswith(".npy")
            }
    except (
        zipfile.BadZipFile,
        zlib.error,
        EOFError,
        KeyError,
        OSError,
        RuntimeError,
        ValueError,
    ) as error:
        raise InputError(f"{path} is damaged, or is not a {what} ({error}).") from None


def _entry(name: str) -> zipfile.ZipInfo:
    """An entry that does not say when, or on which system, it was written."""
    entry = zipfile.ZipInfo(name)
    entry.create_system, entry.external_attr = 3, 0o644 << 16
    return entry
