"""Commands that attach attestations to a locked plan."""

from pathlib import Path
from typing import Annotated

import typer

import planlock
from planlock.cli.options import DataOption, LabelsOption, ProtocolArgument, validate_utf8_option
from planlock.cli.terminal import stdout
lazy from planlock.results.evidence import Attestation

commands = typer.Typer()

KeyOption = Annotated[Path | None, typer.Option(metavar="FILE", help="Your SSH key.")]
SignerOption = Annotated[
    str | None,
    typer.Option(
        metavar="NAME",
        callback=validate_utf8_option,
        help="Who you are, as an auditor's list of allowed signers will have it.",
    ),
]
AttachOption = Annotated[
    Path | None, typer.Option(metavar="FILE", help="A statement that was signed elsewhere, with FILE.sig beside it.")
]


@commands.command("sign")
def sign_plan(
    protocol: ProtocolArgument,
    key: KeyOption = None,
    signer: SignerOption = None,
    role: Annotated[
        str | None, typer.Option(metavar="TEXT", callback=validate_utf8_option, help="Your role, such as statistician.")
    ] = None,
    attach: AttachOption = None,
) -> None:
    """Sign the locked plan with an SSH key."""
    _print_attestation(planlock.sign(protocol, key=key, signer=signer, role=role, attach=attach))


@commands.command("stamp")
def request_time_stamp(
    protocol: ProtocolArgument,
    url: Annotated[str | None, typer.Option(help="An RFC 3161 authority. Only the plan's digest is sent.")] = None,
    reply: Annotated[Path | None, typer.Option(metavar="FILE", help="The reply to a request sent by hand.")] = None,
) -> None:
    """Get a trusted time stamp. Without an option, write a request to send by hand."""
    result = planlock.stamp(protocol, url=url, reply=reply)
    if isinstance(result, Path):
        stdout.print(
            f"Wrote the request {result}. Post it to an authority of your choice as application/timestamp-query, "
            "and store the reply with `planlock stamp --reply FILE` before the run."
        )
    else:
        _print_attestation(result)


@commands.command("register")
def register_plan(
    protocol: ProtocolArgument,
    registry: Annotated[
        str, typer.Option(metavar="NAME", callback=validate_utf8_option, help="Such as OSF or ClinicalTrials.gov.")
    ],
    identifier: Annotated[
        str,
        typer.Option("--id", metavar="TEXT", callback=validate_utf8_option, help="The entry's identifier or address."),
    ],
) -> None:
    """Record where the plan's digest is registered. Nothing is sent."""
    _print_attestation(planlock.register(protocol, registry=registry, identifier=identifier))


@commands.command("release")
def release_data(
    protocol: ProtocolArgument,
    key: KeyOption = None,
    signer: SignerOption = None,
    data: DataOption = None,
    labels: LabelsOption = None,
    attach: AttachOption = None,
) -> None:
    """As the test set's custodian, sign the plan's digest together with the data's."""
    _print_attestation(planlock.release(protocol, key=key, signer=signer, data=data, labels=labels, attach=attach))


def _print_attestation(attestation: Attestation) -> None:
    stdout.print(
        f"Stored the {attestation.kind.replace('_', ' ')} of version {attestation.version} by {attestation.by}."
    )
    if attestation.data_sha256:
        stdout.print(f"It is for the data with the SHA-256 {attestation.data_sha256}")
    stdout.print(f"Its files in the lock directory begin with attestations/{attestation.line:03}-")
