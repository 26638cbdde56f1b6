"""A protocol that is given as a mapping, for trying out a plan in a notebook."""

import json
import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from tempfile import NamedTemporaryFile

import yaml

from planlock.files import StrPath
from planlock.locking.store import get_lock_directory


@contextmanager
def open_protocol(protocol: StrPath | Mapping[str, object]) -> Iterator[Path]:
    """Yield the path of `protocol`. A mapping becomes a temporary file in the working directory, with no lasting log.

    The paths in a mapping are therefore relative to the working directory.
    """
    if not isinstance(protocol, Mapping):
        yield Path(protocol)
        return
    # The round trip through JSON copies shared lists, which YAML would write as aliases.
    values = json.loads(
        json.dumps(protocol, default=lambda value: dict(value) if isinstance(value, Mapping) else str(value))
    )
    with NamedTemporaryFile(
        "w", encoding="utf-8", dir=".", prefix="mapping-", suffix=".yaml", delete_on_close=False
    ) as file:
        yaml.safe_dump(values, file, sort_keys=False, allow_unicode=True)
        file.close()
        try:
            yield Path(file.name)
        finally:
            shutil.rmtree(get_lock_directory(Path(file.name)), ignore_errors=True)
