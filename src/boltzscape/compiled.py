"""How kernels are compiled, cached and spread over threads."""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

import numba
from platformdirs import user_cache_dir

from boltzscape.sources import fingerprint

T = TypeVar("T")
_OPTIONS = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}


def kernel(function: Callable[..., Any]) -> Callable[..., Any]:
    """Compile a function that Python calls. It releases the GIL and is cached on disk.

    Numba's own cache misses an edit to a callee in another file, so the cache folder is named for
    the module's fingerprint. Numba reads the folder here only; the user's setting is put back.
    """
    config: Any = numba.config
    users = config.CACHE_DIR
    root = Path(users or user_cache_dir("boltzscape"))
    config.CACHE_DIR = str(root / fingerprint(function.__module__))
    try:
        return numba.njit(cache=True, **_OPTIONS)(function)  # type: ignore[call-overload]
    finally:
        config.CACHE_DIR = users


def subroutine(function: Callable[..., Any]) -> Callable[..., Any]:
    """Compile a function that only kernels call. Without a Python wrapper it compiles sooner."""
    return numba.njit(no_cpython_wrapper=True, **_OPTIONS)(function)  # type: ignore[call-overload]


def inner(function: Callable[..., Any]) -> Callable[..., Any]:
    """Compile a subroutine that allocates nothing, and so need not count references to arrays."""
    options = {"no_cpython_wrapper": True, "_nrt": False, **_OPTIONS}
    return numba.njit(**options)(function)  # type: ignore[call-overload]


def inline(function: Callable[..., Any]) -> Callable[..., Any]:
    """Compile a short inner subroutine into its callers."""
    options = {"no_cpython_wrapper": True, "_nrt": False, "forceinline": True, **_OPTIONS}
    return numba.njit(**options)(function)  # type: ignore[call-overload]


def thread_count() -> int:
    """The number of cores, unless the variable NUMBA_NUM_THREADS says otherwise."""
    return int(vars(numba.config)["NUMBA_NUM_THREADS"])


@cache
def _pool(process: int) -> ThreadPoolExecutor:
    """A pool for each process, because threads do not survive a fork."""
    return ThreadPoolExecutor(max(1, thread_count() - 1))


def in_threads(work: Callable[[int, int], T], n_parts: int) -> list[T]:
    """Call `work(first, stop)` on ranges that cover `range(n_parts)`, one range per thread.

    Callers fix the parts by the problem alone and add them up in order, so that no result depends
    on the number of threads. `work` must not call this function.
    """
    if n_parts <= 1 or (n_threads := min(thread_count(), n_parts)) == 1:
        return [work(0, n_parts)]
    edges = [n_parts * k // n_threads for k in range(n_threads + 1)]
    pool = _pool(os.getpid())
    others = [pool.submit(work, edges[k], edges[k + 1]) for k in range(1, n_threads)]
    return [work(0, edges[1]), *(other.result() for other in others)]
