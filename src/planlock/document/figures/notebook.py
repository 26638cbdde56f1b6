"""A matplotlib figure that a notebook displays without pyplot."""

import io

from matplotlib.figure import Figure


class NotebookCanvas(Figure):
    def _repr_png_(self) -> bytes:
        image = io.BytesIO()
        self.savefig(image, format="png", dpi=150, bbox_inches="tight")
        return image.getvalue()
