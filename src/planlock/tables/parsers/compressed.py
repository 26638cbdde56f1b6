"""Compressed files. The digest is that of the compressed bytes."""

import io
import re
from dataclasses import replace
from importlib import import_module

from planlock.errors import DataError
from planlock.tables.data_file import DataFile
from planlock.tables.limits import MAX_FILE_BYTES, enforce_limit

# By module name in the standard library's `compression` package.
_SIGNATURES = {"gzip": rb"\x1f\x8b", "bz2": rb"BZh.1AY", "lzma": rb"\xfd7zXZ", "zstd": rb"\x28\xb5\x2f\xfd"}


def detect_compression(content: bytes) -> str | None:
    return next((name for name, signature in _SIGNATURES.items() if re.match(signature, content)), None)


def decompress_file(file: DataFile, compression: str) -> DataFile:
    """Return `file` with its content decompressed, stopping as soon as it exceeds `MAX_FILE_BYTES`."""
    try:
        with import_module(f"compression.{compression}").open(io.BytesIO(file.content)) as stream:
            content = stream.read(MAX_FILE_BYTES + 1)
    except Exception as error:  # Each codec has its own error classes.
        message = f"This compressed file cannot be decompressed ({error}). Copy it again, or decompress it first."
        raise DataError(f"{file.path}: {message}") from error
    enforce_limit(file.path, len(content), MAX_FILE_BYTES, "bytes once decompressed")
    if detect_compression(content):
        raise DataError(f"{file.path}: This file was compressed twice. Decompress it once.")
    return replace(file, content=content)
