"""Corrections since release 0.1.0 to how data are read, which can make an honest study of that release differ."""

from planlock.results.releases import FIRST_RELEASE
from planlock.results.results import Results
from planlock.tables.source import DataFiles


def describe_refusal(results: Results, files: DataFiles) -> str:
    """Explain why the locked plan raises a `DataError` on the very data that the run analysed."""
    hint = "`planlock check PROTOCOL --data FILE` names the line and the cause."
    if results.release != FIRST_RELEASE:
        return f"The plan refuses the data given. {hint}"
    return (
        f"The cause is a data check added since planlock {FIRST_RELEASE}, not an altered record: that release "
        f"analysed these data, and this one refuses them because they can give a wrong result. "
        f"{' '.join([*files.list_reading_changes(), hint])}"
    )


def describe_reading_changes(results: Results, files: DataFiles) -> list[str]:
    """Return the corrections that applied when `files` were parsed, or nothing for `results` of a later release."""
    changes = files.list_reading_changes()
    if results.plan.masks:
        changes.append(
            "Single-slice masks are now two-dimensional, NRRD units are converted for each axis, and Slicer segments "
            "are matched by name."
        )
    if results.release != FIRST_RELEASE or not changes:
        return []
    return [
        f"The likely cause is a correction since planlock {FIRST_RELEASE} to how such data are read. "
        f"{' '.join(changes)} If that release passes the audit, the record is intact and its numbers are wrong."
    ]
