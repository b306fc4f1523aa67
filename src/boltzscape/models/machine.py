"""The model and its parameter vector.

Spins are ±1. With visible v and hidden h,

    log P(v, h) = v·J·h + ½ v·W·v + ½ h·K·h + f·v + b·h − log Z.

W and K are symmetric with zero diagonals, so each pair counts once. A parameter vector θ holds the
blocks present in the order J (row by row), W (upper triangle, row by row), K (likewise), f, b.
"""

from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import ArrayLike

from boltzscape.aliases import Array, Seed
from boltzscape.errors import InputError, require_choice, require_count

ARCHITECTURES = {"rbm": "J", "srbm": "JW", "full": "JWK", "ising": "JW"}


class Layout(NamedTuple):
    """A machine's shape: its layer sizes, and the letters of the blocks present, such as "Jfb"."""

    n_visible: int
    n_hidden: int
    blocks: str

    @classmethod
    def of(
        cls, n_visible: int, n_hidden: int, architecture: str = "rbm", fields: bool = False
    ) -> "Layout":
        """The layout of a named architecture. An Ising model ignores `n_hidden`."""
        require_choice("architecture", architecture, ARCHITECTURES)
        n_hidden = 0 if architecture == "ising" else n_hidden
        require_count("n_visible", n_visible, least=1)
        require_count("n_hidden", n_hidden)
        biases = "" if not fields else "fb" if n_hidden else "f"
        return cls(int(n_visible), int(n_hidden), ARCHITECTURES[architecture] + biases)

    @property
    def n_units(self) -> int:
        return self.n_visible + self.n_hidden

    @property
    def n_parameters(self) -> int:
        return sum(self.size(block) for block in self.blocks)

    @property
    def n_couplings(self) -> int:
        """The couplings come first in the parameter vector, and the fields after them."""
        return sum(self.size(block) for block in self.blocks.rstrip("fb"))

    @property
    def has_fields(self) -> bool:
        return "f" in self.blocks or "b" in self.blocks

    def shape(self, block: str) -> tuple[int, ...]:
        v, h = self.n_visible, self.n_hidden
        return {"J": (v, h), "W": (v, v), "K": (h, h), "f": (v,), "b": (h,)}[block]

    @lru_cache(maxsize=1024)  # noqa: B019 (a layout is three small values)
    def size(self, block: str) -> int:
        """The number of parameters that `block` has if it is present."""
        v, h = self.n_visible, self.n_hidden
        return {"J": v * h, "W": v * (v - 1) // 2, "K": h * (h - 1) // 2, "f": v, "b": h}[block]

    @lru_cache(maxsize=1024)  # noqa: B019
    def span(self, block: str) -> slice:
        """Where `block` lies in the parameter vector; empty if it is absent."""
        if block not in self.blocks:
            return slice(0, 0)
        start = sum(self.size(earlier) for earlier in self.blocks.partition(block)[0])
        return slice(start, start + self.size(block))

    @property
    def pairs(self) -> Array:
        """(2, p): the two entries of z = (1, v, h) whose product each parameter multiplies."""
        return _pairs(self)

    def scales(self) -> Array:
        """(p,): each parameter's standard deviation in a teacher with g = 1 (section 2.3)."""
        sizes = [self.size(block) for block in self.blocks]
        scales = [
            1 / self.n_units if block in "fb" else max(size, 1) ** -0.5
            for block, size in zip(self.blocks, sizes, strict=True)
        ]
        return np.repeat(scales, sizes)

    def machine(self, theta: ArrayLike) -> "Machine":
        """The machine of this shape whose parameter vector is `theta`."""
        theta = np.asarray(theta, dtype=float)
        if theta.shape != (self.n_parameters,):
            raise InputError(f"Expected {self.n_parameters} parameters; got shape {theta.shape}.")
        blocks = {}
        for block in self.blocks:
            values, shape = theta[self.span(block)], self.shape(block)
            if block in "WK":
                upper = np.zeros(shape)
                upper[np.triu_indices(shape[0], 1)] = values
                values = upper + upper.T
            blocks[block] = values.reshape(shape)
        return Machine(blocks["J"], *map(blocks.get, "WKfb"))


@lru_cache(maxsize=64)
def _pairs(layout: Layout) -> Array:
    v = 1 + np.arange(layout.n_visible)
    h = 1 + layout.n_visible + np.arange(layout.n_hidden)
    columns = []
    for block in layout.blocks:
        units = v if block in "Wf" else h
        if block == "J":
            columns.append(np.stack([np.repeat(v, len(h)), np.tile(h, len(v))]))
        elif block in "WK":
            columns.append(units[np.stack(np.triu_indices(len(units), 1))])
        else:
            columns.append(np.stack([np.zeros_like(units), units]))
    return _frozen(np.ascontiguousarray(np.hstack(columns)))


def _frozen(array: Array) -> Array:
    array.flags.writeable = False
    return array


def _checked(block: str, values: ArrayLike) -> Array:
    try:
        array = np.array(values, dtype=float, order="C")
    except (TypeError, ValueError) as error:
        raise InputError(f"{block} must be an array of numbers: {error}") from None
    if not np.isfinite(array).all():
        raise InputError(f"{block} holds a value that is not finite.")
    return array


class Columns(Protocol):
    """What the visible units are in a user's data."""

    @property
    def names(self) -> tuple[str, ...]: ...

    def first(self, n: int) -> "Columns":
        """Those of the first n units alone."""

    def spins(self, rows: Any) -> Array:
        """(n, n_visible) int8: the rows, with the units in the machine's order."""


@dataclass(frozen=True, eq=False, repr=False)
class Machine:
    """An immutable pairwise Boltzmann machine. An absent block is None.

    Attributes:
        J: (n_visible, n_hidden) couplings between the layers; (n, 0) for an Ising model.
        W: (n_visible, n_visible) visible couplings, symmetric with a zero diagonal.
        K: (n_hidden, n_hidden) hidden couplings, likewise.
        f: (n_visible,) visible fields.
        b: (n_hidden,) hidden fields.
        columns: The names and the value mapping of the data that it was fitted to, by which it
            reads other rows. They are no part of its equality.
    """

    J: Array
    W: Array | None = None
    K: Array | None = None
    f: Array | None = None
    b: Array | None = None
    columns: Columns | None = field(default=None, kw_only=True)

    def __post_init__(self) -> None:
        J = _checked("J", self.J)
        if J.ndim != 2 or len(J) == 0:
            raise InputError(
                f"J must have shape (n_visible, n_hidden), or (n, 0) for Ising; got {J.shape}."
            )
        object.__setattr__(self, "J", _frozen(J))
        for block in self.layout.blocks[1:]:
            array, shape = _checked(block, getattr(self, block)), self.layout.shape(block)
            if array.shape != shape:
                raise InputError(f"{block} must have shape {shape} to match J; got {array.shape}.")
            if block in "WK":
                rounding = 1e-12 * np.abs(array).max(initial=1)
                if array.diagonal().any() or (np.abs(array - array.T) > rounding).any():
                    raise InputError(f"{block} must be symmetric with a zero diagonal.")
                array = np.triu(array) + np.triu(array).T
            object.__setattr__(self, block, _frozen(array))
        if self.columns and len(self.columns.names) != len(J):
            raise InputError(f"columns must name {len(J)} units; got {len(self.columns.names)}.")

    @classmethod
    def random(
        cls,
        n_visible: int = 10,
        n_hidden: int = 2,
        g: float = 1.0,
        architecture: str = "rbm",
        fields: bool = False,
        seed: Seed = None,
    ) -> "Machine":
        """Draw a teacher with normal parameters (section 2.3).

        A block of n couplings has standard deviation g/√n, and fields have g/(number of units).
        """
        if not 0 <= g < np.inf:
            raise InputError(f"g must be finite and not negative; got {g!r}.")
        layout = Layout.of(n_visible, n_hidden, architecture, fields)
        return layout.machine(np.random.default_rng(seed).normal(0, g * layout.scales()))

    @property
    def n_visible(self) -> int:
        return self.J.shape[0]

    @property
    def n_hidden(self) -> int:
        return self.J.shape[1]

    @property
    def architecture(self) -> str:
        """The smallest of "rbm", "srbm", "full" and "ising" that holds the blocks present."""
        if self.n_hidden == 0:
            return "ising"
        return "full" if self.K is not None else "srbm" if self.W is not None else "rbm"

    @cached_property
    def layout(self) -> Layout:
        blocks = "".join(block for block in "JWKfb" if getattr(self, block) is not None)
        return Layout(self.n_visible, self.n_hidden, blocks)

    @cached_property
    def parameters(self) -> Array:
        """(p,): the parameter vector θ."""
        parts = []
        for block in self.layout.blocks:
            array = getattr(self, block)
            parts.append(array[np.triu_indices(len(array), 1)] if block in "WK" else array.ravel())
        return _frozen(np.concatenate(parts))

    def block(self, name: str) -> Array:
        """The block "J", "W", "K", "f" or "b", as zeros if it is absent."""
        array = getattr(self, name)
        return np.zeros(self.layout.shape(name)) if array is None else array

    def with_parameters(self, theta: ArrayLike) -> "Machine":
        """A machine of the same shape with another parameter vector."""
        machine = self.layout.machine(theta)
        return replace(machine, columns=self.columns) if self.columns else machine

    def unnamed(self) -> "Machine":
        """The same machine without `columns`, which takes ±1 or 0/1 by position."""
        return replace(self, columns=None)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Machine):
            return NotImplemented
        return self.layout == other.layout and np.array_equal(self.parameters, other.parameters)

    def __hash__(self) -> int:
        return hash((self.layout, (self.parameters + 0.0).tobytes()))

    def __reduce__(self) -> tuple[Any, ...]:
        return Machine, (self.J, self.W, self.K, self.f, self.b), {"columns": self.columns}

    def __repr__(self) -> str:
        fields = "with" if self.layout.has_fields else "without"
        return f"<Machine {self.architecture} {self.n_visible}×{self.n_hidden}, {fields} fields>"
