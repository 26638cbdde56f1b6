"""`planlock sign`, `release`, `stamp` and `register`."""

import logging
import urllib.request
from collections.abc import Mapping
from http.client import HTTPException
from pathlib import Path

from planlock.errors import LockError, UsageError
from planlock.files import StrPath, write_file_atomically
from planlock.locking import signatures, time_stamps
from planlock.locking.attestations import (
    REPLY_SUFFIX,
    SIGNATURE_SUFFIX,
    STATEMENT_SUFFIX,
    AttestationKind,
    ParsedAttestation,
    parse_attestation,
    store_attestation,
)
from planlock.locking.external_tools import RejectedError
from planlock.locking.log import get_current_time
from planlock.locking.store import serialize_canonical_json
from planlock.locking.verified import VerifiedLock
from planlock.protocol.wording import format_list
from planlock.provenance.history import History
from planlock.provenance.matching_lock import acquire_matching_lock
from planlock.provenance.preconditions import require_data_digest
from planlock.results.evidence import Attestation
lazy from planlock.cohort.files import open_test_set

REQUEST_TIMEOUT_SECONDS = 30
MAX_REPLY_BYTES = 1_000_000

logger = logging.getLogger("planlock")


def sign_plan(
    protocol: StrPath,
    *,
    key: StrPath | None = None,
    signer: str | None = None,
    role: str | None = None,
    attach: StrPath | None = None,
) -> Attestation:
    """Sign the locked plan with the SSH `key`, or store the statement `attach`, signed on a copy of the study."""
    with acquire_matching_lock(Path(protocol)) as lock:
        parts = (
            _read_detached_signature(attach, key)
            if attach
            else _create_signed_statement(lock, key, "signature", signer, role)
        )
        return _validate_and_store(lock, "signature", parts)


def release_data(
    protocol: StrPath,
    *,
    key: StrPath | None = None,
    signer: str | None = None,
    data: StrPath | None = None,
    labels: StrPath | None = None,
    attach: StrPath | None = None,
) -> Attestation:
    """Sign, as custodian, the plan's digest together with the data's. The data are hashed and not analysed."""
    with acquire_matching_lock(Path(protocol)) as lock:
        if attach:
            return _validate_and_store(lock, "release", _read_detached_signature(attach, key))
        files = open_test_set(lock, Path(data) if data else None, Path(labels) if labels else None)
        if pinned_digest := lock.plan.evidence.data_sha256:
            require_data_digest(files, {pinned_digest}, "that the plan pins", "Release that file.")
        return _validate_and_store(
            lock, "release", _create_signed_statement(lock, key, "release", signer, "custodian", files.sha256)
        )


def request_time_stamp(
    protocol: StrPath, *, url: str | None = None, reply: StrPath | None = None
) -> Attestation | Path:
    """Store a time stamp from the authority at `url`, or from the file `reply`.

    With neither, write a request to send manually and return its path.
    """
    if url and reply:
        raise UsageError("Give either `--url` or `--reply`.")
    with acquire_matching_lock(Path(protocol)) as lock:
        if reply:
            return _validate_and_store(lock, "time_stamp", {REPLY_SUFFIX: Path(reply).read_bytes()})
        request = time_stamps.build_request(lock.sha256)
        if url:
            return _validate_and_store(lock, "time_stamp", {REPLY_SUFFIX: _post_request(url, request)})
        path = Path(protocol).with_suffix(f".v{lock.version}.tsq")
        write_file_atomically(path, request)
        return path


def register_plan(protocol: StrPath, *, registry: str, identifier: str) -> Attestation:
    """Record where the plan's digest was registered. Nothing is sent, and a reader must look the entry up."""
    with acquire_matching_lock(Path(protocol)) as lock:
        entry = {"plan_sha256": lock.sha256, "registry": registry, "identifier": identifier}
        return _validate_and_store(lock, "registry_entry", {STATEMENT_SUFFIX: serialize_canonical_json(entry)})


def _create_signed_statement(
    lock: VerifiedLock, key: StrPath | None, kind: str, signer: str | None, role: str | None, data: str | None = None
) -> dict[str, bytes]:
    options = {"--key": str(key or ""), "--signer": signer or "", "--role": role or ""}
    if missing_options := [f"`{option}`" for option, value in options.items() if not value.strip()]:
        raise UsageError(
            f"Give {format_list(missing_options)}, or give a {kind} that was made elsewhere with `--attach`."
        )
    if set(options["--signer"]) & set(',"'):
        raise UsageError("A list of allowed signers cannot hold a name with a comma or a quote. Change `--signer`.")
    fields = {"kind": kind, "plan_sha256": lock.sha256, "signer": signer, "role": role, "data_sha256": data}
    statement = signatures.SignedStatement.model_validate(fields | {"time": get_current_time()}).to_bytes()
    try:
        return {
            STATEMENT_SUFFIX: statement,
            SIGNATURE_SUFFIX: signatures.sign_statement(statement, Path(options["--key"]).expanduser()),
        }
    except RejectedError as error:
        raise UsageError(f"ssh-keygen could not sign ({error}). Name a private SSH key with `--key`.") from error


def _read_detached_signature(statement: StrPath, key: StrPath | None) -> dict[str, bytes]:
    if key:
        raise UsageError("Give either `--key` or `--attach`.")
    path = str(statement).removesuffix(".sig")
    # Both are written with LF alone, so undoing what mail or git did to them changes nothing that was signed.
    files = {STATEMENT_SUFFIX: Path(path), SIGNATURE_SUFFIX: Path(f"{path}.sig")}
    return {part: file.read_bytes().replace(b"\r\n", b"\n") for part, file in files.items()}


def _validate_and_store(lock: VerifiedLock, kind: AttestationKind, parts: Mapping[str, bytes]) -> Attestation:
    name = kind.replace("_", " ")
    try:
        attested = parse_attestation(kind, len(lock.log) + 1, lock.sha256, parts)
    except RejectedError as error:
        raise UsageError(f"The {name} was not stored: {error}") from error
    _validate_custodian_key(lock, attested)
    store_attestation(lock, attested)
    updated_lock = VerifiedLock(lock.directory)
    added = History(updated_lock, updated_lock.log).build_evidence().attestations[-1]
    if added.standing == "late":
        logger.warning("The test set was opened or handed over before this %s, so it is listed as late.", name)
    return added


def _validate_custodian_key(lock: VerifiedLock, attested: ParsedAttestation) -> None:
    custodian_key = lock.plan.evidence.custodian_key
    if attested.kind != "release" or not custodian_key:
        return
    expected = signatures.compute_key_fingerprint(custodian_key)
    if attested.key_fingerprint != expected:
        raise LockError(
            f"The plan names the custodian's key {expected}, not {attested.key_fingerprint}. Release with that key."
        )


def _post_request(url: str, request: bytes) -> bytes:
    if not url.lower().startswith(("http://", "https://")):
        raise UsageError("The authority's address must begin with `http://` or `https://`.")
    # Without the handler for redirects, the request goes to the named authority alone.
    opener = urllib.request.OpenerDirector()
    for handler in (urllib.request.ProxyHandler, urllib.request.HTTPHandler, urllib.request.HTTPSHandler):
        opener.add_handler(handler())
    try:
        post = urllib.request.Request(url, request, {"Content-Type": "application/timestamp-query"})
        with opener.open(post, timeout=REQUEST_TIMEOUT_SECONDS) as response:
            if response.status != 200:
                raise HTTPException(f"HTTP status {response.status}")
            return bytes(response.read(MAX_REPLY_BYTES))
    except (OSError, HTTPException, ValueError) as error:
        raise UsageError(
            f"The authority gave no time stamp ({error}). Check the address, or leave out `--url` and send the "
            "request manually."
        ) from error
