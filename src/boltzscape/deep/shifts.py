"""Small random shifts of images, which keep a network from learning its training set by heart."""

from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from boltzscape.aliases import Array
from boltzscape.errors import InputError, require_count, require_number


@dataclass(frozen=True)
class Shifts:
    """Moves each image by whole pixels, down and across. Zeros fill in at the edges.

    Attributes:
        width: The number of pixels in a line of an image.
        spread: Each move is a normal draw with this standard deviation, rounded.
    """

    width: int
    spread: float

    def __post_init__(self) -> None:
        require_count("width", self.width, least=1)
        require_number("spread", self.spread, below=self.width)

    def __call__(self, rows: Array, rng: np.random.Generator) -> Array:
        n, size = rows.shape
        if size % self.width:
            raise InputError(f"Rows of {size} values are not images {self.width} pixels wide.")
        images = rows.reshape(n, -1, self.width)
        moves = np.rint(rng.normal(0, self.spread, (2, n))).astype(int)
        reach = np.abs(moves).max()
        padded = np.pad(images, [(0, 0), (reach, reach), (reach, reach)])
        windows = sliding_window_view(padded, (1, *images.shape[1:]))
        return windows[np.arange(n), *(reach + moves)].reshape(n, size)
