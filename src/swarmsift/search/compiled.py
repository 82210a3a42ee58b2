"""Loops that Numba compiles, where a step would otherwise be dozens of NumPy calls on tiny arrays."""

from collections.abc import Callable
from functools import wraps
from typing import Any


def compiled(loops: Callable[..., Any]) -> Callable[..., Any]:
    """Numba is imported on the first call. The loops may neither allocate nor call other compiled loops."""
    machine_code: Any = None

    @wraps(loops)
    def call(*arguments: Any) -> Any:
        nonlocal machine_code
        if machine_code is None:
            machine_code = _compile(loops)
        return machine_code(*arguments)

    return call


def _compile(loops: Callable[..., Any]) -> Any:
    import numba

    options: dict[str, Any] = {"error_model": "numpy", "no_cfunc_wrapper": True, "_nrt": False}
    try:
        return numba.njit(loops, cache=True, **options)
    except RuntimeError:  # no folder is writable
        return numba.njit(loops, **options)
