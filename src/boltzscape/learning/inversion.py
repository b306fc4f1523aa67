"""Closed-form approximations to an Ising model's couplings and fields (section 4.1).

Each takes the means mᵢ = ⟨vᵢ⟩ and the covariances C, and costs one matrix inversion at most. The
couplings' formulas hold for i ≠ j.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from boltzscape.aliases import Array
from boltzscape.errors import InputError, require_choice
from boltzscape.models.machine import Machine
from boltzscape.patterns import Patterns, as_spins

_ROUNDING = 1e-13
_ROWS = 4096  # Converted to floats at a time.
_WAY_ON = "Drop the unit, or give invert_ising a positive pseudocount."


def _hollow(matrix: Array) -> Array:
    """The symmetric part, with a zero diagonal."""
    return (matrix + matrix.T) / 2 - np.diag(matrix.diagonal())


def _inverse(C: Array) -> Array:
    eigenvalues, axes = np.linalg.eigh(C)
    if eigenvalues[0] <= _ROUNDING * eigenvalues[-1]:
        raise InputError(
            f"The covariance matrix is not positive definite: unit {np.abs(axes[:, 0]).argmax()} "
            f"(from 0) is a linear function of the others. {_WAY_ON}"
        )
    return axes / eigenvalues @ axes.T


def _mean_field(m: Array, C: Array) -> tuple[Array, Array]:
    """W = −C⁻¹ and fᵢ = artanh mᵢ − Σⱼ Wᵢⱼmⱼ."""
    W = -_hollow(_inverse(C))
    return W, np.arctanh(m) - W @ m


def _tap_couplings(m: Array, inverse: Array) -> Array:
    products = np.outer(m, m)
    discriminant = 1 - 8 * products * inverse
    W = -2 * inverse / (1 + np.sqrt(discriminant.clip(min=0)))
    return np.divide(-1, 4 * products, out=W, where=discriminant < 0)


def _tap(m: Array, C: Array) -> tuple[Array, Array]:
    """W solves 2mᵢmⱼWᵢⱼ² + Wᵢⱼ + (C⁻¹)ᵢⱼ = 0, and f gains the Onsager term mᵢ Σⱼ Wᵢⱼ²(1 − mⱼ²).

    The root is the one that tends to naive mean field as m → 0. Where there is no real root, Wᵢⱼ is
    the parabola's vertex, which comes nearest to one.
    """
    W = _tap_couplings(m, _hollow(_inverse(C)))
    return W, np.arctanh(m) - W @ m + m * (W**2 @ (1 - m**2))


def _independent_pair(m: Array, C: Array) -> tuple[Array, Array]:
    """Wᵢⱼ = ¼ log(p₊₊p₋₋/p₊₋p₋₊), as if each pair were alone. Each pair shifts f from artanh m."""
    apart = C - np.diag(C.diagonal())
    signs = [(1, 1), (1, -1), (-1, 1), (-1, -1)]
    tables = np.array([np.outer(1 + a * m, 1 + b * m) + a * b * apart for a, b in signs])
    if tables.min() <= _ROUNDING:
        i, j = sorted(np.unravel_index(tables.argmin(), tables.shape)[1:])
        raise InputError(
            f"Units {i} and {j} (from 0) never take one of their four joint states, so their "
            f"coupling is infinite. {_WAY_ON}"
        )
    both, first, second, neither = np.log(tables) / 4
    shifts = both + first - second - neither - np.arctanh(m)[:, None]
    return _hollow(both - first - second + neither), np.arctanh(m) + shifts.sum(axis=1)


def _sessak_monasson(m: Array, C: Array) -> tuple[Array, Array]:
    """W = W_pair − C⁻¹ − Cᵢⱼ/(CᵢᵢCⱼⱼ − Cᵢⱼ²): pairs and loops, less the two-spin loops in both.

    W and f are the derivatives of one entropy: that of independent pairs plus
    ½ log det M − ½ Σᵢ<ⱼ log(1 − Mᵢⱼ²), where M holds the correlation coefficients.
    """
    (W, f), inverse, variances = _independent_pair(m, C), _inverse(C), C.diagonal()
    apart = _hollow(C)
    two_spin = apart / (np.outer(variances, variances) - apart**2)
    loops = -_hollow(inverse) - two_spin
    reaction = 1 - inverse.diagonal() * variances + (two_spin * apart).sum(axis=1)
    return W + loops, f - loops @ m - m * reaction / variances


METHODS: dict[str, Callable[[Array, Array], tuple[Array, Array]]] = {
    "mean_field": _mean_field,
    "tap": _tap,
    "independent_pair": _independent_pair,
    "sessak_monasson": _sessak_monasson,
}


def spin_moments(patterns: Patterns, pseudocount: float = 0.0) -> tuple[Array, Array]:
    """The means (n,) and covariances (n, n), with `pseudocount` rows spread over all states."""
    spins, counts = patterns
    products = pseudocount * np.eye(spins.shape[1])
    sums = np.zeros(spins.shape[1])
    for start in range(0, len(spins), _ROWS):
        rows, weights = spins[start : start + _ROWS].astype(float), counts[start : start + _ROWS]
        products += rows.T @ (rows * weights[:, None])
        sums += weights @ rows
    total = counts.sum() + pseudocount
    return sums / total, products / total - np.outer(sums, sums) / total**2


def invert_moments(
    means: ArrayLike, covariances: ArrayLike, method: str = "sessak_monasson"
) -> Machine:
    """The Ising model with fields that an approximation infers from the moments of ±1 spins.

    Args:
        means: (n,) ⟨vᵢ⟩.
        covariances: (n, n) ⟨vᵢvⱼ⟩ − ⟨vᵢ⟩⟨vⱼ⟩, with 1 − ⟨vᵢ⟩² on the diagonal.
        method: "mean_field", "tap", "independent_pair" or "sessak_monasson".
    """
    require_choice("method", method, METHODS)
    try:
        m, C = np.array(means, dtype=float), np.array(covariances, dtype=float)
    except (TypeError, ValueError) as error:
        raise InputError(f"means and covariances must be arrays of numbers: {error}") from None
    if m.ndim != 1 or not len(m) or C.shape != (len(m), len(m)):
        raise InputError(
            f"means must have shape (n,) and covariances (n, n); got {m.shape} and {C.shape}."
        )
    if not (np.allclose(C, C.T, atol=1e-6) and np.allclose(C.diagonal(), 1 - m**2, atol=1e-6)):
        raise InputError(
            "covariances must be finite and symmetric, with 1 − mean² on the diagonal. Code the "
            "spins as ±1, and divide by the number of rows, as np.cov(rows.T, bias=True) does."
        )
    if (size := np.abs(m)).max() >= 1 - _ROUNDING:
        raise InputError(
            f"Unit {size.argmax()} (from 0) is constant, so its field is infinite. {_WAY_ON}"
        )
    W, f = METHODS[method](m, _hollow(C) + np.diag(1 - m**2))
    return Machine(np.zeros((len(m), 0)), W, f=f)


def invert_ising(rows: Any, method: str = "sessak_monasson", pseudocount: float = 1.0) -> Machine:
    """The Ising model with fields that an approximation infers from data, at any size.

    Every method is an expansion in weak couplings. For strongly correlated units the result, and
    above all its fields, can be far from the exact one of `fit(rows, architecture="ising")`.

    Args:
        rows: (D, n), coded as ±1 or 0/1, with no missing cells.
        method: "mean_field", "tap", "independent_pair" or "sessak_monasson".
        pseudocount: This many imagined rows are spread evenly over all states. They keep the result
            finite where a unit is constant or a pair misses one of its joint states.
    """
    require_choice("method", method, METHODS)
    if not 0 <= pseudocount < np.inf:
        raise InputError(f"pseudocount must be finite and not negative; got {pseudocount!r}.")
    spins = as_spins(rows)
    if not spins.size:
        raise InputError("An inversion needs at least one row and one column of data.")
    if not spins.all():
        raise InputError(
            "An inversion needs whole rows, but these have missing cells. Drop those rows, or use "
            'fit(rows, architecture="ising"), which sums over them.'
        )
    return invert_moments(*spin_moments(Patterns(spins, np.ones(len(spins))), pseudocount), method)
