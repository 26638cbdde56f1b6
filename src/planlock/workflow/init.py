"""`planlock init`."""

import json
import shutil
from pathlib import Path

from planlock.errors import UsageError, suggest_choice
from planlock.files import StrPath
from planlock.resources import get_resource_directory
from planlock.workflow.output import validate_paths_absent
from planlock.workflow.schema import build_schema
lazy from planlock.workflow.draft import draft_protocol

PROTOCOL_FILE_NAME, SCHEMA_FILE_NAME = "protocol.yaml", "planlock.schema.json"
_HEADER = f"""\
# yaml-language-server: $schema={SCHEMA_FILE_NAME}
# This locks and runs as it is. The first run binds its data, so edit a fresh copy for a study of your own.
#
"""


def create_study(folder: StrPath, *, template: str | None = None, from_file: StrPath | None = None) -> Path:
    """Write a protocol and its JSON Schema to `folder`, and return the protocol's path.

    The protocol is a draft from the development table `from_file`, or else `template` (`diagnostic` by default) with
    its sample data.
    """
    if template and from_file:
        raise UsageError("`--template` and `--from` are two ways to start. Give one of them.")
    target = Path(folder)
    if from_file:
        validate_paths_absent(target, [PROTOCOL_FILE_NAME, SCHEMA_FILE_NAME])
        content = draft_protocol(Path(from_file), target, SCHEMA_FILE_NAME).encode()
        target.mkdir(parents=True, exist_ok=True)
    else:
        content = _HEADER.encode() + _copy_template(template or "diagnostic", target).read_bytes()
    (target / SCHEMA_FILE_NAME).write_text(json.dumps(build_schema(), indent=2) + "\n", encoding="utf-8")
    (target / PROTOCOL_FILE_NAME).write_bytes(content)
    return target / PROTOCOL_FILE_NAME


def _copy_template(template: str, target: Path) -> Path:
    """Copy the protocol and the sample data of `template` to `target`, and return the protocol's path."""
    template_directories = {
        path.parent.name: path.parent
        for path in sorted(get_resource_directory("protocols").glob(f"*/{PROTOCOL_FILE_NAME}"))
    }
    if template not in template_directories:
        raise UsageError(f"There is no template `{template}`. {suggest_choice(template, template_directories)}")
    source = template_directories[template]
    get_ignored_names = shutil.ignore_patterns("*.py", "__pycache__", "*.lock", "out")
    names = [path.name for path in source.iterdir()]
    validate_paths_absent(target, sorted({*names, SCHEMA_FILE_NAME} - get_ignored_names(str(source), names)))
    shutil.copytree(source, target, ignore=get_ignored_names, copy_function=shutil.copyfile, dirs_exist_ok=True)
    return target / PROTOCOL_FILE_NAME
