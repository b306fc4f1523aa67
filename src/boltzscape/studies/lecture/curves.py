"""Images of random curves: 784 pixels that depend, far from linearly, on six numbers."""

import numpy as np

from boltzscape.aliases import Array
from boltzscape.compiled import kernel

SIDE = 28
_LOW, _HIGH, _GAP = 2.0, 26.0, 2.0
_SEGMENTS = 32


def control_points(n: int, rng: np.random.Generator) -> Array:
    """(n, 3, 2): points uniform in [2, 26]² given that each x is 2 or more past the last."""
    x = np.sort(rng.uniform(_LOW, _HIGH - 2 * _GAP, (n, 3)), axis=1) + _GAP * np.arange(3)
    return np.stack([x, rng.uniform(_LOW, _HIGH, (n, 3))], axis=2)


def draw_curves(points: Array, pen: float) -> Array:
    """(n, 784) float32: the natural cubic spline through each three points, at t = 0, ½ and 1.

    A pixel whose centre lies d from the curve has ink exp(−d² / 2 pen²), or none past 4 pen.
    """
    from scipy.interpolate import CubicSpline

    basis = CubicSpline([0, 0.5, 1], np.eye(3), bc_type="natural")
    paths = basis(np.linspace(0, 1, _SEGMENTS + 1)) @ points
    squares = np.full((len(points), SIDE, SIDE), np.inf, np.float32)
    _squared_distances(paths, 4 * pen, squares)
    squares[squares > (4 * pen) ** 2] = np.inf
    squares /= -2 * pen**2
    return np.exp(squares, out=squares).reshape(len(points), -1)


def with_mirror_images(images: Array) -> Array:
    """(4n, 784): the images, and their reflections, which are curves of the same distribution."""
    square = images.reshape(-1, SIDE, SIDE)
    mirrored = [square, square[:, ::-1], square[:, :, ::-1], square[:, ::-1, ::-1]]
    return np.concatenate(mirrored).reshape(-1, SIDE * SIDE)


@kernel
def _squared_distances(paths: Array, reach: float, squares: Array) -> None:
    """Lower each pixel within `reach` of a path to its squared distance from the path."""
    for k in range(len(paths)):
        for s in range(paths.shape[1] - 1):
            x, y = paths[k, s]
            dx, dy = paths[k, s + 1, 0] - x, paths[k, s + 1, 1] - y
            top, bottom = int(y + min(dy, 0) - reach), int(y + max(dy, 0) + reach) + 1
            left, right = int(x + min(dx, 0) - reach), int(x + max(dx, 0) + reach) + 1
            for row in range(max(top, 0), min(bottom, SIDE)):
                for column in range(max(left, 0), min(right, SIDE)):
                    px, py = column + 0.5 - x, row + 0.5 - y
                    t = min(max((px * dx + py * dy) / (dx * dx + dy * dy + 1e-300), 0.0), 1.0)
                    square = (px - t * dx) ** 2 + (py - t * dy) ** 2
                    squares[k, row, column] = min(squares[k, row, column], square)
