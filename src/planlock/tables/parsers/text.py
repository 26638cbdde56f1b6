"""Text files. One that starts with a brace holds JSON Lines, and any other a delimited table."""

import re
from codecs import BOM_UTF8
from collections.abc import Sequence

import numpy as np

from planlock.errors import DataError
from planlock.tables.data_file import DataFile
from planlock.tables.limits import MAX_ROW_COUNT, enforce_limit
from planlock.tables.parsers.delimited import parse_delimited
from planlock.tables.parsers.json_lines import parse_json_lines
from planlock.tables.parsers.sheet import Sheet
from planlock.text import decode_text

_BLOCK_BYTES = 2**18


def parse_text(file: DataFile, requested_columns: Sequence[str]) -> Sheet:
    if len(file.content) > MAX_ROW_COUNT:
        line_count = _count_character(file.content, "\n") or _count_character(file.content, "\r")
        enforce_limit(file.path, line_count - 1, MAX_ROW_COUNT, "rows")
    if (decoded := decode_text(file.content)) is None:
        message = "This has a zero byte, or is not text in UTF-8, UTF-16 or Windows-1252. Save it as CSV in UTF-8."
        raise DataError(f"{file.path}: {message}")
    text, encoding = decoded
    if not text or text.isspace():
        raise DataError(f"{file.path}: The file is empty. Check that it is the right file.")
    content = file.content.removeprefix(BOM_UTF8) if encoding == "utf-8" else text.encode()
    del text, decoded
    if re.match(rb'\s*\[\s*\{\s*"', content):
        raise DataError(f"{file.path}: This is a JSON array. Save it as JSON Lines, with one object in each line.")
    if re.match(rb'(\s*(#|//|```)[^\r\n]*[\r\n]){0,20}\s*\{\s*["}]', content):
        return parse_json_lines(file, content, requested_columns, encoding)
    return parse_delimited(file, content, requested_columns, encoding)


def _count_character(content: bytes, character: str) -> int:
    """Several times as fast as `bytes.count`."""
    data = np.frombuffer(content, np.uint8)
    blocks = (data[start : start + _BLOCK_BYTES] for start in range(0, len(data), _BLOCK_BYTES))
    return sum(int(np.count_nonzero(block == ord(character))) for block in blocks)
