"""What the compiled loops share. Each works on `LANES` resamples side by side, which the compiler vectorises."""

# numba's code generator has no annotations.
# mypy: allow-untyped-calls

from collections.abc import Callable
from typing import Any, cast

import numba
from llvmlite import ir
from numba.core import cgutils
from numba.extending import intrinsic

LANES = 64
"""The weights of one unit in this many resamples fill one cache line."""
ROWS_AHEAD = 24
"""How early a line is prefetched."""
THREADS: int = numba.config.NUMBA_NUM_THREADS  # type: ignore[attr-defined]
"""The cores that this process may use, unless the environment variable `NUMBA_NUM_THREADS` says otherwise."""

# Callers leave out an intrinsic's first parameter, which numba supplies.
_intrinsic: Callable[[Any], Callable[..., Any]] = intrinsic


def compile_kernel[Function: Callable[..., Any]](function: Function) -> Function:
    """Compiled once and kept on disk. It releases the interpreter's lock, and divides by zero as NumPy does."""
    options: dict[str, Any] = {"nogil": True, "error_model": "numpy", "fastmath": {"contract"}}
    try:
        return cast(Function, numba.njit(cache=True, **options)(function))
    except RuntimeError:
        # numba has no cache directory if neither the installation nor the home directory is writable.
        return cast(Function, numba.njit(**options)(function))


def compile_inline[Function: Callable[..., Any]](function: Function) -> Function:
    return cast(Function, numba.njit(inline="always")(function))


@_intrinsic
def allocate_lanes(_typing: Any, dtype: Any) -> Any:
    """A pointer to `LANES` zeros on the stack. Unlike an array it can overlap nothing, so it stays in registers."""

    def generate_code(context: Any, builder: Any, _signature: Any, _arguments: Any) -> Any:
        element = context.get_data_type(dtype.dtype)
        pointer = cgutils.alloca_once(builder, element, LANES)
        cgutils.memset(builder, pointer, context.get_constant(numba.intp, LANES * dtype.dtype.bitwidth // 8), 0)
        return pointer

    return numba.types.CPointer(dtype.dtype)(dtype), generate_code


@_intrinsic
def get_lane_pointer(_typing: Any, weights: Any, unit: Any, first: Any) -> Any:
    """A pointer to `weights[unit, first]`, without the reference counting that a slice costs."""

    def generate_code(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        array = context.make_array(weights)(context, builder, arguments[0])
        return cgutils.get_item_pointer(context, builder, weights, array, arguments[1:])

    return numba.types.CPointer(weights.dtype)(weights, numba.intp, numba.intp), generate_code


@_intrinsic
def prefetch_pointer(_typing: Any, pointer: Any) -> Any:
    """Asks for a cache line early. A sweep in score order jumps about a block that may be larger than the cache."""

    def generate_code(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        word = ir.IntType(32)
        shape = ir.FunctionType(ir.VoidType(), [arguments[0].type, word, word, word])
        function = cgutils.get_or_insert_function(builder.module, shape, "llvm.prefetch.p0")
        read, keep, data = word(0), word(3), word(1)
        builder.call(function, [arguments[0], read, keep, data])
        return context.get_dummy_value()

    return numba.void(pointer), generate_code
