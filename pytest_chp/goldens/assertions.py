"""Reading the plain assertions of a golden or a counterfactual."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import fields
from decimal import Decimal
from difflib import get_close_matches
from typing import Any

from pytest_chp.core.assertions import Assertions, Tolerance
from pytest_chp.files.entries import Entry, describe
from pytest_chp.files.json_parser import JsonParser
from pytest_chp.files.parsing import Bare
from pytest_chp.files.shapes import SCALARS, SWITCH, TEXT, Shape, of_type, one_or_many
from pytest_chp.text.quantities import find_quantities
from pytest_chp.text.schemas import validator_of
from pytest_chp.text.words import word_set

_TOLERANCE = re.compile(r"(?:±|\+/-)? ?(\d*\.?\d+(?:[eE][+-]?\d{1,2})?) ?(%)?")
_SCHEMAS_BY_NAME = ("properties", "patternProperties", "$defs", "definitions", "dependentSchemas")
_SCHEMAS = ("items", "prefixItems", "additionalProperties", "allOf", "anyOf", "oneOf", "not", "then", "else")
_KEYWORDS = word_set(
    "type enum const required pattern format minimum maximum exclusiveMinimum exclusiveMaximum multipleOf "
    "minLength maxLength minItems maxItems uniqueItems minProperties maxProperties contains minContains "
    "maxContains propertyNames dependencies dependentRequired additionalItems unevaluatedItems "
    "unevaluatedProperties if $ref"
) | {*_SCHEMAS_BY_NAME, *_SCHEMAS}
_FORMATS = word_set("date-time date time duration email hostname ipv4 ipv6 uri uuid regex")
_SEPARATOR = re.compile(r"[^\W\d](?:[,;] ?| ?\| ?| -+ ?)[^\W\d]")
_NEARLY = 0.85


def _pattern(entry: Entry) -> str:
    import regex

    try:
        regex.compile(_text(entry))
    except (regex.error, RecursionError, ValueError) as error:
        raise entry.error(
            f"{entry.name} is not a valid regular expression ({error}): {describe(entry.value)}",
            "Put a backslash before each of ()[]{}*+?| that is meant as text, or use 'contains'.",
        ) from None
    return _text(entry)


def _schema(entry: Entry) -> dict[str, Any]:
    from jsonschema_rs import ValidationError

    if isinstance(entry.value, str) and entry.value.lstrip().startswith("{") and entry.path:
        (value, *_) = JsonParser(entry.path).parse(entry.value, entry.line or 1)
        entry = Entry(entry.name, value, entry.path, entry.line)
    if not isinstance(entry.value, dict):
        raise entry.mismatch("a JSON Schema", "Write it in place, like {type: object, required: [total]}.")
    schema = entry.data_mapping()
    try:
        validator_of(schema)
    except ValueError as error:
        problem = error.message if isinstance(error, ValidationError) else str(error)
        raise entry.error(
            f"{entry.name} is not a valid JSON Schema: {problem[:300]}",
            "Correct it. A $ref must point inside the schema, and the type null needs quotes.",
        ) from None
    # JSON Schema ignores a keyword that it does not know, and then accepts what it was meant to refuse.
    for key, member in _keywords_in(entry):
        _refuse_slip(key, member)
    if schema and _KEYWORDS.isdisjoint(schema):
        raise entry.error(
            f"{entry.name} has no keyword of JSON Schema, so every reply would fit it",
            "Write it like {type: object, required: [total], properties: {total: {type: number}}}.",
        )
    # An empty one still asks for JSON, and must not read as absent.
    return schema or {"allOf": [{}]}


def _refuse_slip(key: str, member: Entry) -> None:
    if key not in _KEYWORDS:
        if meant := get_close_matches(key, _KEYWORDS, 1, _NEARLY):
            raise member.error(f"unknown keyword {describe(member.name)}", f"Did you mean {meant[0]!r}?")
        if isinstance(member.value, dict) and "type" in member.value and not key.startswith("x-"):
            raise member.error(f"unknown keyword {describe(member.name)}", "Move it under 'properties'.")
    elif key == "format" and member.value not in _FORMATS:
        if meant := get_close_matches(member.text(), _FORMATS, 1, _NEARLY):
            raise member.error(f"unknown format {describe(member.value)}", f"Did you mean {meant[0]!r}?")
    elif key == "properties" and (misplaced := member.members().get("additionalProperties")):
        raise misplaced.error(f"{misplaced.name} would name a field", "Move it out, beside 'properties'.")


def _keywords_in(schema: Entry) -> Iterator[tuple[str, Entry]]:
    for key, member in schema.members().items() if isinstance(schema.value, dict) else ():
        yield key, member
        named = member.members().values() if key in _SCHEMAS_BY_NAME else ()
        for inner in member.items() if key in _SCHEMAS else named:
            yield from _keywords_in(inner)


def _tolerance(entry: Entry) -> Tolerance:
    if not (isinstance(entry.value, str) and (written := _TOLERANCE.fullmatch(entry.value.strip()))):
        raise entry.mismatch("an amount or a percentage", "Write it like 0.5 or 2%.")
    return Tolerance(Decimal(written[1]), bool(written[2]))


def _text(entry: Entry) -> str:
    """Without the line break that ends a YAML block."""
    return entry.text().strip("\n")


def _banned_text(entry: Entry) -> str:
    """Several texts that were read as one would never be found."""
    text = _text(entry)
    is_alone = not entry.name.startswith("item ")
    if (is_alone and "\n" in text) or (isinstance(entry.value, Bare) and _SEPARATOR.search(text)):
        raise entry.error(
            f"{entry.name} could be one text or several: {describe(text)}",
            'Write a list, with each text in quotes: ["one", "another"] or ["one, whole"].',
        )
    return text


_TEXTS = one_or_many(TEXT.read_by(_text))
ASSERTIONS: dict[str, Shape[Any]] = {
    "contains": _TEXTS.about("A text, or several, that the reply must contain."),
    "not_contains": one_or_many(TEXT.read_by(_banned_text)).about(
        "A text, or several, that the reply must not contain."
    ),
    "matches": one_or_many(TEXT.read_by(_pattern)).about("Regular expressions that the reply must match."),
    "json_schema": of_type(_schema, "object", "string").about("A JSON Schema that the reply must fit."),
    "tolerance": of_type(_tolerance, *SCALARS).about("How far a numeric answer may be off: 0.5 or 2%."),
    "tool_order": SWITCH.about("Whether expected_tools must be called in the listed order."),
}


def take_assertions(values: dict[str, Any], sources: Mapping[str, Entry]) -> Assertions:
    """Removes them from `values`. One that could never pass, or never fail, is an error."""
    taken = Assertions(**{f.name: values.pop(f.name) for f in fields(Assertions) if f.name in values})
    for banned in taken.not_contains:
        if any(banned in wanted for wanted in taken.contains):
            raise sources["not_contains"].error(
                f"{describe(banned)} is both required and banned", "Correct 'contains' or 'not_contains'."
            )
    if taken.tolerance and not is_numeric(values.get("expected", ())):
        raise sources["tolerance"].error(
            "'tolerance' needs an 'expected' with exactly one number in it",
            "Write it like 'expected: 12.5'. For the fields of a JSON answer, use 'json_schema'.",
        )
    if taken.tool_order and not values.get("expected_tools"):
        raise sources["tool_order"].error("'tool_order' needs 'expected_tools'", "List the calls, in order.")
    return taken


def is_numeric(expected: Sequence[str]) -> bool:
    return bool(expected) and all(len(find_quantities(answer)) == 1 for answer in expected)
