"""Searching whole numbers."""

from collections.abc import Callable


def find_first_true(predicate: Callable[[int], bool], low: int, high: int, guess: int) -> int:
    """Return the smallest integer in [`low`, `high`] at which the monotone `predicate` is true, or `high + 1`.

    The search is exponential from `guess`, then binary, so a correct `guess` costs two calls.
    """
    last_false, first_true = low - 1, high + 1
    probe, stride = min(max(guess, low), high), 1
    while first_true - last_false > 1:
        if predicate(probe):
            first_true, probe = probe, probe - stride
        else:
            last_false, probe = probe, probe + stride
        stride *= 2
        if not last_false < probe < first_true:
            probe = (last_false + first_true) // 2
    return first_true
