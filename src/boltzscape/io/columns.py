"""The names and the value mapping that a fitted machine carries, by which it reads new rows."""

import os
from dataclasses import dataclass
from typing import Any

import numpy as np

from boltzscape.aliases import Array
from boltzscape.errors import InputError
from boltzscape.io.coding import Coding
from boltzscape.io.options import ReadOptions
from boltzscape.io.samples import Samples, load_matching
from boltzscape.patterns import as_spins


@dataclass(frozen=True)
class NamedColumns:
    """Files, frames, series and dicts are matched by name, and bare arrays by position."""

    names: tuple[str, ...]
    coding: Coding

    def first(self, n: int) -> "NamedColumns":
        return NamedColumns(self.names[:n], self.coding)

    def spins(self, rows: Any) -> Array:
        plain = self._plain(rows)
        return self.samples(rows).spins if plain is None else plain

    def samples(self, rows: Any, options: ReadOptions | None = None) -> Samples:
        import pandas as pd

        if isinstance(rows, Samples):
            is_read, rows = True, rows.frame()
        else:
            is_read = "summary" in getattr(rows, "attrs", ())  # As `read_samples` leaves it.
        if isinstance(rows, dict | pd.Series) and not any(np.ndim(x) for _, x in rows.items()):
            rows = pd.DataFrame([dict(rows)])
        elif isinstance(rows, dict):
            rows = pd.DataFrame(rows)
        elif (
            isinstance(rows, list | tuple) and len(rows) == len(self.names) and np.isscalar(rows[0])
        ):
            rows = [rows]
        coding = self.coding
        if is_read or (options in (None, ReadOptions()) and self._plain(rows) is not None):
            coding = Coding(n_columns=coding.n_columns)
        return load_matching(rows, self.names, coding, options)

    def _plain(self, rows: Any) -> Array | None:
        """A bare array of ±1, 0/1 or booleans as spins, unless the mapping reads it another way."""
        if isinstance(rows, str | os.PathLike | dict | Samples) or hasattr(rows, "iloc"):
            return None
        try:
            spins = as_spins(rows, len(self.names))
        except InputError:
            return None
        values = rows.toarray() if hasattr(rows, "toarray") else np.asarray(rows)
        usual = {value: value or -1 for value in (1, 0, -1) if (values == value).any()}
        meanings, threshold = self.coding.meanings(), self.coding.threshold
        if values.dtype == bool or threshold is not None or not usual.keys() <= meanings.keys():
            return spins  # These cannot be the values that were mapped.
        return spins if all(meanings[value] == spin for value, spin in usual.items()) else None
