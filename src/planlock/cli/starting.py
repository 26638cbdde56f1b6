"""The command that starts a study."""

import shlex
from pathlib import Path
from typing import Annotated

import typer

import planlock
from planlock.cli.terminal import stdout

commands = typer.Typer()

TEMPLATE_HELP = (
    "diagnostic (the default), risk, prognosis, predicate, screening, trial, cluster-trial, method-comparison, "
    "segmentation, nodule-detection, readers, nodule-detection, or wdbc (real data)."
)


@commands.command("init")
def create_study(
    study_directory: Annotated[Path, typer.Argument(metavar="DIR", help="The directory to write into.")],
    template: Annotated[str | None, typer.Option(metavar="NAME", help=TEMPLATE_HELP)] = None,
    from_file: Annotated[
        Path | None, typer.Option("--from", metavar="FILE", help="Draft the protocol from this development table.")
    ] = None,
) -> None:
    """Write a commented starter protocol and sample data that lock and run as they are, or draft one."""
    protocol = planlock.init(study_directory, template=template, from_file=from_file)
    if from_file:
        stdout.print(f"Wrote the draft {protocol}. Check each GUESS in it, and replace each <choose>.", end=" ")
    else:
        stdout.print(f"Wrote {protocol} and its sample data.", end=" ")
    stdout.print("Next:")
    if study_directory != Path():
        stdout.print(f"  cd {shlex.quote(str(study_directory))}")
    for step in (f"check {protocol.name}", f"lock {protocol.name}", f"run {protocol.name} --out out"):
        stdout.print(f"  planlock {step}")
