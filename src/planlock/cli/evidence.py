"""Commands that lock a plan, run it and audit it."""

from pathlib import Path
from typing import Annotated

import typer

import planlock
from planlock.cli.options import (
    DaskOption,
    DataOption,
    JsonOption,
    LabelsOption,
    OutOption,
    PaperOption,
    ProtocolArgument,
    ReportOption,
    validate_utf8_option,
)
from planlock.cli.terminal import print_json, stdout
from planlock.errors import LockError, UsageError
lazy from planlock.cli.history import show_audit, show_status
lazy from planlock.cli.verdicts import show_verdicts

commands = typer.Typer()


@commands.command("lock")
def lock_plan(protocol: ProtocolArgument) -> None:
    """Freeze the plan beside the protocol, and print its SHA-256."""
    lock = planlock.lock(protocol)
    stdout.print(f"Locked the plan in {lock.directory}. Its SHA-256 is\n{lock.sha256}")


@commands.command("amend")
def amend_plan(
    protocol: ProtocolArgument,
    reason: Annotated[
        str,
        typer.Option(metavar="TEXT", callback=validate_utf8_option, help="Why the plan changes. The report shows it."),
    ],
) -> None:
    """Lock an edited protocol as the next version."""
    lock = planlock.amend(protocol, reason=reason)
    for change in lock.get_version_changes(lock.version):
        stdout.print(f"  {change}")
    stdout.print(f"Locked version {lock.version} in {lock.directory}. Its SHA-256 is\n{lock.sha256}")


@commands.command("status")
def print_status(protocol: ProtocolArgument, json: JsonOption = False) -> None:
    """Show the versions, runs and attestations, and whether all of them verify."""
    status = planlock.status(protocol)
    if json:
        print_json(status)
    else:
        show_status(status)
    if status.problems:
        raise typer.Exit(LockError.exit_status)


@commands.command("run")
def run_plan(
    protocol: ProtocolArgument,
    out: OutOption,
    data: DataOption = None,
    labels: LabelsOption = None,
    new_data: Annotated[
        str | None,
        typer.Option(
            metavar="REASON",
            callback=validate_utf8_option,
            help="Analyse corrected data. The results are marked post hoc.",
        ),
    ] = None,
    report: ReportOption = True,
    paper: PaperOption = "letter",
    dask: DaskOption = None,
) -> None:
    """Verify the lock, check the form of the test set, then analyse it and report."""
    show_verdicts(
        planlock.run(protocol, out, data=data, labels=labels, new_data=new_data, report=report, paper=paper, dask=dask)
    )
    stdout.print(f"Wrote {out}")


@commands.command("audit")
def audit_study(
    output_directory: Annotated[
        Path, typer.Argument(metavar="DIR_OR_ZIP", help="The directory that `run` wrote, or its package.")
    ],
    data: Annotated[
        Path | None, typer.Option(metavar="FILE", help="The test set. Without it, nothing is recomputed.")
    ] = None,
    labels: LabelsOption = None,
    digest: Annotated[str | None, typer.Option(metavar="SHA256", help="The plan's digest as registered.")] = None,
    signers: Annotated[Path | None, typer.Option(metavar="FILE", help="Your OpenSSH list of allowed signers.")] = None,
    roots: Annotated[Path | None, typer.Option(metavar="FILE", help="Your time-stamp roots, in PEM.")] = None,
    original_data: Annotated[Path | None, typer.Option(metavar="FILE", help="The data before `--new-data`.")] = None,
    original_labels: Annotated[Path | None, typer.Option(metavar="FILE", help="The labels before that.")] = None,
    json: JsonOption = False,
    pdf: Annotated[Path | None, typer.Option(metavar="FILE", help="Write the verdict as a one-page PDF.")] = None,
    paper: PaperOption = "letter",
    dask: DaskOption = None,
) -> None:
    """Verify an output directory, recompute it from the data, and compare every number."""
    if pdf and (pdf.exists() or pdf.resolve().is_relative_to(output_directory.resolve())):
        raise UsageError(f"{pdf} exists, or is inside the directory under audit. Give `--pdf` a new file outside it.")
    audit = planlock.audit(
        output_directory,
        data=data,
        labels=labels,
        digest=digest,
        signers=signers,
        roots=roots,
        original_data=original_data,
        original_labels=original_labels,
        dask=dask,
    )
    if json:
        print_json(audit)
    else:
        show_audit(audit)
    if pdf:
        planlock.write_audit_pdf(audit, pdf, paper)
    if not audit.passed:
        raise typer.Exit(1)
