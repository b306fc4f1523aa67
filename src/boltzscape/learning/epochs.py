"""The loop over epochs that every minibatch trainer shares: seeds, progress and checkpoints."""

import hashlib
import sys
import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from numbers import Real
from pathlib import Path
from typing import Any, Generic, NamedTuple, TypeVar

import numpy as np

from boltzscape.aliases import Array
from boltzscape.errors import InputError
from boltzscape.io.archive import read_archive, write_archive
from boltzscape.learning.stochastic import require_bounded

Model = TypeVar("Model")
Settings = TypeVar("Settings")


def show_progress(epochs: Iterable[int]) -> Iterable[int]:
    """A bar on standard error, which appears once a run has lasted five seconds."""
    from tqdm import tqdm

    return tqdm(epochs, desc="training", unit="epoch", file=sys.stderr, delay=5, mininterval=1)


@dataclass(frozen=True)
class Watch:
    """How a run is followed and kept. Nothing here changes its result.

    Attributes:
        callback: Called after each epoch with the number of epochs done and the model so far. A
            number that it returns is kept in `Trained.history`, and so outlives a kill.
        checkpoint: A file that holds the run's state. The same call resumes from it.
        progress: Wraps the range of epochs. `iter` shows nothing.
        seconds: The least time between two checkpoints. The last epoch always writes one.
    """

    callback: Callable[[int, Any], Any] | None = None
    checkpoint: str | Path | None = None
    progress: Callable[[Iterable[int]], Iterable[int]] = show_progress
    seconds: float = 15.0


class Trained(NamedTuple, Generic[Model]):
    """A trained model, and (n_epochs,) what the callback returned; NaN where it gave no number."""

    model: Model
    history: Array


def or_default(name: str, value: Settings | None, kind: type[Settings]) -> Settings:
    """The settings given, or `kind()` for None."""
    if value is None:
        return kind()
    if not isinstance(value, kind):
        raise InputError(f"{name} must be a {kind.__name__}(...); got {value!r:.60}.")
    return value


def minibatches(n_rows: int, batch_size: int, rng: np.random.Generator) -> list[Array]:
    """Every row's index once, shuffled, in batches whose sizes differ by one at most."""
    return np.array_split(rng.permutation(n_rows), n_batches(n_rows, batch_size))


def n_batches(n_rows: int, batch_size: int) -> int:
    return -(-n_rows // batch_size)


def run_epochs(
    advance: Callable[[int, np.random.Generator], None],
    snapshot: Callable[[], Model],
    *,
    parameters: Sequence[Array],
    state: Sequence[Array],
    given: Sequence[Any],
    n_epochs: int,
    rng: np.random.Generator,
    watch: Watch | None,
) -> Trained[Model]:
    """Call `advance(epoch, rng)` for each epoch not yet done, and return `snapshot()`.

    Each epoch has a generator of its own, so a resumed run repeats an unbroken one bit for bit.

    Args:
        parameters: The model's arrays, which `advance` changes in place. They must stay bounded.
        state: Every other array that it changes in place, such as chains and momenta.
        given: The data and settings. With the start and the seed, they identify the run.
    """
    watch = or_default("watch", watch, Watch)
    root = int(rng.integers(2**63))
    history = np.full(n_epochs, np.nan)
    arrays = {str(k): array for k, array in enumerate([history, *parameters, *state])}
    path = None if watch.checkpoint is None else Path(watch.checkpoint)
    run = _digest([root, n_epochs, *given, *parameters]) if path else ""
    done = _resume(path, run, arrays) if path and path.exists() else 0
    saved = -np.inf
    for epoch in watch.progress(range(done, n_epochs)):
        with np.errstate(over="ignore", invalid="ignore"):
            advance(epoch, np.random.default_rng([root, epoch]))
        require_bounded(parameters, epoch)
        if watch.callback and isinstance(value := watch.callback(epoch + 1, snapshot()), Real):
            history[epoch] = value
        if path and (epoch + 1 == n_epochs or time.monotonic() - saved >= watch.seconds):
            write_archive(path, {"run": run, "epochs": epoch + 1}, arrays)
            saved = time.monotonic()
    return Trained(snapshot(), history)


def _digest(items: Sequence[Any]) -> str:
    digest = hashlib.sha256()
    for item in items:
        if isinstance(item, np.ndarray):
            digest.update(f"{item.dtype}{item.shape}".encode())
            digest.update(np.ascontiguousarray(item).data)
        else:
            digest.update(repr(item).encode())
    return digest.hexdigest()


def _resume(path: Path, run: str, arrays: dict[str, Array]) -> int:
    """Fill the arrays from a checkpoint, and return the number of epochs that it had done."""
    advice = "Delete it to start afresh, or name another file."
    try:
        header, stored = read_archive(path, "checkpoint")
    except InputError as error:
        raise InputError(f"{error} {advice}") from None
    if not isinstance(header, dict) or header.get("run") != run or stored.keys() != arrays.keys():
        raise InputError(
            f"{path} is not a checkpoint of this run: the data, settings, start or seed differ. "
            + advice
        )
    for name, array in arrays.items():
        array[...] = stored[name]
    return int(header["epochs"])
