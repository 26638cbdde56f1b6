"""Where the templates, styles and fonts are."""

from pathlib import Path
from typing import NamedTuple

from planlock.resources import get_resource_directory

TEMPLATE_DIRECTORY = get_resource_directory("templates")


class FontFace(NamedTuple):
    family: str
    weight: int
    file: str

    @property
    def path(self) -> Path:
        return TEMPLATE_DIRECTORY / "fonts" / self.file


# The families have names of our own, so that another version installed on the machine is never chosen instead.
SANS = FontFace("Planlock Sans", 400, "SourceSans3-Regular.ttf")
SANS_BOLD = FontFace("Planlock Sans", 700, "SourceSans3-Semibold.ttf")
FONT_FACES = (
    SANS,
    SANS_BOLD,
    FontFace("Planlock Serif", 400, "SourceSerif4-Regular.ttf"),
    FontFace("Planlock Code", 400, "SourceCodePro-Regular.ttf"),
)
