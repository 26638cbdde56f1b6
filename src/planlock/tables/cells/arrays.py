"""Between Arrow and NumPy. Arrow's own conversions import pandas where it is installed, which is slow."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

type BoolArray = NDArray[np.bool_]
type FloatArray = NDArray[np.float64]
type IndexArray = NDArray[np.intp]
type Cells = pa.LargeStringArray
"""Text without nulls: a cell with no value is empty."""

_WHITESPACE = " \t\r\n\v\f\u00a0\u2002\u2003\u2007\u2009\u200b\u202f\u3000\ufeff"


def to_numpy(array: pa.Array) -> NDArray[Any]:
    if array.type == pa.bool_():
        return to_numpy(array.cast(pa.uint8())).astype(bool)
    return np.from_dlpack(array)


def to_arrow(array: NDArray[Any]) -> pa.Array:
    if array.dtype == bool:
        return to_arrow(array.view(np.uint8)).cast(pa.bool_())
    buffer = pa.py_buffer(np.ascontiguousarray(array))
    return pa.Array.from_buffers(pa.from_numpy_dtype(array.dtype), len(array), [None, buffer])


def copy_to_arrow_buffer(content: bytes) -> pa.Buffer:
    """Arrow's reading threads abort the process if they release a Python-owned buffer during interpreter shutdown."""
    buffer = pa.allocate_buffer(len(content))
    memoryview(buffer).cast("B")[:] = content
    return buffer


def build_cells(texts: Sequence[str]) -> Cells:
    encoded = [text.encode(errors="backslashreplace") for text in texts]
    offsets = np.cumsum([0, *map(len, encoded)], dtype=np.int64)
    return pa.LargeStringArray.from_buffers(len(texts), pa.py_buffer(offsets), pa.py_buffer(b"".join(encoded)))


def get_buffers(cells: Cells) -> tuple[NDArray[np.int64], NDArray[np.uint8]]:
    """Return the n + 1 byte offsets of the n cells, and their UTF-8 bytes, without copying."""
    _, offsets, data = cells.buffers()
    bounds = np.frombuffer(offsets, np.int64, len(cells) + 1, cells.offset * 8)
    return bounds, np.frombuffer(data or b"", np.uint8)[: bounds[-1]]


def trim_cells(cells: Cells) -> Cells:
    # As signed bytes, everything but visible ASCII is at most a space.
    return (
        cells if get_buffers(cells)[1].view(np.int8).min(initial=127) > ord(" ") else pc.utf8_trim(cells, _WHITESPACE)
    )


def normalize_identifiers(identifiers: Cells) -> Cells:
    """Remove what software often changes: letter case, leading zeros and a zero fraction."""
    return pc.replace_substring_regex(pc.utf8_ltrim(pc.utf8_lower(identifiers), "0"), "[.,]0+$", "")


def match_first_character(cells: Cells, characters: str) -> BoolArray:
    """Return a mask of the cells that start with one of `characters`. It may also include empty cells."""
    bounds, data = get_buffers(cells)
    is_listed_byte = np.isin(np.arange(256), list(characters.encode()))
    return is_listed_byte.take(data.take(bounds[:-1], mode="clip")) if len(data) else np.zeros(len(cells), bool)


def contains_character(cells: Cells, character: str) -> bool:
    data = get_buffers(cells)[1]
    # Most marks lie below all digits and letters, and the minimum needs no second array.
    return bool(data.min(initial=255) <= ord(character) and (data == ord(character)).any())


def compute_lengths(cells: Cells) -> NDArray[np.int64]:
    return np.diff(get_buffers(cells)[0])


def match_pattern(cells: Cells, pattern: str, candidate_mask: BoolArray | None = None) -> BoolArray:
    """Return a mask of the cells that match the regular expression `pattern`, trying only `candidate_mask`."""
    if candidate_mask is None:
        return to_numpy(pc.match_substring_regex(cells, pattern))
    match_mask = np.zeros(len(cells), bool)
    if candidate_mask.any():
        match_mask[candidate_mask] = match_pattern(filter_cells(cells, candidate_mask), pattern)
    return match_mask


def filter_cells(cells: Cells, row_mask: BoolArray) -> Cells:
    return cells if row_mask.all() else cells.filter(to_arrow(row_mask))


def encode_dictionary(cells: Cells) -> tuple[list[str], NDArray[np.int32]]:
    """Return the distinct texts, and each cell's index among them."""
    encoded = cells.dictionary_encode()
    return encoded.dictionary.to_pylist(), to_numpy(encoded.indices)
