"""Commands for finding a plan's weaknesses before it is locked."""

from pathlib import Path
from typing import Annotated

import typer

import planlock
from planlock.cli.options import (
    DaskOption,
    JsonOption,
    OutOption,
    PaperOption,
    ProtocolArgument,
    ReportOption,
)
from planlock.cli.terminal import print_json, stdout
lazy from planlock.cli.sizes import show_sizing
lazy from planlock.cli.verdicts import show_verdicts

commands = typer.Typer()

SeedOption = Annotated[int, typer.Option(metavar="N", help="Fixes the synthetic data.")]


@commands.command("plan")
def compute_sample_size(
    protocol: ProtocolArgument,
    json: JsonOption = False,
    out: Annotated[Path | None, typer.Option(metavar="DIR", help="Write the analysis plan there, as plan.pdf.")] = None,
    simulate: Annotated[
        bool, typer.Option("--simulate", help="Estimate the power and the type I error from synthetic studies.")
    ] = False,
    studies: Annotated[int, typer.Option(metavar="N", help="How many studies to simulate in each setting.")] = 2000,
    seed: SeedOption = 0,
    dask: Annotated[str | None, typer.Option(metavar="ADDRESS", help="Simulate on this Dask cluster.")] = None,
    paper: PaperOption = "letter",
) -> None:
    """Compute the sample size and the power from the plan's assumptions."""
    sizing = planlock.plan(protocol, out=out, simulate=simulate, studies=studies, seed=seed, dask=dask, paper=paper)
    if json:
        print_json(sizing, exclude={"plan": True, "endpoints": {"__all__": {"curve"}}})
        return
    show_sizing(sizing)
    if out:
        stdout.print(f"\nWrote {out / 'plan.pdf'}. The plan’s SHA-256 is\n{sizing.plan_sha256}")


@commands.command("rehearse")
def rehearse_plan(
    protocol: ProtocolArgument,
    out: OutOption,
    data: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Development data. Without it, the data are synthetic.")
    ] = None,
    labels: Annotated[Path | None, typer.Option(metavar="FILE", help="Its labels, if in a second file.")] = None,
    seed: SeedOption = 0,
    report: ReportOption = True,
    paper: PaperOption = "letter",
    dask: DaskOption = None,
) -> None:
    """Run the whole analysis on synthetic or development data, without a lock."""
    results = planlock.rehearse(
        protocol, out, data=data, labels=labels, seed=seed, report=report, paper=paper, dask=dask
    )
    show_verdicts(results)
    stdout.print(f"Wrote {out}")
