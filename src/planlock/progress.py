"""A progress bar for long operations."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

lazy from rich.console import Console
lazy from rich.progress import Progress


@contextmanager
def track_progress(description: str, total: int, *, enabled: bool = True) -> Iterator[Callable[[int], None]]:
    """Yield a function that advances a bar of `total` steps. The bar is transient and is shown only on a terminal."""
    if not (enabled and sys.stderr.isatty()):
        yield lambda step_count: None
        return
    with Progress(console=Console(stderr=True), transient=True) as progress:
        task = progress.add_task(description, total=total)
        yield lambda step_count: progress.advance(task, step_count)
