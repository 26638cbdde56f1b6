"""Lay out a PDF in a second process, while the first one writes the other documents.

A plain subprocess, unlike a process pool, needs no `__main__` guard in the user's script and no shared memory.
"""

import contextlib
import gc
import pickle
import subprocess
import sys
from collections.abc import Callable, Iterator, Mapping
from functools import partial

from planlock.document.pdf import import_weasyprint, to_pdf

type PdfSubmitter = Callable[[str, Mapping[str, bytes]], Callable[[], bytes]]


@contextlib.contextmanager
def start_pdf_process() -> Iterator[PdfSubmitter]:
    """Yield a function that takes the arguments of `to_pdf`, once, and returns a function that waits for its result."""
    # -P keeps the working directory, which may be a study under audit, out of the import path.
    command = [sys.executable, "-P", "-m", __name__]
    pipe = subprocess.PIPE
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL) as process:
        try:
            yield partial(_submit_markup, process)
        finally:
            process.kill()


def _submit_markup(process: subprocess.Popen[bytes], markup: str, assets: Mapping[str, bytes]) -> Callable[[], bytes]:
    assert process.stdin
    with contextlib.suppress(OSError), process.stdin:
        pickle.dump((markup, assets), process.stdin)

    def wait_for_pdf() -> bytes:
        assert process.stdout
        # The version of Pango is recorded from this process.
        import_weasyprint()
        content = process.stdout.read()
        # After a failure, repeating the layout here raises the error with its type and traceback.
        return to_pdf(markup, assets) if process.wait() else content

    return wait_for_pdf


if __name__ == "__main__":
    # The boxes of a layout stay referenced until the end, so a collection frees little.
    gc.disable()
    import_weasyprint()
    sys.stdout.buffer.write(to_pdf(*pickle.load(sys.stdin.buffer)))
    sys.stdout.close()
    gc.freeze()
