"""Compose YAML that may contain tabs, typographic quotes and non-breaking spaces."""

import re
from typing import Any

import yaml

MAX_NESTING_DEPTH = 20

_TYPOGRAPHIC_QUOTED = re.compile(
    r"""(?:[“„«]([^\n]*?)[”“»"]|[‘\u201a]([^\n]*?)[’‘'])(?=[ ]*(?:[,\]}\n\0]|:[ \n]|[ ]\#))"""
)


class UnsupportedYamlError(yaml.MarkedYAMLError):
    """Valid YAML that a protocol may not use."""

    def __init__(self, mark: Any, message: str, hint: str) -> None:
        super().__init__(problem=message, problem_mark=mark, note=hint)


class _Loader(yaml.BaseLoader):
    depth = 0

    def scan_plain(self) -> Any:
        """Scan a value in typographic quotes as a quoted scalar. Quotes inside the value are kept."""
        if not (quoted := _TYPOGRAPHIC_QUOTED.match(self.buffer, self.pointer)):
            return super().scan_plain()
        start = self.get_mark()
        self.forward(len(quoted[0]))
        return yaml.ScalarToken(quoted[1] or quoted[2] or "", False, start, self.get_mark(), '"')

    def compose_node(self, parent: Any, index: Any) -> Any:
        event = self.peek_event()  # type: ignore[no-untyped-call]
        if getattr(event, "anchor", None) or getattr(event, "tag", None):
            hint = "Write the value out, and quote text that starts with &, * or !."
            raise UnsupportedYamlError(event.start_mark, "Anchors, aliases and tags hide what a plan says.", hint)
        if self.depth > MAX_NESTING_DEPTH:
            message = f"This is nested more than {MAX_NESTING_DEPTH} levels deep, which is the limit."
            raise UnsupportedYamlError(event.start_mark, message, "Check the brackets and the indentation.")
        self.depth += 1
        node = super().compose_node(parent, index)
        self.depth -= 1
        return node


def compose_document(text: str) -> yaml.Node | None:
    """Return the node tree of `text`, with every scalar as a string, or None if the document is empty."""
    text = re.sub(r"\r\n?", "\n", text)
    text = re.sub(r"(?m)(?:^[ \t]*|(?<=[:,-]))\u00a0[ \u00a0]*", lambda gap: gap[0].replace("\u00a0", " "), text)
    text = re.sub(r"(?m)^([ \t]*)(.*)", lambda line: line[1] + line[2].replace("\t", " "), text)
    if "\t" not in text:
        return yaml.compose(text, _Loader)
    # A tab's width is unknown, so the document must mean the same at every width at which it can be read.
    trees, errors = [], []
    for width in (2, 4, 8):
        try:
            trees.append(yaml.compose(text.expandtabs(width), _Loader))
        except yaml.YAMLError as error:
            errors.append(error)
    if not trees:
        raise errors[0]
    if any(_get_structure(tree) != _get_structure(trees[0]) for tree in trees):
        mark = yaml.Mark("", 0, text.count("\n", 0, text.index("\t")), 0, None, 0)
        message = "Tabs and spaces are mixed, so the meaning depends on the width of a tab."
        raise UnsupportedYamlError(mark, message, "Indent with spaces.")
    return trees[0]


def _get_structure(node: Any) -> object:
    """Return the nested scalars of `node` without positions or white space, for comparison."""
    if isinstance(node, yaml.ScalarNode):
        return node.value.split()
    return node and [_get_structure(part) for part in getattr(node, "value", node)]
