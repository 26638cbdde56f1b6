"""RFC 3161 time stamps of a plan's digest. asn1crypto reads the fields, and `openssl cms` verifies the signature."""

from datetime import UTC, datetime
from functools import lru_cache
from typing import NamedTuple

lazy from asn1crypto import core, tsp

from planlock.locking.external_tools import RejectedError, run_tool

# Unlike `openssl ts -verify`, this accepts RSA-PSS signatures.
_VERIFY_COMMAND = ("openssl", "cms", "-verify", "-inform", "DER", "-in", "token", "-out", "content")
_GRANTED_STATUSES = ("granted", "granted_with_mods")


class TimeStamp(NamedTuple):
    time: datetime
    """In UTC, truncated to whole seconds."""
    authority: str
    """The subject of the signing certificate, in RFC 2253 form."""
    token: bytes
    """The CMS SignedData, in DER."""


def build_request(digest: str) -> bytes:
    """Return a DER request that holds only `digest`. It has no nonce: a replayed stamp would only be an earlier one."""
    imprint = {"hash_algorithm": {"algorithm": "sha256"}, "hashed_message": bytes.fromhex(digest)}
    return bytes(tsp.TimeStampReq({"version": "v1", "message_imprint": imprint, "cert_req": True}).dump())


def parse_unverified_reply(reply: bytes, digest: str) -> TimeStamp:
    """Check that `reply` names `digest`. Its signature is not verified, and `authority` is empty."""
    try:
        token, algorithm, stamped_digest, time = _read_fields(reply)
    except (ValueError, TypeError, LookupError, OverflowError) as error:
        raise RejectedError("It is no time-stamp reply. Give the authority's answer, usually a .tsr file.") from error
    if (algorithm, stamped_digest) != ("sha256", digest):
        raise RejectedError(f"It stamps another digest: {algorithm} {stamped_digest}, expected sha256 {digest}.")
    return TimeStamp(time, "", token)


@lru_cache
def parse_reply(reply: bytes, digest: str) -> TimeStamp:
    """Verify `reply` against `digest` and against its embedded certificate, whose origin is not checked."""
    time, _, token = parse_unverified_reply(reply, digest)
    certificate = run_tool(
        *_VERIFY_COMMAND, "-noverify", "-signer", "signer", files={"token": token}, output_file="signer"
    )
    subject = run_tool("openssl", "x509", "-noout", "-subject", "-nameopt", "RFC2253,-esc_msb", stdin=certificate)
    return TimeStamp(time, subject.decode().removeprefix("subject=").strip(), token)


def verify_authority(reply: bytes, digest: str, roots: bytes) -> None:
    """Raise `RejectedError` unless a time-stamping certificate chained to `roots` (PEM) at the stamp's own time."""
    stamp = parse_reply(reply, digest)
    options = ("-purpose", "timestampsign", "-CAfile", "roots", "-attime", str(int(stamp.time.timestamp())))
    run_tool(*_VERIFY_COMMAND, *options, files={"token": stamp.token, "roots": roots})


def _read_fields(reply: bytes) -> tuple[bytes, str, str, datetime]:
    """Return the token, the hash algorithm, the hexadecimal digest and the time."""
    # A refusal has no token, which `TimeStampResp` requires.
    status = tsp.PKIStatusInfo.load(core.Sequence.load(reply).contents)["status"].native
    if status not in _GRANTED_STATUSES:
        raise RejectedError(f"The authority did not grant the request: its status is `{status}`.")
    token = tsp.TimeStampResp.load(reply)["time_stamp_token"]
    token_bytes = token.dump()
    content = token["content"]["encap_content_info"]
    if content["content_type"].native != "tst_info":
        raise ValueError("The signed content is not a TSTInfo.")
    token_info = content["content"].parsed
    imprint = token_info["message_imprint"]
    time = token_info["gen_time"].native.astimezone(UTC).replace(microsecond=0)
    return token_bytes, imprint["hash_algorithm"]["algorithm"].native, imprint["hashed_message"].native.hex(), time
