"""The `planlock` command."""

import atexit
import gc
import io
import logging
import sys

import typer

from planlock.cli import attesting, authoring, evidence, installation, planning, reporting, starting
from planlock.cli.terminal import TerminalLogHandler, stderr
from planlock.errors import PlanlockError, UsageError

app = typer.Typer(
    help="Lock an analysis plan, run exactly that plan, report it and audit it.",
    callback=installation.parse_global_options,
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode="markdown",
    # A traceback with local variables could show patient data.
    pretty_exceptions_enable=False,
)
for module in (starting, authoring, planning, evidence, attesting, reporting, installation):
    app.add_typer(module.commands)


def main() -> None:
    # Otherwise the interpreter's exit traverses every object of the imported libraries several times.
    atexit.register(gc.freeze)
    if isinstance(sys.stdout, io.TextIOWrapper):
        # A pipe on Windows cannot carry every character, such as ≤.
        sys.stdout.reconfigure(errors="backslashreplace")
    logger = logging.getLogger("planlock")
    logger.setLevel(logging.INFO)
    logger.handlers = [TerminalLogHandler()]
    try:
        app()
    except PlanlockError as error:
        stderr.print(str(error), style="red")
        sys.exit(error.exit_status)
    except OSError as error:
        stderr.print(f"{error}. Check the path, its permissions and the free space, then try again.", style="red")
        sys.exit(UsageError.exit_status)
