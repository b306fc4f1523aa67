"""A progress bar with a stage for each part of a fit."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any, Self


class Progress:
    """Counts finished climbs and shows the steps of the current one. It may be silent."""

    def __init__(self, shown: bool | None = False) -> None:
        """`shown=None` shows the bar only on a terminal."""
        self._bar: Any = None
        self._steps = 0
        if shown is not False:
            from tqdm import tqdm

            layout = "{desc} {bar} {n_fmt}/{total_fmt} [{elapsed}{postfix}]"
            hidden = None if shown is None else False
            self._bar = tqdm(
                desc="Starting", total=1, disable=hidden, leave=False, miniters=0, bar_format=layout
            )

    def stage(self, name: str, total: int = 1) -> None:
        if self._bar is not None and not self._bar.disable:
            self._bar.n, self._bar.total = 0, total
            self._bar.set_description_str(name)

    def advance(self) -> None:
        if self._bar is not None:
            self._bar.update()

    def step(self) -> None:
        if self._bar is not None:
            self._steps += 1
            self._bar.set_postfix_str(f"step {self._steps:,}", refresh=False)
            self._bar.update(0)

    def over(self, name: str) -> Callable[[Iterable[int]], Iterator[int]]:
        """A wrapper for a loop, which makes it a stage."""

        def wrapped(turns: Iterable[int]) -> Iterator[int]:
            self.stage(name, len(turns := list(turns)))
            for turn in turns:
                yield turn
                self.advance()

        return wrapped

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._bar is not None:
            self._bar.close()
