"""A layer of units that are independent given their inputs. `kinds` has the formulas."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from boltzscape.aliases import Array
from boltzscape.errors import InputError, require_choice, require_count
from boltzscape.models.kinds import KINDS, Kind


@dataclass(frozen=True)
class Units:
    """The type of a layer's units: "binary", "spin", "gaussian", or "rate" with some copies."""

    kind: str = "binary"
    copies: int = 1

    def __post_init__(self) -> None:
        require_choice("kind", self.kind, KINDS)
        require_count("copies", self.copies, least=1)
        if self.copies != 1 and self.kind != "rate":
            raise InputError(f'Only "rate" units have copies; got kind={self.kind!r}.')
        object.__setattr__(self, "copies", int(self.copies))

    @cached_property
    def _kind(self) -> Kind:
        return KINDS[self.kind](self.copies)

    @property
    def states(self) -> Array | None:
        """The values that a unit takes; None if they are not discrete."""
        return self._kind.states

    def activate(self, inputs: Array) -> Array:
        """Overwrite the inputs x with the means A′(x), and return them."""
        return self._kind.activate(inputs)

    def draw(self, means: Array, rng: np.random.Generator) -> Array:
        """States drawn with the given means, in the same float type."""
        return self._kind.draw(means, rng)

    def variance(self, means: Array) -> Array:
        """A″(x), given the means. It is also the slope of the mean."""
        return self._kind.variance(means)

    def cumulant(self, inputs: Array) -> Array:
        """A(x), the log of a unit's partition function."""
        return self._kind.cumulant(inputs)

    def log_measure(self, states: Array) -> Array:
        """log m(s)."""
        return self._kind.log_measure(states)

    def input_for(self, means: Array, margin: float = 1e-3) -> Array:
        """The inputs that give these means, once they are kept `margin` away from their bounds."""
        return self._kind.input_for(means, margin)

    def rows(
        self,
        rows: ArrayLike,
        width: int | None = None,
        dtype: DTypeLike = np.float32,
        missing: bool = False,
    ) -> Array:
        """(n, width): the user's rows as floats, checked to be states or means of these units."""
        array = _floats("rows", rows, dtype)
        if array.ndim != 2 or array.size == 0 or width not in (None, array.shape[1]):
            raise InputError(
                f"rows must have shape (n, {width or 'n_units'}), with at least one row and each "
                f"image flattened; got {array.shape}."
            )
        low, high = array.min(), array.max()
        if np.isnan(low):
            if not missing:
                raise InputError("rows hold NaN. Fill in or drop the missing cells first.")
            low, high = np.fmin.reduce(array, axis=None), np.fmax.reduce(array, axis=None)
        if np.isinf(low) or np.isinf(high):
            raise InputError(f"rows hold a value that is infinite in {array.dtype}.")
        least, most = self._kind.bounds
        if low < least or high > most:
            raise InputError(
                f"{self.kind.capitalize()} units take values from {least} to {most}, but rows run "
                f"from {low:g} to {high:g}. Rescale them, or use Gaussian units."
            )
        return array


BINARY, SPIN, GAUSSIAN = Units("binary"), Units("spin"), Units("gaussian")


def _floats(name: str, values: ArrayLike, dtype: DTypeLike) -> Array:
    try:
        with np.errstate(over="ignore"):
            return np.asarray(values, dtype=dtype, order="C")
    except (TypeError, ValueError) as error:
        raise InputError(f"{name} must be an array of numbers: {error}") from None


def freeze_parameters(record: Any, **axes: tuple[int, ...]) -> None:
    """Replace a record's `weights` and biases by checked, read-only copies of one float type.

    Each keyword names a field and the axes of the weights that give its shape. Weights in
    float32 stay so, and all others become float64.
    """
    single = getattr(record.weights, "dtype", None) == np.float32
    for name, along in {"weights": (0, 1), **axes}.items():
        array = _floats(name, getattr(record, name), np.float32 if single else np.float64).copy()
        if name == "weights" and (array.ndim != 2 or array.size == 0):
            raise InputError(f"weights must be a matrix that is not empty; got {array.shape}.")
        array.flags.writeable = False
        object.__setattr__(record, name, array)
        shape = tuple(record.weights.shape[axis] for axis in along)
        if array.shape != shape:
            raise InputError(f"{name} must have shape {shape} to match weights; got {array.shape}.")
        if not np.isfinite(array).all():
            raise InputError(f"{name} holds a value that is not finite.")


def require_units(name: str, value: object) -> None:
    if not isinstance(value, Units):
        raise InputError(f'{name} must be a Units record, like Units("gaussian"); got {value!r}.')
