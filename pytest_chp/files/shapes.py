"""Declaring what a value in a user's file may be, once: how it is read, and its JSON Schema for editors.

A schema accepts all that its reader does. The reader may refuse more, such as a path that does not exist.
"""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from pytest_chp.files.entries import DECIMAL, SWITCHES, Entry

T = TypeVar("T")
U = TypeVar("U")
_Name = TypeVar("_Name", bound=str)

Schema = dict[str, Any]


@dataclass(frozen=True, slots=True)
class Shape(Generic[T]):
    read: Callable[[Entry], T]
    """Raises a `SetupError` with the entry's file and line."""
    schema: Schema

    def __call__(self, entry: Entry) -> T:
        return self.read(entry)

    def about(self, description: str) -> "Shape[T]":
        return Shape(self.read, {**self.schema, "description": description})

    def read_by(self, read: Callable[[Entry], U], **constraints: object) -> "Shape[U]":
        """For a value that is written in the same way, and has rules of its own."""
        return Shape(read, self.schema | constraints)


def of_type(read: Callable[[Entry], T], *types: str) -> Shape[T]:
    """With no `types`, any value may be written."""
    return Shape(read, {"type": list(types)} if types else {})


def one_of(names: Iterable[_Name]) -> Shape[_Name]:
    listed = list(names)
    return Shape(lambda entry: entry.one_of(listed), _in_any_case(listed))


def one_or_many(item: Shape[T]) -> Shape[tuple[T, ...]]:
    schema = {"anyOf": [item.schema, {"type": "array", "items": item.schema}]}
    return Shape(lambda entry: tuple(map(item, entry.items())), schema)


def by_name(value: Shape[T], names: Iterable[str] | None = None) -> Shape[dict[str, T]]:
    """A mapping whose values are all alike. With `names`, any other key is an error."""
    if names is not None:
        return record(dict.fromkeys(names, value))
    schema = {"type": ["object", "null"], "additionalProperties": value.schema}
    return Shape(lambda entry: {key: value(member) for key, member in entry.members().items()}, schema)


def record(keys: Mapping[str, Shape[Any]], *required: str) -> Shape[dict[str, Any]]:
    """A mapping with these keys and no others."""

    def read(entry: Entry) -> dict[str, Any]:
        entry.require(*required)
        return entry.read_members(keys)

    properties = {key: shape.schema for key, shape in keys.items()}
    schema = {"type": ["object", "null"], "properties": properties, "additionalProperties": False}
    return Shape(read, schema | {"type": "object", "required": list(required)} if required else schema)


def or_blank(shape: Shape[T]) -> Shape[T | None]:
    schema = dict(shape.schema)
    described = {"description": schema.pop("description")} if "description" in schema else {}
    either = {"anyOf": [schema, {"type": ["null", "string"], "pattern": r"^\s*$"}]} if schema else {}
    return Shape(lambda entry: None if entry.is_blank() else shape(entry), described | either)


def _in_any_case(names: Iterable[str]) -> Schema:
    """Editors complete from the `enum`. A schema's pattern has no flag that ignores case."""
    spellings = list(map(str, names))
    words = ("".join(f"[{letter.lower()}{letter.upper()}]" for letter in word) for word in spellings)
    return {"anyOf": [{"enum": spellings}, {"type": "string", "pattern": rf"^\s*(?:{'|'.join(words)})\s*$"}]}


def _number(read: Callable[[Entry], T], type: str, **bounds: float) -> Shape[T]:
    """A number may stand in quotes."""
    return Shape(read, {"type": [type, "string"], "pattern": f"^{DECIMAL.pattern}$", **bounds})


SCALARS = ("string", "number", "boolean")
"""What an editor may take a text for."""

DATA = of_type(Entry.data)
TEXT = of_type(Entry.text, *SCALARS)
TRIMMED = TEXT.read_by(Entry.trimmed)
SWITCH = Shape(Entry.switch, {"anyOf": [{"type": "boolean"}, *_in_any_case(SWITCHES)["anyOf"]]})
COUNT = _number(Entry.count, "integer", minimum=1)
AMOUNT = _number(Entry.amount, "number", minimum=0)
POSITIVE_NUMBER = _number(Entry.positive_number, "number", exclusiveMinimum=0)
SHARE = _number(Entry.share, "number", minimum=0, maximum=1)
