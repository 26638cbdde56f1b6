"""Opening the files of a test set: its tables, and the files that their cells name."""

from pathlib import Path

from planlock.designs.registry import list_outcome_types
from planlock.locking.verified import VerifiedLock
from planlock.protocol.plan import Plan
from planlock.protocol.views import list_views
from planlock.tables.source import DataFiles, open_planned_tables


def open_planned_files(plan: Plan, path: Path, labels: Path | None = None) -> DataFiles:
    """Read and hash every file that `plan` declares. Without a lock, the caller must log that they were opened."""
    files = open_planned_tables(plan, path, labels)
    for view in list_views(plan):
        for outcome_type in list_outcome_types(view.plan):
            files = outcome_type.loader().add_linked_files(files, view.plan)
    return files


def open_test_set(lock: VerifiedLock, path: Path | None, labels: Path | None = None) -> DataFiles:
    """Read `path` and `labels`, which default to the files that the locked plan names."""
    protocol_directory, data = lock.directory.parent, lock.plan.data
    if data.labels and not (path or labels):
        labels = protocol_directory / data.labels.file
    return open_planned_files(lock.plan, path or protocol_directory / data.file, labels)
