"""Run `ssh-keygen` and `openssl`, with which an auditor can repeat each verification without planlock."""

import os
import subprocess
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path

from planlock.errors import UsageError

_PACKAGES = {"ssh-keygen": "OpenSSH 8.2 or later", "openssl": "OpenSSL"}
# Commands that succeed wherever the program works. They tell a broken program from a rejected input.
_SELF_TESTS = {
    "ssh-keygen": [
        ["-q", "-t", "ed25519", "-N", "", "-f", "self-test"],
        ["-Y", "sign", "-n", "self-test", "-f", "self-test", "self-test.pub"],
    ],
    "openssl": [["cms", "-data_create", "-out", "self-test"]],
}


class RejectedError(Exception):
    """A signature or a time stamp is invalid. The message gives the reason."""


def run_tool(
    program: str,
    *arguments: str,
    stdin: bytes = b"",
    files: Mapping[str, bytes] | None = None,
    output_file: str | None = None,
) -> bytes:
    """Run `program` in a temporary directory that holds `files`. Return its stdout, or the content of `output_file`.

    Raises `RejectedError` if the program rejects its input, and `UsageError` if it does not work at all.
    """
    with tempfile.TemporaryDirectory() as working_directory:
        for name, content in (files or {}).items():
            Path(working_directory, name).write_bytes(content)
        process = _run_process(program, arguments, stdin, working_directory)
        if process.returncode == 0:
            return Path(working_directory, output_file).read_bytes() if output_file else process.stdout
        for self_test_arguments in _SELF_TESTS[program]:
            self_test = _run_process(program, self_test_arguments, b"", working_directory)
            if self_test.returncode != 0:
                raise _build_unavailable_error(program, _get_error_output(self_test))
        raise RejectedError(_get_error_output(process))


def _run_process(
    program: str, arguments: Sequence[str], stdin: bytes, working_directory: str
) -> subprocess.CompletedProcess[bytes]:
    # `openssl cms` would otherwise trust the system's certificates besides the auditor's roots.
    environment = os.environ | {"SSL_CERT_DIR": working_directory, "SSL_CERT_FILE": os.devnull}
    # Uninstalled software often leaves this variable behind, and openssl stops if its file is missing.
    if not Path(environment.get("OPENSSL_CONF", "")).is_file():
        environment.pop("OPENSSL_CONF", None)
    try:
        return subprocess.run(
            [program, *arguments], input=stdin, capture_output=True, cwd=working_directory, env=environment, check=False
        )
    except FileNotFoundError as error:
        raise _build_unavailable_error(program, "it is not on the PATH") from error
    except OSError as error:
        raise _build_unavailable_error(program, str(error.strerror)) from error


def _get_error_output(process: subprocess.CompletedProcess[bytes]) -> str:
    output = (process.stderr or process.stdout).decode(errors="replace")
    return " ".join(output.split()) or f"exit status {process.returncode}"


class ToolUnavailableError(UsageError):
    """`ssh-keygen` or `openssl` does not work on this machine, which says nothing about any attestation."""


def _build_unavailable_error(program: str, cause: str) -> ToolUnavailableError:
    return ToolUnavailableError(
        f"`{program}` cannot run on this machine ({cause}). "
        f"Install or repair {_PACKAGES[program]}, and run the command again."
    )
