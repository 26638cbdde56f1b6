"""Statements about a plan, signed with SSH keys through `ssh-keygen -Y`."""

import re
from datetime import datetime
from functools import lru_cache
from pathlib import Path
from typing import Literal

from pydantic import AwareDatetime, BaseModel, ConfigDict, ValidationError

from planlock.locking.external_tools import RejectedError, run_tool
from planlock.locking.store import serialize_canonical_json
from planlock.protocol.scalars import Digest, Text

# Keeps a signature made for git or for mail from verifying as a planlock statement.
NAMESPACE = "planlock"


class SignedStatement(BaseModel):
    """What a signer signs. A release also names the data that are handed over."""

    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True)

    format: Literal[1] = 1
    kind: Literal["signature", "release"]
    plan_sha256: Digest
    signer: Text
    role: Text
    time: AwareDatetime
    """By the signer's own clock."""
    data_sha256: Digest | None = None

    def to_bytes(self) -> bytes:
        return serialize_canonical_json(self.model_dump(mode="json", exclude_none=True))


def sign_statement(statement: bytes, key: Path) -> bytes:
    return run_tool("ssh-keygen", "-Y", "sign", "-n", NAMESPACE, "-f", str(key.absolute()), stdin=statement)


@lru_cache
def parse_signed_statement(statement: bytes, signature: bytes) -> tuple[SignedStatement, str]:
    """Return the statement and the fingerprint of the key that signed it. The key's owner is not checked."""
    output = _run_verification("check-novalidate", statement, {"signature": signature})
    return parse_statement(statement), re.findall(r"SHA256:\S+", output.decode())[-1]


def parse_statement(statement: bytes) -> SignedStatement:
    """Return the fields of `statement`. No signature is verified."""
    try:
        return SignedStatement.model_validate_json(statement)
    except ValidationError as error:
        raise RejectedError("The signed text is not a planlock statement.") from error


def verify_signer(statement: bytes, signature: bytes, signer: str, time: datetime, allowed_signers: bytes) -> None:
    """Raise `RejectedError` unless the OpenSSH list `allowed_signers` gave the signing key to `signer` at `time`."""
    options = ["-f", "signers", "-I", signer]
    # An OpenSSH that predates validity periods also lacks this option. Both are in local time.
    if re.search(rb"valid-(after|before)=", allowed_signers, re.IGNORECASE):
        options.append(f"-Overify-time={time.astimezone():%Y%m%d%H%M%S}")
    _run_verification("verify", statement, {"signature": signature, "signers": allowed_signers}, *options)


def compute_key_fingerprint(public_key: str) -> str:
    return run_tool("ssh-keygen", "-l", "-f", "key", files={"key": public_key.encode()}).decode().split()[1]


def _run_verification(action: str, statement: bytes, files: dict[str, bytes], *options: str) -> bytes:
    return run_tool(
        "ssh-keygen", "-Y", action, "-n", NAMESPACE, "-s", "signature", *options, stdin=statement, files=files
    )
