"""Fingerprints of source code, by which compiled kernels and tables know that they are stale."""

import hashlib
import re
from functools import cache
from pathlib import Path

_ROOT = Path(__file__).parent.parent
_IMPORT = re.compile(r"^\s*from (boltzscape[\w.]*) import (\([^)]*\)|.*)", re.MULTILINE)


def source_file(module: str) -> Path:
    return _ROOT.joinpath(*module.split(".")).with_suffix(".py")


@cache
def _source(module: str) -> str:
    return source_file(module).read_text(encoding="utf-8")


@cache
def imports(module: str) -> frozenset[str]:
    """The package's modules that `module` imports directly."""
    names = set()
    for origin, listed in _IMPORT.findall(_source(module)):
        if source_file(origin).is_file():
            names.add(origin)
        else:
            names.update(f"{origin}.{name}" for name in re.findall(r"\w+", listed))
    return frozenset(name for name in names if source_file(name).is_file())


@cache
def fingerprint(*modules: str) -> str:
    """A hash of the modules' source and of all that they import, however indirectly."""
    reached: set[str] = set()
    frontier = set(modules)
    while frontier:
        reached |= frontier
        frontier = {name for module in frontier for name in imports(module)} - reached
    text = "\0".join(_source(module) for module in sorted(reached))
    return hashlib.sha256(text.encode()).hexdigest()[:16]
