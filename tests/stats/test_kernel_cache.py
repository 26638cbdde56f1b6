import numba
import pytest

from planlock.stats.resampling import lanes


def test_a_kernel_compiles_where_numba_has_no_cache_directory():
    # numba finds no cache directory for a function without a source file, as for an unwritable one.
    function = eval("lambda value: value + 1")
    with pytest.raises(RuntimeError, match="cannot cache"):
        numba.njit(cache=True)(function)
    assert lanes.compile_kernel(function)(41) == 42
