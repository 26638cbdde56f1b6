"""A flow diagram: a tree of boxes. Lengths are in inches, and y increases downwards."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial

lazy from matplotlib.figure import Figure as Canvas
lazy from matplotlib.patches import Rectangle

from planlock.document.blocks import FULL_WIDTH, Figure
from planlock.document.figures.style import GREY, INK, LINE_HEIGHT, SHADE, add_axes, wrap_text

_PADDING = 0.06
_GAP = 0.14
_MAX_BOX_WIDTH = 2.6
_STAGE_COLUMN_WIDTH = 0.85
_SIDE_BOX_OFFSET = 0.45


@dataclass(frozen=True)
class FlowNode:
    title: str
    lines: Sequence[str]
    children: Sequence[FlowNode] = ()
    side: FlowNode | None = None
    """A box beside the arrow to the children, such as the exclusions. The node must span the diagram's width."""
    stage: str = ""
    """A label in the left margin, such as "Allocation"."""


@dataclass(frozen=True)
class _Box:
    node: FlowNode
    centre: float
    top: float
    width: float
    is_side: bool = False

    @cached_property
    def lines(self) -> list[tuple[str, str]]:
        """Each wrapped line with its font weight."""
        texts = [(self.node.title, "bold"), *((line, "normal") for line in self.node.lines)]
        return [(line, weight) for text, weight in texts for line in wrap_text(text, self.width - 0.14).splitlines()]

    @property
    def bottom(self) -> float:
        return self.top + LINE_HEIGHT * len(self.lines) + 2 * _PADDING


@dataclass
class _Layout:
    boxes: list[_Box] = field(default_factory=list)
    arrows: list[list[tuple[float, float]]] = field(default_factory=list)

    def add_subtree(self, node: FlowNode, left: float, right: float, top: float) -> None:
        """Lay out `node` and its descendants between `left` and `right`, from `top` downwards."""
        box = _Box(node, (left + right) / 2, top, min(_MAX_BOX_WIDTH, right - left - _GAP))
        self.boxes.append(box)
        bottom = box.bottom
        if node.side:
            side_left = box.centre + _SIDE_BOX_OFFSET
            side_box = _Box(
                node.side, (side_left + right - 0.04) / 2, bottom + _GAP, right - side_left - 0.04, is_side=True
            )
            self.boxes.append(side_box)
            middle = (side_box.top + side_box.bottom) / 2
            self.arrows.append([(box.centre, middle), (side_left, middle)])
            bottom = side_box.bottom - _GAP / 2
        for index, child in enumerate(node.children):
            width = (right - left) / len(node.children)
            child_left = left + index * width
            centre, turn, child_top = child_left + width / 2, bottom + _GAP, bottom + 2 * _GAP
            self.arrows.append([(box.centre, box.bottom), (box.centre, turn), (centre, turn), (centre, child_top)])
            self.add_subtree(child, child_left, child_left + width, child_top)


def build_flow_figure(figure_id: str, caption: str, root: FlowNode, note: str = "") -> Figure:
    layout = _Layout()
    layout.add_subtree(root, _STAGE_COLUMN_WIDTH if root.stage else 0, FULL_WIDTH, 0.02)
    height = max(box.bottom for box in layout.boxes) + 0.02
    return Figure(figure_id, caption, partial(_draw_layout, layout), (FULL_WIDTH, height), note)


def _draw_layout(layout: _Layout, canvas: Canvas) -> None:
    axes = add_axes(canvas, 0, 0, 0, 0)
    axes.set(xlim=(0, FULL_WIDTH), ylim=(canvas.get_size_inches()[1], 0))
    axes.set_axis_off()
    labelled_stages = {""}
    for box in layout.boxes:
        left, fill = box.centre - box.width / 2, "white" if box.is_side else SHADE
        axes.add_patch(Rectangle((left, box.top), box.width, box.bottom - box.top, facecolor=fill, edgecolor=INK))
        x, alignment = (left + 0.07, "left") if box.is_side else (box.centre, "center")
        first_baseline = box.top + _PADDING + 0.75 * LINE_HEIGHT
        for index, (text, weight) in enumerate(box.lines):
            axes.text(x, first_baseline + LINE_HEIGHT * index, text, ha=alignment, weight=weight)
        if box.node.stage not in labelled_stages:
            labelled_stages.add(box.node.stage)
            axes.text(0, first_baseline, box.node.stage, color=GREY, weight="bold")
    for *path, (x, y) in layout.arrows:
        is_downward = path[-1][0] == x
        tip = (x, y - 0.03) if is_downward else (x - 0.03, y)
        axes.plot(*zip(*path, tip, strict=True), color=GREY, linewidth=0.7)
        axes.plot(*tip, color=GREY, marker="v" if is_downward else ">", markersize=3.5)
