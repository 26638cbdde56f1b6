"""`planlock schema`."""

from typing import Any

from pydantic.json_schema import GenerateJsonSchema, JsonSchemaValue
from pydantic_core import core_schema

from planlock.protocol.plan import Plan

_JSON_SCHEMA_BOUNDS = {"ge": "minimum", "gt": "exclusiveMinimum", "le": "maximum", "lt": "exclusiveMaximum"}


class _EditorSchemaGenerator(GenerateJsonSchema):
    """planlock reads every scalar as text, but an editor sees the label `1` as a number and `true` as a boolean."""

    def str_schema(self, schema: core_schema.StringSchema) -> JsonSchemaValue:
        return {**super().str_schema(schema), "type": ["string", "number", "boolean"]}

    def generate_inner(self, schema: Any) -> JsonSchemaValue:
        # pydantic leaves its own names on the bounds of a number that passes through a validator.
        return {_JSON_SCHEMA_BOUNDS.get(key, key): value for key, value in super().generate_inner(schema).items()}


def build_schema() -> dict[str, Any]:
    """Return the protocol's JSON Schema, for editors."""
    dialect = GenerateJsonSchema.schema_dialect
    return {"$schema": dialect, **Plan.model_json_schema(schema_generator=_EditorSchemaGenerator)}
