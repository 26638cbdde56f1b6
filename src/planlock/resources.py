"""Locate the data directories that are installed with the package."""

from importlib.resources import files
from pathlib import Path
from typing import Any

lazy import yaml


def get_resource_directory(name: str) -> Path:
    """Return the directory `name`: inside the package in a wheel, at the project root in an editable install."""
    package_directory = Path(str(files("planlock")))
    if (package_directory / name).is_dir():
        return package_directory / name
    return package_directory.parents[1] / name


def load_yaml_resource(path: Path) -> Any:
    """Parse an installed YAML file, with LibYAML where PyYAML was built with it, which is faster."""
    return yaml.load(path.read_bytes(), getattr(yaml, "CSafeLoader", yaml.SafeLoader))
