"""Processing long columns concurrently. Arrow and NumPy release the GIL."""

import os
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor

_MIN_THREADED_ROW_COUNT = 100_000


def map_in_threads[Item, Result](
    function: Callable[[Item], Result], items: Iterable[Item], row_count: int
) -> list[Result]:
    """Apply `function` to each of `items`, in a thread pool if `row_count` is large enough to offset its cost."""
    if row_count < _MIN_THREADED_ROW_COUNT:
        return list(map(function, items))
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        return list(pool.map(function, items))
