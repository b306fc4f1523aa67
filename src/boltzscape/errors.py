"""The errors that a user can cause, and so mend.

A message names an option in backticks, as `n_hidden` or `method="pcd"`. The command line turns
both into flags.
"""

from collections.abc import Collection
from math import inf
from numbers import Integral, Real


class InputError(ValueError):
    """An argument, file or setting is wrong. The message names the cause and the way on."""


class TooLargeError(InputError):
    """A model is past a stated limit of exact computation."""


def require_choice(name: str, value: object, choices: Collection[str]) -> None:
    if not isinstance(value, str) or value not in choices:
        raise InputError(f"{_named(name)} must be one of {', '.join(choices)}; got {value!r}.")


def require_count(name: str, value: object, least: int = 0) -> None:
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < least:
        raise InputError(f"{_named(name)} must be a whole number, {least} or more; got {value!r}.")


def require_number(name: str, value: object, below: float = inf) -> None:
    if isinstance(value, bool) or not isinstance(value, Real) or not 0 <= float(value) < below:
        bound = "" if below == inf else f" and below {below:g}"
        raise InputError(
            f"{_named(name)} must be a finite number, 0 or more{bound}; got {value!r}."
        )


def _named(name: str) -> str:
    return f"`{name}`" if name.isidentifier() else name
