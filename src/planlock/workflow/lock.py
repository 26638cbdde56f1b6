"""`planlock lock` and `planlock amend`."""

import logging
from pathlib import Path

from planlock.errors import UsageError
from planlock.files import StrPath
from planlock.locking.store import get_lock_directory, store_version, validate_new_version
from planlock.locking.verified import VerifiedLock, acquire_lock, load_lock_if_exists
from planlock.plan_checks.load import read_protocol
from planlock.plan_checks.locked_defaults import resolve_amended_plan
from planlock.plan_checks.resolve import resolve_plan
from planlock.plan_checks.warnings import collect_plan_warnings
from planlock.protocol.plan import Plan
from planlock.provenance.administrative_amendments import is_administrative_amendment
from planlock.provenance.exposures import record_nearby_exposures
from planlock.provenance.history import History
from planlock.provenance.preconditions import pin_file_digests
from planlock.provenance.tuning import resolve_thresholds

logger = logging.getLogger("planlock")


def resolve_protocol(written: Plan, protocol: Path) -> Plan:
    """Resolve the defaults of `written`. If `protocol` is locked, the defaults that no edit affects stay as locked."""
    lock = load_lock_if_exists(get_lock_directory(protocol))
    if lock is None:
        return resolve_plan(written)
    return resolve_amended_plan(written, lock.load_written_plan(), lock.plan)


def build_stored_plan(written: Plan, protocol: Path) -> Plan:
    """Return the plan that `lock` or `amend` would store: with defaults, tuned thresholds and file digests."""
    tuned_plan = resolve_thresholds(resolve_protocol(written, protocol), protocol.parent)
    return pin_file_digests(tuned_plan, protocol.parent)


def lock_plan(protocol: StrPath) -> VerifiedLock:
    """Store the plan of `protocol` as version 1 in `<stem>.lock/` beside it. The test set is not read."""
    path = Path(protocol)
    written = read_protocol(path)
    return _store_plan(path, written, build_stored_plan(written, path), reason=None)


def amend_plan(protocol: StrPath, *, reason: str) -> VerifiedLock:
    """Store the edited `protocol` as the next version, with `reason` for the report. Earlier versions are kept."""
    path = Path(protocol)
    if not reason.strip():
        raise UsageError("`--reason` is empty. Give the reason for the amendment, which the report shows.")
    written = read_protocol(path)
    with acquire_lock(path) as previous_lock:
        plan = build_stored_plan(written, path)
        if plan == previous_lock.plan and not previous_lock.get_protocol_changes(written):
            raise UsageError(f"{path} holds the plan that is already locked. Edit it first.")
        lock = _store_plan(path, written, plan, reason.strip())
    history = History(lock, lock.log)
    if history.opening_line and is_administrative_amendment(history):
        logger.warning(
            "The test set has been opened, but has given no results, and this amendment changes no hypothesis. "
            "If the earlier plan cannot read the data, the report presents this as an administrative amendment."
        )
    elif history.opening_line:
        logger.warning(
            "The test set has been opened, so this amendment is post hoc. Reports will lead with the original "
            "plan's verdict, and mark every analysis that changes."
        )
    if history.attested and lock.sha256 != previous_lock.sha256:
        logger.warning("The existing attestations are of earlier versions, and do not count for this one.")
    return lock


def _store_plan(protocol: Path, written: Plan, plan: Plan, reason: str | None) -> VerifiedLock:
    lock_directory = get_lock_directory(protocol)
    # Validated first, so that a rejected version adds nothing to the log.
    validate_new_version(lock_directory, plan, reason)
    record_nearby_exposures(lock_directory)
    store_version(lock_directory, written, plan, reason)
    lock = VerifiedLock(lock_directory)
    for warning in collect_plan_warnings(lock.plan):
        logger.warning("%s", warning)
    return lock
