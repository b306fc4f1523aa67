import numba
import numpy as np

from boltzscape import simd


@numba.njit
def apply(x):
    out = np.zeros((3, x.shape[1]))
    for k in range(0, x.shape[1], simd.LANES):
        lanes = simd.load(x, 0, k)
        simd.store(out, 0, k, simd.exp(lanes))
        simd.store(out, 1, k, simd.log(simd.absolute(lanes)))
        simd.store(out, 2, k, simd.cosh_parts(lanes)[2])
    return out


def test_functions_are_accurate_to_rounding_error():
    rng = np.random.default_rng(0)
    x = rng.uniform(-700, 700, 4096) * 10 ** rng.uniform(-12, 0, 4096)
    exp, log, tanh = apply(x[None])
    np.testing.assert_allclose(exp, np.exp(x), rtol=1e-15)
    np.testing.assert_allclose(log, np.log(np.abs(x)), rtol=1e-15, atol=1e-15)
    np.testing.assert_allclose(tanh, np.tanh(x), rtol=0, atol=1e-15)
