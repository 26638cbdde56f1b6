"""The consoles that all commands print to."""

import logging

from rich.console import Console
lazy from pydantic import BaseModel
lazy from pydantic.main import IncEx

# Users' text is never read as markup, and digests and paths are never wrapped.
stdout = Console(markup=False, emoji=False, highlight=False, soft_wrap=True)
stderr = Console(markup=False, emoji=False, highlight=False, soft_wrap=True, stderr=True)


def print_json(record: BaseModel, exclude: IncEx | None = None) -> None:
    """Print `record` without its `exclude` fields. The output is ASCII, so it is valid JSON in any pipe's encoding."""
    print(record.model_dump_json(indent=2, ensure_ascii=True, exclude=exclude))


class TerminalLogHandler(logging.Handler):
    """Prints the records of the `planlock` logger on standard error."""

    def emit(self, record: logging.LogRecord) -> None:
        stderr.print(record.getMessage(), style="yellow" if record.levelno >= logging.WARNING else None)
