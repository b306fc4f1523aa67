"""The errors that a user can cause, and so mend."""

from collections.abc import Collection
from numbers import Integral


class InputError(ValueError):
    """An argument, file or setting is wrong. The message names the cause and the way on."""


class TooLargeError(InputError):
    """A model is past a stated limit of exact computation."""


def require_choice(name: str, value: object, choices: Collection[str]) -> None:
    if not isinstance(value, str) or value not in choices:
        raise InputError(f"{name} must be one of {', '.join(choices)}; got {value!r}.")


def require_count(name: str, value: object, least: int = 0) -> None:
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < least:
        raise InputError(f"{name} must be a whole number, {least} or more; got {value!r}.")
