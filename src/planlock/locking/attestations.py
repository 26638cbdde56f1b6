"""Signatures, time stamps and registry entries of a plan. Facts come from the attested bytes, not the log."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import Literal

from pydantic import BaseModel, ConfigDict, ValidationError

from planlock.errors import LockError
from planlock.locking import signatures, time_stamps
from planlock.locking.external_tools import RejectedError, ToolUnavailableError
from planlock.locking.log import LogEntry, LogEvent, append_log_entry
from planlock.locking.verified import VerifiedLock
from planlock.protocol.scalars import Digest, Text

AttestationKind = Literal["signature", "time_stamp", "registry_entry", "release"]

_EVENTS: dict[AttestationKind, LogEvent] = {
    "signature": "signed",
    "time_stamp": "stamped",
    "registry_entry": "registered",
    "release": "released",
}
_KINDS = {event: kind for kind, event in _EVENTS.items()}
STATEMENT_SUFFIX, SIGNATURE_SUFFIX, REPLY_SUFFIX = ".json", ".json.sig", ".tsr"


class RegistryEntry(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True)

    plan_sha256: Digest
    registry: Text
    identifier: Text


@dataclass(frozen=True)
class ParsedAttestation:
    """An attestation, internally valid unless `tool_error` is set. Only an auditor's keys and roots show its origin."""

    kind: AttestationKind
    line_number: int
    """Its line in the log, from 1."""
    plan_sha256: str
    parts: Mapping[str, bytes] = field(repr=False)
    issuer: str
    detail: str | None = None
    time: datetime | None = None
    key_fingerprint: str | None = None
    data_sha256: str | None = None
    tool_error: str | None = None
    """Why the signature could not be verified. The signing key or the time-stamp authority is then unknown."""

    def verify_origin(self, trust_anchors: bytes) -> None:
        """`trust_anchors` are root certificates for a time stamp, and allowed signers for a signature or a release."""
        if self.time is None:
            raise RejectedError("A registry entry has no origin that a program can verify.")
        if self.kind == "time_stamp":
            time_stamps.verify_authority(self.parts[REPLY_SUFFIX], self.plan_sha256, trust_anchors)
        else:
            statement, signature = self.parts[STATEMENT_SUFFIX], self.parts[SIGNATURE_SUFFIX]
            signatures.verify_signer(statement, signature, self.issuer, self.time, trust_anchors)


def parse_attestation(
    kind: AttestationKind, line: int, digest: str, parts: Mapping[str, bytes], *, verify_signature: bool = True
) -> ParsedAttestation:
    """Raise `RejectedError` unless `parts` are an attestation of this kind for the plan `digest`."""
    if kind == "time_stamp":
        parse_reply = time_stamps.parse_reply if verify_signature else time_stamps.parse_unverified_reply
        stamp = parse_reply(parts.get(REPLY_SUFFIX, b""), digest)
        return ParsedAttestation(kind, line, digest, parts, stamp.authority, time=stamp.time)
    if kind == "registry_entry":
        try:
            entry = RegistryEntry.model_validate_json(parts.get(STATEMENT_SUFFIX, b""))
        except ValidationError as error:
            raise RejectedError("It does not name a registry and an entry.") from error
        attestation = ParsedAttestation(kind, line, entry.plan_sha256, parts, entry.registry, entry.identifier)
    else:
        content, fingerprint = parts.get(STATEMENT_SUFFIX, b""), None
        if verify_signature:
            statement, fingerprint = signatures.parse_signed_statement(content, parts.get(SIGNATURE_SUFFIX, b""))
        else:
            statement = signatures.parse_statement(content)
        if statement.kind != kind or (kind == "release") != (statement.data_sha256 is not None):
            raise RejectedError(f"The signed text is not a {kind}.")
        attestation = ParsedAttestation(
            kind,
            line,
            statement.plan_sha256,
            parts,
            statement.signer,
            statement.role,
            statement.time,
            fingerprint,
            statement.data_sha256,
        )
    if attestation.plan_sha256 != digest:
        raise RejectedError(f"It is for the plan {attestation.plan_sha256}, and this plan is {digest}.")
    return attestation


def store_attestation(lock: VerifiedLock, attested: ParsedAttestation) -> None:
    name = f"attestations/{attested.line_number:03}-{attested.kind.replace('_', '-')}"
    entry = LogEntry(event=_EVENTS[attested.kind], plan_sha256=attested.plan_sha256, data_sha256=attested.data_sha256)
    append_log_entry(lock.directory, entry, {name + suffix: content for suffix, content in attested.parts.items()})


def load_attestations(lock: VerifiedLock, *, require_tools: bool = True) -> list[ParsedAttestation]:
    """Return every attestation in the log, each verified against the plan version that was in force.

    If `require_tools` is False, one whose verification program cannot run is returned with `tool_error` set.
    """
    attestations, digest = [], ""
    for line, entry in enumerate(lock.log, start=1):
        if entry.event in ("locked", "amended"):
            digest = entry.plan_sha256 or ""
        elif kind := _KINDS.get(entry.event):
            parts = {"." + name.partition(".")[2]: lock.files[name] for name in entry.files or {}}
            try:
                attestations.append(_parse_stored_attestation(kind, line, digest, parts, require_tools))
            except RejectedError as error:
                description = f"The {kind.replace('_', ' ')} on line {line} of the log in {lock.directory}"
                raise LockError(f"{description} does not verify ({error}). Restore the lock from a copy.") from error
    return attestations


def _parse_stored_attestation(
    kind: AttestationKind, line: int, digest: str, parts: Mapping[str, bytes], require_tools: bool
) -> ParsedAttestation:
    try:
        return parse_attestation(kind, line, digest, parts)
    except ToolUnavailableError as error:
        if require_tools:
            raise
        return replace(parse_attestation(kind, line, digest, parts, verify_signature=False), tool_error=str(error))
