"""Probes of the likelihood surface: spectra, spheres about a point, and plane slices."""

import numpy as np

from boltzscape.aliases import Array
from boltzscape.exact.likelihood import Likelihood


def spectrum(likelihood: Likelihood, theta: Array) -> Array:
    """(p,): the Hessian's eigenvalues, ascending (section 3.2.2)."""
    return np.linalg.eigvalsh(likelihood.hessian(theta))


def sphere(centre: Array, radius: float, n_points: int, rng: np.random.Generator) -> Array:
    """(n_points, p): points spread uniformly over a sphere."""
    directions = rng.normal(size=(n_points, len(centre)))
    return centre + radius * directions / np.linalg.norm(directions, axis=1, keepdims=True)


def likelihood_slice(
    likelihood: Likelihood, theta: Array, indices: tuple[int, int], x: Array, y: Array
) -> Array:
    """(len(y), len(x)): the likelihood as two parameters sweep x and y, the rest held at θ."""
    point, values = np.array(theta), np.empty((len(y), len(x)))
    for row, column in np.ndindex(values.shape):
        point[list(indices)] = x[column], y[row]
        values[row, column] = likelihood.value(point)
    return values
