"""Lock an analysis plan, run exactly that plan, report it and audit it."""

lazy from planlock.errors import DataError, LockError, PlanlockError, ProtocolError, UsageError
lazy from planlock.workflow.attest import register_plan as register
lazy from planlock.workflow.attest import release_data as release
lazy from planlock.workflow.attest import request_time_stamp as stamp
lazy from planlock.workflow.attest import sign_plan as sign
lazy from planlock.workflow.audit import audit_study as audit
lazy from planlock.workflow.audit import write_audit_pdf
lazy from planlock.workflow.check import check_protocol as check
lazy from planlock.workflow.estimate import estimate
lazy from planlock.workflow.evaluate import evaluate_metrics as evaluate
lazy from planlock.workflow.init import create_study as init
lazy from planlock.workflow.listing import write_listing as listing
lazy from planlock.workflow.lock import amend_plan as amend
lazy from planlock.workflow.lock import lock_plan as lock
lazy from planlock.workflow.package import write_package as package
lazy from planlock.workflow.plan import plan
lazy from planlock.workflow.plot import plot_results as plot
lazy from planlock.workflow.rehearse import rehearse_plan as rehearse
lazy from planlock.workflow.report import write_report as report
lazy from planlock.workflow.run import run_plan as run
lazy from planlock.workflow.schema import build_schema as schema
lazy from planlock.workflow.status import get_status as status
lazy from planlock.workflow.validate import validate_installation as validate

__all__ = [
    "DataError",
    "LockError",
    "PlanlockError",
    "ProtocolError",
    "UsageError",
    "amend",
    "audit",
    "check",
    "estimate",
    "evaluate",
    "init",
    "listing",
    "lock",
    "package",
    "plan",
    "plot",
    "register",
    "rehearse",
    "release",
    "report",
    "run",
    "schema",
    "sign",
    "stamp",
    "status",
    "validate",
    "write_audit_pdf",
]
