"""The base class of the protocol's sections, and the declaration of keys that were added after 0.1.0."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import Annotated, Any, TypeVar

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    SerializationInfo,
    SerializerFunctionWrapHandler,
    WrapSerializer,
    model_serializer,
)

from planlock.protocol.scalars import Text

type DefaultResolver = Callable[[Any, Any], object]


@dataclass(frozen=True)
class AddedKey:
    """Field metadata of a key that was added after 0.1.0. See `declare_added_key`."""

    new_default: DefaultResolver | None


def declare_added_key(
    default: object, *, description: str, alias: str | None = None, new_default: DefaultResolver | None = None
) -> Any:
    """Declare a key that 0.1.0 did not have, in place of `Field`.

    The key is omitted from every serialized plan while it equals `default`, so the digests of existing plans do not
    change.

    Args:
        default: The value that means the behaviour of 0.1.0. A stored plan without the key is read with this value.
        description: The text in the JSON Schema.
        alias: The key in YAML, if it is a Python keyword.
        new_default: Called as `new_default(plan, section)` when a plan that omits the key is resolved. It returns
            the value to lock. The plan may still be invalid.
    """
    field: Any = Field(default, description=description, alias=alias)
    field.metadata.append(AddedKey(new_default))
    return field


class Section(BaseModel):
    model_config = ConfigDict(
        extra="forbid", frozen=True, allow_inf_nan=False, defer_build=True, serialize_by_alias=True
    )

    def list_nondefault_keys(self) -> list[str]:
        """Return the names of the fields whose value differs from their default."""
        fields = type(self).model_fields
        return [name for name, value in self if value != fields[name].get_default(call_default_factory=True)]

    @model_serializer(mode="wrap")
    def _drop_added_keys(self, serialize: SerializerFunctionWrapHandler, info: SerializationInfo) -> Any:
        values = serialize(self)
        for name, added_key in get_added_keys(type(self)).items():
            # In the plan as written, an explicit 0.1.0 value differs from an omitted key that gets a new default.
            if info.exclude_unset and added_key.new_default:
                continue
            field = type(self).model_fields[name]
            if getattr(self, name) == field.default:
                values.pop(field.alias or name, None)
        return values


@cache
def get_added_keys(section_type: type[Section]) -> dict[str, AddedKey]:
    """Return the keys of `section_type` that were declared with `declare_added_key`, by field name."""
    return {
        name: marker
        for name, field in section_type.model_fields.items()
        for marker in field.metadata
        if isinstance(marker, AddedKey)
    }


def _serialize_as_list(entries: Any, serialize: SerializerFunctionWrapHandler) -> list[dict[str, Any]]:
    return [{"id": name, **entry} for name, entry in serialize(entries).items()]


def is_named_list(value: object) -> bool:
    """Return whether `value` is the stored form of a `Named` mapping: a list of objects that each have an `id`."""
    return isinstance(value, list) and all(isinstance(entry, dict) and "id" in entry for entry in value)


def _parse_named_list(entries: Any) -> object:
    if not is_named_list(entries):
        return entries
    entries_by_name = {str(entry["id"]): {key: entry[key] for key in entry if key != "id"} for entry in entries}
    # A list with a duplicate id is returned unchanged, and then fails validation.
    return entries_by_name if len(entries_by_name) == len(entries) else entries


# A mapping whose order is part of the plan. JSON objects are unordered, so it is stored as a list.
# It is not a `type` statement, because pydantic would add that to the `$defs` of the released schema.
_Entry = TypeVar("_Entry")
Named = Annotated[dict[Text, _Entry], BeforeValidator(_parse_named_list), WrapSerializer(_serialize_as_list)]
