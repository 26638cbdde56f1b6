"""Identify the installed planlock, and pin the libraries that it needs."""

import json
import subprocess
from collections.abc import Collection, Mapping
from importlib import metadata, resources
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from planlock.files import compute_file_sha256, compute_sha256
from planlock.provenance.manifest import serialize_manifest


def collect_installed_versions(extras: Collection[str] = ()) -> dict[str, str]:
    """Return the installed version of each direct and indirect dependency of planlock with `extras`, by name."""
    versions: dict[str, str] = {}
    pending, visited = [("planlock", extra) for extra in ("", *extras)], set()
    while pending:
        name, extra = pending.pop()
        if (name, extra) in visited:
            continue
        visited.add((name, extra))
        try:
            distribution = metadata.distribution(name)
        except metadata.PackageNotFoundError:
            continue  # An extra that is not installed.
        versions[name] = distribution.version
        for requirement in map(Requirement, distribution.requires or ()):
            if requirement.marker is None or requirement.marker.evaluate({"extra": extra}):
                dependency = canonicalize_name(requirement.name)
                pending += [(dependency, dependency_extra) for dependency_extra in ("", *requirement.extras)]
    del versions["planlock"]
    return dict(sorted(versions.items()))


def serialize_requirements(recorded_versions: Mapping[str, str]) -> bytes:
    """Return requirements.txt. `recorded_versions`, those of the run, take precedence over the installed ones."""
    extras = set(metadata.metadata("planlock").get_all("Provides-Extra") or ()) - {"dev", "cluster"}
    lines = ["# The libraries that planlock needs. README.txt identifies planlock itself."]
    for name, version in collect_installed_versions(extras).items():
        lines.append(str(Requirement(f"{name}=={recorded_versions.get(name, version)}")))
    return "\n".join([*lines, ""]).encode()


def compute_source_sha256() -> str:
    """Return the digest of a `sha256sum` listing of the installed package's Python files."""
    package_directory = Path(str(resources.files("planlock")))
    digests = {
        path.relative_to(package_directory).as_posix(): compute_file_sha256(path)
        for path in package_directory.rglob("*.py")
    }
    return compute_sha256(serialize_manifest(digests))


def find_git_revision() -> str | None:
    """Return the commit that pip installed or, in a source checkout, the commit checked out. None if it is unknown."""
    direct_url = json.loads(metadata.distribution("planlock").read_text("direct_url.json") or "{}")
    if "vcs_info" in direct_url:
        return str(direct_url["vcs_info"]["commit_id"])
    project_directory = Path(str(resources.files("planlock"))).parents[1]
    if not (project_directory / ".git").exists():
        return None
    command = ["git", "describe", "--always", "--abbrev=40", "--exclude=*", "--dirty= with uncommitted changes"]
    try:
        return subprocess.run(command, cwd=project_directory, capture_output=True, text=True, check=True).stdout.strip()
    except OSError, subprocess.CalledProcessError:
        return None
