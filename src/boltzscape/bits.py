"""Many random bits at once, each with a chance of its own."""

import numpy as np

from boltzscape.aliases import Array
from boltzscape.compiled import inline, kernel

# Below this size NumPy's generator is about as quick, and needs no compiling.
_MANY = 1 << 14


@inline
def random_word(key: int, index: int) -> int:
    """Word number `index` of the SplitMix64 generator. Having no state, it runs in vector lanes."""
    word = key + np.uint64(index) * np.uint64(0x9E3779B97F4A7C15)
    word = (word ^ word >> np.uint64(30)) * np.uint64(0xBF58476D1CE4E5B9)
    word = (word ^ word >> np.uint64(27)) * np.uint64(0x94D049BB133111EB)
    return word ^ word >> np.uint64(31)  # type: ignore[return-value]


def draw_bits(chances: Array, rng: np.random.Generator) -> Array:
    """1 with each chance and otherwise 0, in the chances' shape and float type."""
    if chances.size < _MANY or chances.dtype != np.float32:
        uniform = rng.random(chances.shape, dtype=chances.dtype)
        return np.less(uniform, chances, out=uniform)
    bits = np.empty(chances.shape, np.float32)
    _draw_bits(rng.integers(2**64, dtype=np.uint64), chances.ravel(), bits.ravel())
    return bits


@kernel
def _draw_bits(key: int, chances: Array, bits: Array) -> None:
    for k in range(len(bits)):
        uniform = np.float32(np.int32(random_word(key, k) >> np.uint64(40))) * np.float32(2**-24)
        bits[k] = uniform < chances[k]
