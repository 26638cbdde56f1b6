"""`planlock listing`."""

from pathlib import Path

from planlock.cohort.files import open_test_set
from planlock.cohort.listing import build_listing
from planlock.document.spreadsheet import serialize_columns
from planlock.errors import LockError, UsageError
from planlock.files import StrPath, write_file_atomically
from planlock.locking.verified import VerifiedLock
from planlock.provenance.archive import open_output_directory
from planlock.provenance.manifest import LOCK_COPY
from planlock.provenance.preconditions import require_data_digest
from planlock.results.results import read_results


def write_listing(folder: StrPath, out: StrPath, *, data: StrPath, labels: StrPath | None = None) -> list[Path]:
    """Write the line listing of the output directory or archive `folder` to the CSV file `out`.

    `data` must be the test set of that run. Return the paths written: `out`, and then one file beside it for each
    child table of the design. They hold patient data, so none may be inside `folder`. No file is overwritten.
    """
    listing_path = Path(out)
    if listing_path.suffix.lower() != ".csv":
        raise UsageError(f"`--out` is {listing_path}. The listing is a CSV file, so its name must end in .csv.")
    if listing_path.resolve().is_relative_to(Path(folder).resolve()):
        raise UsageError(f"{listing_path} is inside {folder}, which must hold no patient data. Give another `--out`.")
    _require_new_path(listing_path)
    with open_output_directory(Path(folder)) as output_directory:
        results, _ = read_results(output_directory)
        if results.rehearsal:
            raise UsageError(f"{folder} holds a rehearsal. Name the directory that `run` wrote.")
        lock = VerifiedLock(output_directory / LOCK_COPY)
        if lock.sha256 != results.plan_sha256:
            raise LockError(f"The results in {folder} are not those of its lock. Run `planlock audit {folder}`.")
        files = open_test_set(lock, Path(data), Path(labels) if labels else None)
        require_data_digest(files, {results.data_sha256}, "of this run", "Give `--data` the file that was analysed.")
        listing = build_listing(files, lock.plan)
    tables = {listing_path: listing.columns}
    tables |= {listing_path.with_suffix(f".{name}.csv"): columns for name, columns in listing.child_tables.items()}
    for path in tables:
        _require_new_path(path)
    for path, columns in tables.items():
        write_file_atomically(path, serialize_columns({name: column.tolist() for name, column in columns.items()}))
    return list(tables)


def _require_new_path(path: Path) -> None:
    if path.exists(follow_symlinks=False):
        raise UsageError(f"{path} exists, and is not overwritten. Give `--out` a new file.")
