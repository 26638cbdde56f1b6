"""Write docs/protocol.md from the protocol's models and the catalogue: `python -m tools.protocol_reference`."""

import json
from pathlib import Path

import planlock
from planlock.catalogue.metrics import METRICS

PAGE_PATH = Path(__file__).parents[1] / "docs" / "protocol.md"
INTRODUCTION = """\
# Protocol reference

Every key of a protocol. This page is generated from the models that read it, by `python -m tools.protocol_reference`.
`planlock schema` prints the same as a JSON Schema for editors.

Every value is read as text and then typed by its key, so `no` stays the label "no" and `010` stays "010". Unknown and
repeated keys are errors, as are YAML's anchors and tags. A list of one value may be written without brackets.
A word from a list of choices may be in any letter case, with a hyphen or a space for `_`.

Put single quotes around text that holds ` #`, a comma or a backslash. Where YAML would change such text, as it cuts
`IRB # 2024-117` to `IRB`, the protocol is refused. A comment after two or more spaces or after a quoted value is read
as a comment, except that `#4` after a phrase is refused.
"""
_TYPE_NAMES = {"number": "number", "integer": "whole number", "boolean": "true or false"}


def _iter_sections(node, path):
    """Yield the definitions that a key's schema refers to, each with the path at which it is written."""
    if "$ref" in node:
        yield path, node["$ref"].rpartition("/")[2]
    for choice in node.get("anyOf", node.get("oneOf", [])):
        yield from _iter_sections(choice, path)
    for key, suffix in {"items": "[]", "additionalProperties": ".NAME"}.items():
        if isinstance(node.get(key), dict):
            yield from _iter_sections(node[key], path + suffix)


def _format_type(node):
    if choices := node.get("anyOf", node.get("oneOf")):
        return " or ".join(_format_type(choice) for choice in choices if choice.get("type") != "null")
    if "enum" in node or "const" in node:
        values = node.get("enum", [node.get("const")])
        return ", ".join(f"`{value}`" for value in values) if len(values) < 10 else "name"
    if "$ref" in node:
        return "section"
    if node["type"] == "array":
        return f"list of {_format_type(node.get('items') or node['prefixItems'][0])}"
    if node["type"] == "object":
        return f"name: {_format_type(node['additionalProperties'])}"
    return "text" if "string" in node["type"] else _TYPE_NAMES[node["type"]]


def _format_default(key, section):
    if key in section.get("required", []):
        return "required"
    default = section["properties"][key].get("default")
    if default in (None, [], {}):
        return ""
    return f"`{default}`" if isinstance(default, str) else f"`{json.dumps(default)}`"


def _iter_table_lines(section, path, definitions, paths_by_definition):
    heading = f"`{path}`" if path else "Top level"
    yield f"\n## {heading}\n\n| Key | Value | Default | Meaning |\n|---|---|---|---|"
    keys = section["properties"]
    yield from (
        f"| `{key}` | {_format_type(node)} | {_format_default(key, section)} | {node['description']} |"
        for key, node in keys.items()
    )
    for key, node in keys.items():
        for child_path, name in _iter_sections(node, f"{path}.{key}".lstrip(".")):
            if name in paths_by_definition:
                yield f"\n`{child_path}` has the keys of `{paths_by_definition[name]}`."
            else:
                paths_by_definition[name] = child_path
                yield from _iter_table_lines(definitions[name], child_path, definitions, paths_by_definition)


def _iter_metric_lines():
    yield "\n## Metrics\n\nSee [metrics](metrics.md) for their definitions.\n"
    yield "| Metric | Reads | Better | Needs | Takes |\n|---|---|---|---|---|"
    for metric in METRICS.values():
        better = metric.better or ("as `better` says" if metric.ideal is None else f"near {metric.ideal:g}")
        names, required, optional = (
            ", ".join(f"`{name}`" for name in group)
            for group in ((metric.name, *metric.aliases), metric.required_parameters, metric.optional_parameters)
        )
        input_name = "binary result" if metric.input_kind == "call" else metric.input_kind.replace("_", " ")
        yield f"| {names} | {input_name} | {better} | {required} | {optional} |"


def render_page():
    schema = planlock.schema()
    return INTRODUCTION + "\n".join([*_iter_table_lines(schema, "", schema["$defs"], {}), *_iter_metric_lines(), ""])


if __name__ == "__main__":
    PAGE_PATH.write_text(render_page(), encoding="utf-8", newline="\n")
