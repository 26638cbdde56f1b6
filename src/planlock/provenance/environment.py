"""The versions of the software that numbers and documents depend on."""

import platform
import sys
import zlib
from importlib.metadata import version


def get_analysis_versions() -> dict[str, str]:
    libraries = {name: version(name) for name in ("planlock", "numpy", "scipy", "numba")}
    return libraries | {"python": platform.python_version()}


def get_rendering_versions() -> dict[str, str]:
    """Return the versions that determine the bytes of the documents. Call this after the PDF has been rendered."""
    names = (
        "planlock",
        "numpy",
        "jinja2",
        "matplotlib",
        "python-docx",
        "lxml",
        "weasyprint",
        "pydyf",
        "fonttools",
        "pillow",
    )
    # Pango is a system library, which no package pins. It is loaded only if a PDF could be rendered.
    text_module = sys.modules.get("weasyprint.text.ffi")
    return {name: version(name) for name in names} | {
        "pango": str(text_module.pango.pango_version()) if text_module else "none",
        "python": platform.python_version(),
        "system": f"{platform.system()} {platform.machine()} {' '.join(platform.libc_ver())}".strip(),
        "zlib": zlib.ZLIB_RUNTIME_VERSION,
    }
