"""Print a study's status and an audit's result."""

from planlock.cli.tables import show_table
from planlock.cli.terminal import stdout
from planlock.document import formats
from planlock.reporting import audit_page
from planlock.reporting.evidence import INTEGRITY_LEVELS, build_history_tables
from planlock.results.audit import Audit
from planlock.workflow.status import Status

_STATUS_STYLES = {"passed": "green", "failed": "red", "not_checked": "yellow"}


def show_status(status: Status) -> None:
    for table in build_history_tables(status.evidence):
        show_table(table)
    level, opened_at = INTEGRITY_LEVELS[status.evidence.level], status.evidence.opened_at
    stdout.print(f"\nPlan SHA-256 {status.plan_sha256}")
    if status.bound_data:
        stdout.print(f"Data SHA-256 {status.bound_data}")
    if opened_at:
        stdout.print(f"The test set was first opened at {formats.format_timestamp(opened_at)}.")
    else:
        stdout.print("No run has opened data.")
    stdout.print(f"Plan integrity: {level.title.lower()}. {level.does_not_show}")
    for problem in status.problems:
        stdout.print(problem, style="red")
    if not status.problems:
        stdout.print("The protocol is the locked plan, and the log and all its files verify.", style="bold green")


def show_audit(audit: Audit) -> None:
    label_width = max(len(cell.text) for cell in audit_page.STATUS_CELLS.values()) + 1
    for check in audit.checks:
        label = audit_page.STATUS_CELLS[check.status].text
        stdout.print(f"{label:{label_width}}{check.name}", style=_STATUS_STYLES.get(check.status))
        for detail in check.details:
            stdout.print(f"{'':{label_width}}{formats.strip_control_characters(detail)}")
    stdout.print(f"\n{audit_page.format_audit_headline(audit)}", style=f"bold {_STATUS_STYLES[audit.status]}")
    stdout.print(*audit_page.format_audit_conclusions(audit), sep="\n")
