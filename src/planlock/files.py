"""File digests, atomic writes and directory listings."""

import hashlib
import os
from contextlib import suppress
from fnmatch import fnmatch
from pathlib import Path

type StrPath = str | os.PathLike[str]

GITATTRIBUTES_FILE_NAME = ".gitattributes"
GITATTRIBUTES_CONTENT = b"* -text\n"
MUTEX_FILE_NAME = ".busy"
STAGED_FILE_SUFFIX = ".staged"
# Files that an interrupted write, a file manager, a download on Windows or an open Word document creates.
_IGNORED_FILE_PATTERNS = (
    ".*.partial",
    f".*{STAGED_FILE_SUFFIX}",
    MUTEX_FILE_NAME,
    "*Zone.Identifier",
    ".DS_Store",
    "._*",
    "Thumbs.db",
    "desktop.ini",
    "~$*",
    ".~lock.*",
)


def compute_sha256(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def compute_file_sha256(path: Path) -> str:
    """Hash the file at `path` as a stream, so that it may be larger than memory."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def describe_digest_mismatch(content: bytes, digest: str | None) -> str:
    """Return a space and a sentence if a common conversion explains why `content` lacks `digest`, otherwise ""."""
    return compute_normalized_digests(content).get(digest or "", "")


def compute_normalized_digests(content: bytes) -> dict[str, str]:
    """Map the digest that `content` had before each common conversion to a space and a sentence that describes it."""
    lf_content = content.replace(b"\r\n", b"\n")
    line_ending_message = " Only its line endings were converted, as git and some file transfers do."
    editor_message = " Only a byte order mark or a final newline was added, as some editors do."
    messages = dict.fromkeys((content.removeprefix(b"\xef\xbb\xbf"), content.removesuffix(b"\n")), editor_message)
    messages |= dict.fromkeys((lf_content, lf_content.replace(b"\n", b"\r\n")), line_ending_message)
    return {compute_sha256(variant): message for variant, message in messages.items() if variant != content}


def write_file_atomically(path: Path, content: bytes) -> None:
    """Write `content` to `path`. An interruption leaves either the previous file or the complete new one."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial_path = path.with_name(f".{path.name}.{os.getpid()}.partial")
    try:
        with partial_path.open("wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        partial_path.replace(path)
    except OSError as error:
        # A full disk names no file, and any other error would name the partial one.
        raise OSError(error.errno, error.strerror, str(path)) from error
    finally:
        partial_path.unlink(missing_ok=True)
    # The log must not reach the disk before a file that it lists. Windows and some network file systems cannot
    # synchronise a directory.
    with suppress(OSError):
        descriptor = os.open(path.parent, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


def write_gitattributes(directory: Path) -> None:
    """Keep git from converting line endings, which would change every digest in `directory`."""
    if not (directory / GITATTRIBUTES_FILE_NAME).exists():
        write_file_atomically(directory / GITATTRIBUTES_FILE_NAME, GITATTRIBUTES_CONTENT)


def list_files(directory: Path) -> set[str]:
    """Return the relative names of the files under `directory`, except `.git` and the ignored patterns."""
    paths = (path.relative_to(directory) for path in directory.rglob("*") if path.is_file())
    return {
        path.as_posix()
        for path in paths
        if ".git" not in path.parts and not any(fnmatch(path.name, pattern) for pattern in _IGNORED_FILE_PATTERNS)
    }
