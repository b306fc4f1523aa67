"""A file that holds a run's whole state, so that it resumes bit for bit."""

import hashlib
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from boltzscape.aliases import Array
from boltzscape.errors import InputError
from boltzscape.io.archive import read_archive, write_archive
from boltzscape.learning.run import Run

_COUNTERS = ("status", "n_steps", "n_gradients", "n_hessians")


class Checkpoint:
    """Made before the first step. `given`, the start and the generator's state identify the run."""

    def __init__(
        self,
        path: Path,
        run: Run,
        others: Sequence[Array],
        rng: np.random.Generator | None,
        given: Sequence[Any],
    ) -> None:
        self._path, self._run, self._bits = path, run, rng and rng.bit_generator
        arrays = [run.theta, run.history, *run.memory, *others]
        self._arrays = {str(k): array for k, array in enumerate(arrays)}
        self._name = _digest([self._bits and self._bits.state, run.max_steps, run.theta, *given])

    def save(self, n_epochs: int) -> None:
        header = {"run": self._name, "epochs": n_epochs, "rng": self._bits and self._bits.state}
        counters = {name: getattr(self._run, name) for name in _COUNTERS}
        write_archive(self._path, header | counters, self._arrays)

    def resume(self) -> int:
        """Put back the state that the file holds, if there is one. Returns the epochs done."""
        if not self._path.exists():
            return 0
        advice = "Delete it to start afresh, or name another file."
        try:
            header, stored = read_archive(self._path, "checkpoint")
        except InputError as error:
            raise InputError(f"{error} {advice}") from None
        same = isinstance(header, dict) and header.get("run") == self._name
        if not same or stored.keys() != self._arrays.keys():
            raise InputError(
                f"{self._path} is not a checkpoint of this run: the data, settings, start or seed "
                f"differ, and a random start repeats only if it is given a seed. {advice}"
            )
        for name, array in self._arrays.items():
            array[...] = stored[name]
        vars(self._run).update({name: header[name] for name in _COUNTERS})
        if self._bits:
            self._bits.state = header["rng"]
        return int(header["epochs"])


def _digest(items: Sequence[Any]) -> str:
    digest = hashlib.sha256()
    for item in items:
        if isinstance(item, np.ndarray):
            digest.update(f"{item.dtype}{item.shape}".encode())
            digest.update(np.ascontiguousarray(item).data)
        else:
            digest.update(repr(item).encode())
    return digest.hexdigest()
