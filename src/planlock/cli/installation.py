"""Commands that show and validate the installation."""

from pathlib import Path
from typing import Annotated

import typer

import planlock
from planlock.cli.options import PaperOption
from planlock.cli.terminal import stdout
lazy from planlock.provenance.environment import get_analysis_versions

commands = typer.Typer()


def _print_versions(is_requested: bool) -> None:
    if is_requested:
        stdout.print(", ".join(f"{name} {version}" for name, version in get_analysis_versions().items()))
        raise typer.Exit


def parse_global_options(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_versions, help="Show the versions that results depend on.")
    ] = False,
) -> None:
    """Declare the options that precede the command name."""


@commands.command("validate")
def validate_installation(
    out: Annotated[Path | None, typer.Option(metavar="DIR", help="Where to write the evidence: PDF and JSON.")] = None,
    paper: PaperOption = "letter",
) -> None:
    """Check this installation against reference values and write the evidence."""
    validation = planlock.validate(out, paper=paper)
    stdout.print(str(validation), style="green" if validation.passed else "red")
    stdout.print(f"The evidence is in {out}." if out else "For a record to sign, add `--out DIR`.")
    if not validation.passed:
        raise typer.Exit(1)
