"""Numbering identifiers in the order of their exact text, so that no result depends on the order of rows."""

import numpy as np
import pyarrow.compute as pc
from numpy.typing import NDArray

from planlock.tables.cells.arrays import Cells, get_buffers, to_arrow, to_numpy

_MAX_KEY_BYTES = 80


def compute_ranks(cells: Cells) -> NDArray[np.int32]:
    """Return dense ranks from 0. Sorting integers is much faster than sorting text, which is left to break ties."""
    if not len(cells):
        return np.empty(0, np.int32)
    keys, is_complete = _build_sort_keys(cells)
    # With its row number in its lowest bits, sorting the keys also gives the permutation.
    row_bits = len(cells).bit_length()
    excess_bits = max(int(keys.max()).bit_length() + row_bits - 64, 0)
    keys >>= excess_bits
    keys <<= row_bits
    keys |= np.arange(len(cells), dtype=np.uint32)
    keys.sort()
    order = (keys & (2**row_bits - 1)).view(np.int64)
    keys >>= row_bits
    increment_mask = np.concatenate([[False], keys[1:] != keys[:-1]])
    if (excess_bits or not is_complete) and not increment_mask[1:].all():
        equal = ~increment_mask[1:]
        tied_indices = np.flatnonzero(np.append(equal, False) | np.insert(equal, 0, False))
        texts = cells.take(to_arrow(order[tied_indices])).dictionary_encode()
        text_ranks = to_numpy(pc.rank(texts.dictionary))[to_numpy(texts.indices)]
        tie_order = text_ranks.argsort()
        order[tied_indices] = order[tied_indices][tie_order]
        increment_mask[tied_indices[1:]] = np.diff(text_ranks[tie_order]) > 0
    ranks = np.empty(len(cells), np.int32)
    ranks[order] = increment_mask.cumsum(dtype=np.int32)
    return ranks


def _build_sort_keys(cells: Cells) -> tuple[NDArray[np.uint64], bool]:
    """Return integers in the order of the texts, and whether distinct texts have distinct integers.

    Each position adds only the bits in which its bytes differ: none for a shared prefix, and four for a digit.
    """
    bounds, data = get_buffers(cells)
    lengths = np.diff(bounds)
    shortest, longest = int(lengths.min()), int(lengths.max())
    keys, free_bits = np.zeros(len(cells), np.uint64), 64
    for byte_index in range(min(longest, _MAX_KEY_BYTES)):
        if shortest == longest:
            column = data[bounds[0] + byte_index :: longest].copy()
        else:
            column = data[byte_index:].take(bounds[:-1], mode="clip")
        if byte_index >= shortest:
            # An ended text sorts as if it went on with a byte just below any that stands here.
            ended_mask = lengths <= byte_index
            column = np.where(ended_mask, np.int16(column.min(where=~ended_mask, initial=255)) - 1, column)
        column -= column.min()
        if (bits := int(column.max()).bit_length()) > free_bits:
            return keys, False
        if bits:
            keys <<= bits
            np.bitwise_or(keys, column, out=keys, dtype=np.uint64, casting="unsafe")
            free_bits -= bits
    return keys, longest <= _MAX_KEY_BYTES
