"""Teachers that the user brings: saved machines and fits, or plain matrices J."""

import hashlib
import warnings
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from boltzscape.errors import InputError
from boltzscape.io.models import load_model
from boltzscape.models.machine import Layout, Machine

_DELIMITERS = {".csv": ",", ".tsv": "\t", ".txt": None}


def _file(name: str) -> Path:
    path = Path(name).expanduser()
    path = path / "model.zip" if path.is_dir() else path
    if not path.is_file():
        raise InputError(f"teacher_files: there is no file {path}.")
    return path


def _matrix(path: Path) -> Machine:
    try:
        if path.suffix.lower() == ".npy":
            return Machine(np.load(path))
        with warnings.catch_warnings(action="ignore"):  # An empty file is refused below.
            delimiter = _DELIMITERS[path.suffix.lower()]
            return Machine(np.loadtxt(path, delimiter=delimiter, ndmin=2, encoding="utf-8-sig"))
    except (ValueError, EOFError) as error:
        raise InputError(
            f"{path} must hold J and nothing else: a row of numbers for each visible unit, with no "
            f"names. {error}"
        ) from None


@cache
def teacher_from(name: str) -> Machine:
    """The machine in a file, with zeros for any block that its architecture has and it lacks."""
    path = _file(name)
    try:
        found = _matrix(path) if path.suffix.lower() in (".npy", *_DELIMITERS) else load_model(path)
    except InputError as error:
        raise InputError(f"teacher_files: {error}") from None
    if not isinstance(found, Machine):
        raise InputError(f"teacher_files: {path} holds a {type(found).__name__}, not a Machine.")
    layout = Layout.of(found.n_visible, found.n_hidden, found.architecture, found.layout.has_fields)
    blocks: dict[str, Any] = {block: found.block(block) for block in layout.blocks}
    return Machine(**blocks)


def teacher_digests(settings: Mapping[str, Any]) -> list[str]:
    """A hash of each teacher, by which a changed file is noticed."""
    teachers = map(teacher_from, settings["teacher_files"])
    texts = (repr(each.layout).encode() + each.parameters.tobytes() for each in teachers)
    return [hashlib.sha256(text).hexdigest()[:16] for text in texts]
