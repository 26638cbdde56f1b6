"""Recognise the same subjects in two data sets whose bytes differ.

Equal identifiers alone prove nothing, because unrelated data sets are often numbered 1 to n. Subjects count as the
same when their reference or output values agree as well.

A fingerprint is derived from each subject's values, so it is never written to the study's directory or its log. It is
stored in the user's private state directory, under the digest of its data.
"""

import io
import logging
import os
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import product
from math import exp, sqrt
from pathlib import Path
from tempfile import TemporaryDirectory
from zipfile import BadZipFile

import numpy as np
import pyarrow.compute as pc
from numpy.typing import NDArray
from platformdirs import user_state_path

from planlock.files import compute_normalized_digests, write_file_atomically
from planlock.locking.log import LogEntry
from planlock.protocol.plan import Plan
from planlock.rows.rows import Rows
from planlock.tables.cells.arrays import Cells, IndexArray, normalize_identifiers, to_arrow, to_numpy
from planlock.tables.source import DataFiles
from planlock.tables.table import read_table

type HashArray = NDArray[np.uint32]

STATE_DIRECTORY_VARIABLE = "PLANLOCK_STATE_DIRECTORY"
# Columns agree if pairing by identifier leaves at most this fraction of the mismatches of any shifted pairing.
_MAX_MISMATCH_RATIO = 0.2
_MIN_SHIFTED_MISMATCH_COUNT = 20
_MAX_SHIFT = 12
# The largest probability that an independent sample contains a given value exactly once: the maximum of m exp(-m).
_MAX_SINGLE_MATCH_PROBABILITY = exp(-1)
_MIN_Z_SCORE = 5

logger = logging.getLogger("planlock")


@dataclass(frozen=True)
class Fingerprint:
    keys: HashArray
    """Shape (subjects,): the CRC-32 of each normalised identifier, in the natural order of the identifiers."""
    columns: HashArray
    """Shape (columns, subjects): a checksum of each subject's values of the reference, each output and each event."""


def compute_fingerprint(files: DataFiles, plan: Plan, rows: Rows) -> Fingerprint:
    """Return the fingerprint of `rows`, which were loaded from `files`. It does not depend on the order of the rows."""
    subjects, subject_indices = np.unique(rows.subject, return_inverse=True)
    sources = (rows.truth, *rows.outputs.values(), *rows.endpoint_values.values())
    columns = np.zeros((len(sources), len(subjects)), np.uint32)
    for column, source in zip(columns, sources, strict=True):
        # Single precision discards the last digits, which programs print differently.
        with np.errstate(over="ignore"):
            values = np.nan_to_num(np.abs(source.values), nan=-1).astype(np.float32)
        np.add.at(column, subject_indices, values.view(np.uint32))
    if identifier_column := plan.data.cluster or plan.data.id:
        identifiers = _read_subject_identifiers(files, plan, identifier_column, subjects)
        # Subject codes follow the text order, so a stable sort by length puts 9 before 10.
        order = np.argsort(to_numpy(pc.utf8_length(identifiers)), kind="stable")
        names = identifiers.take(to_arrow(order)).cast("large_binary").to_pylist()
    else:
        # Rank among the sorted rows identifies a row only in a table with the same row count.
        order = np.lexsort(columns)
        names = [b"%d of %d" % (rank, len(order)) for rank in range(len(order))]
    keys = np.fromiter(map(zlib.crc32, names), np.uint32)
    return Fingerprint(keys, columns[:, order])


def _read_subject_identifiers(files: DataFiles, plan: Plan, column: str, subjects: IndexArray) -> Cells:
    """Return the normalised identifier in `column` of each of `subjects`, which are codes as in `Rows.subject`."""
    table = read_table(files.with_plan_sheets(plan), plan, [column])
    _, first_rows = np.unique(table.parse_identifiers(column), return_index=True)
    return normalize_identifiers(table.get_cells(column).take(to_arrow(first_rows[subjects])))


def has_majority_overlap(earlier: Fingerprint, current: Fingerprint) -> bool:
    """Return whether more than half of the subjects of `current` are also in `earlier`."""
    _, current_indices, earlier_indices = np.intersect1d(current.keys, earlier.keys, return_indices=True)
    if len(current_indices) > len(current.keys) / 2:
        order = np.argsort(current_indices)
        current_columns = current.columns[:, current_indices[order]]
        earlier_columns = earlier.columns[:, earlier_indices[order]]
        is_constant = (current_columns == current_columns[:, :1]).all()
        if np.array_equal(current_columns, earlier_columns) and not is_constant:
            return True
        if any(_has_paired_agreement(*pair) for pair in product(earlier_columns, current_columns)):
            return True
    return any(_has_shared_unique_values(*pair) for pair in product(earlier.columns, current.columns))


def _has_paired_agreement(earlier: HashArray, current: HashArray) -> bool:
    """Compare two columns whose subjects are paired by identifier.

    Shifting one column by a few subjects gives the mismatches to expect of unrelated data, even where both files are
    sorted by class or alternate between cases and controls.
    """
    shifted_count = min(np.count_nonzero(np.roll(earlier, shift) != current) for shift in range(1, _MAX_SHIFT + 1))
    mismatch_count = np.count_nonzero(earlier != current)
    return bool(shifted_count >= _MIN_SHIFTED_MISMATCH_COUNT and mismatch_count <= _MAX_MISMATCH_RATIO * shifted_count)


def _has_shared_unique_values(earlier: HashArray, current: HashArray) -> bool:
    """Return whether most values of `current` occur exactly once in each column. This needs no identifiers."""
    shared_count = len(np.intersect1d(_select_single_values(earlier), _select_single_values(current)))
    expected_count = _MAX_SINGLE_MATCH_PROBABILITY * len(current)
    standard_deviation = sqrt(expected_count * (1 - _MAX_SINGLE_MATCH_PROBABILITY))
    return shared_count > max(len(current) / 2, expected_count + _MIN_Z_SCORE * standard_deviation)


def _select_single_values(column: HashArray) -> HashArray:
    values, counts = np.unique(column, return_counts=True)
    return np.asarray(values[counts == 1])


def has_exposure_overlap(files: DataFiles, fingerprint: Fingerprint, exposure: LogEntry) -> bool:
    """Return whether the data of `exposure` contain most subjects of `files`, whose fingerprint is `fingerprint`.

    If this user has no fingerprint of those data, only a shared file is recognised, apart from its line endings and
    byte order mark.
    """
    digests = set(files.digests.values())
    for file in files.tables.values():
        digests.update(compute_normalized_digests(file.content))
    if digests & exposure.data_digests:
        return True
    earlier = _load_fingerprint(exposure.data_sha256 or "")
    return earlier is not None and has_majority_overlap(earlier, fingerprint)


def save_fingerprint(data_sha256: str, fingerprint: Fingerprint) -> None:
    """Store `fingerprint` for later runs. An unwritable home directory only logs a warning."""
    buffer = io.BytesIO()
    np.savez(buffer, keys=fingerprint.keys, columns=fingerprint.columns)
    try:
        path = _get_fingerprint_path(data_sha256)
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        write_file_atomically(path, buffer.getvalue())
    except (OSError, RuntimeError) as error:  # RuntimeError: the user has no home directory.
        logger.warning(
            "The fingerprint of these data was not saved (%s), so a later run will recognise them only by their "
            "digest. Set %s to a writable private directory.",
            error,
            STATE_DIRECTORY_VARIABLE,
        )


def _load_fingerprint(data_sha256: str) -> Fingerprint | None:
    try:
        with np.load(_get_fingerprint_path(data_sha256)) as arrays:
            return Fingerprint(arrays["keys"], arrays["columns"])
    except OSError, RuntimeError, ValueError, EOFError, BadZipFile:
        return None


def _get_fingerprint_path(data_sha256: str) -> Path:
    state_directory = os.environ.get(STATE_DIRECTORY_VARIABLE) or user_state_path("planlock")
    return Path(state_directory, "fingerprints", f"{data_sha256}.npz")


@contextmanager
def isolate_state_directory() -> Iterator[None]:
    """Give this process and its children a temporary state directory, for runs on synthetic or reference data."""
    previous_directory = os.environ.get(STATE_DIRECTORY_VARIABLE)
    with TemporaryDirectory() as state_directory:
        os.environ[STATE_DIRECTORY_VARIABLE] = state_directory
        try:
            yield
        finally:
            del os.environ[STATE_DIRECTORY_VARIABLE]
            if previous_directory is not None:
                os.environ[STATE_DIRECTORY_VARIABLE] = previous_directory
