"""Serialize plans and store their versions in a lock directory."""

import json
from pathlib import Path

from planlock.errors import LockError
from planlock.files import compute_sha256
from planlock.locking.log import LogEntry, acquire_directory_mutex, append_log_entry, read_log
from planlock.protocol.plan import Plan


def get_lock_directory(protocol: Path) -> Path:
    return protocol.parent / f"{protocol.stem}.lock"


def get_plan_file_name(version: int) -> str:
    return f"v{version}/plan.json"


def get_as_written_file_name(version: int) -> str:
    return f"v{version}/as-written.json"


def serialize_canonical_json(values: object) -> bytes:
    """Serialize `values` with sorted keys, an indent of two spaces, UTF-8 and LF, so equal values give equal bytes."""
    return json.dumps(values, sort_keys=True, indent=2, ensure_ascii=False, allow_nan=False).encode() + b"\n"


def dump_written_values(plan: Plan) -> dict[str, object]:
    """Return only the keys that the protocol sets, so that the result does not depend on any default."""
    return plan.model_dump(mode="json", exclude_unset=True)


def serialize_plan(resolved: Plan) -> bytes:
    """Return the bytes of `plan.json`, whose SHA-256 is the plan's digest."""
    return serialize_canonical_json(resolved.model_dump(mode="json"))


def get_version_entries(log: tuple[LogEntry, ...]) -> list[LogEntry]:
    return [entry for entry in log if entry.event in ("locked", "amended")]


def validate_new_version(lock_directory: Path, plan: Plan, reason: str | None) -> None:
    """Raise `LockError` if `plan` would replace a locked plan without a `reason`, or duplicate another study's id."""
    validate_unique_study_id(lock_directory, plan.study.id)
    versions = get_version_entries(read_log(lock_directory))
    if versions and reason is None:
        raise LockError(
            f"{lock_directory} already locks the plan {versions[-1].plan_sha256}. A lock is never overwritten. "
            "To change the plan, use `planlock amend`."
        )


def store_version(lock_directory: Path, written: Plan, resolved: Plan, reason: str | None = None) -> None:
    """Store version 1 or, with a `reason`, the next version: both the `written` and the `resolved` plan."""
    with acquire_directory_mutex(lock_directory):
        validate_new_version(lock_directory, resolved, reason)
        version = len(get_version_entries(read_log(lock_directory))) + 1
        content = serialize_plan(resolved)
        append_log_entry(
            lock_directory,
            LogEntry(event="amended" if version > 1 else "locked", plan_sha256=compute_sha256(content), reason=reason),
            {
                get_plan_file_name(version): content,
                get_as_written_file_name(version): serialize_canonical_json(dump_written_values(written)),
            },
        )


def validate_unique_study_id(lock_directory: Path, study_id: str) -> None:
    """Raise `LockError` if another lock directory beside `lock_directory` holds a plan with `study_id`."""
    for plan_path in lock_directory.parent.glob("*.lock/v*/plan.json"):
        try:
            other_id = json.loads(plan_path.read_bytes())["study"]["id"]
        except ValueError, LookupError, TypeError:
            continue  # A damaged lock is reported when its own study is used.
        other_directory = plan_path.parents[1]
        if other_id == study_id and not (lock_directory.exists() and other_directory.samefile(lock_directory)):
            raise LockError(
                f"{other_directory} already locks the study `{study_id}`. If the protocol was renamed, restore its "
                "name, or rename that directory to match. If this is another study, change `study.id`."
            )
